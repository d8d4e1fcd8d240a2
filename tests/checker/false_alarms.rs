//! Right derivatives pass, in either precision and at any scale.

macro_rules! in_precision {
    ($module:ident, $float:ident, $decades:literal) => {
        mod $module {
            use crate::support::numbers;
            use pullback::check::{self, Options};
            use pullback::prelude::*;

            type F = $float;
            type Scalar = fn(F) -> F;

            fn sweep(name: &str, function: Scalar, slope: Scalar, points: impl Iterator<Item = F>) {
                for x in points {
                    let report = check::gradient(|x| function(*x), |x| slope(*x), &x);
                    assert!(report.passed(), "{name} at {x:e}: {report}");
                }
            }

            fn scales() -> impl Iterator<Item = F> {
                let mut next = numbers(1);
                (0..500).map(move |_| 10f64.powf($decades * next()) as F)
            }

            fn within(bound: f64) -> impl Iterator<Item = F> {
                let mut next = numbers(2);
                (0..500).map(move |_| (bound * next().powi(3)) as F)
            }

            #[test]
            fn large_and_small_inputs() {
                sweep("ln", |x| x.ln(), |x| 1.0 / x, scales());
                sweep("sqrt", |x| x.sqrt(), |x| 0.5 / x.sqrt(), scales());
                sweep("recip", |x| 1.0 / x, |x| -1.0 / x / x, scales());
                sweep("square", |x| x * x, |x| 2.0 * x, scales());
                sweep("offset", |x| 1.0 + 3.0 * x, |_| 3.0, scales());
                sweep("atan", |x| x.atan(), |x| 1.0 / (1.0 + x * x), scales());
                sweep("abs", |x| x.abs(), |_| 1.0, scales());
                sweep("relu", |x| (-x).max(0.0), |_| 0.0, scales());
                sweep("sin", |x| x.sin(), |x| x.cos(), within(1e5));
            }

            #[test]
            fn narrow_features() {
                sweep(
                    "step",
                    |x| (1e6 * x).tanh(),
                    |x| 1e6 / (1e6 * x).cosh().powi(2),
                    within(3e-6),
                );
                let slope = |x: F| -2e12 * x * (-1e12 * x * x).exp();
                sweep("bump", |x| (-1e12 * x * x).exp(), slope, within(3e-6));
                sweep("wave", |x| (1e3 * x).sin(), |x| 1e3 * (1e3 * x).cos(), within(3.0));
            }

            #[test]
            fn cancellation_and_saturation() {
                sweep("versine", |x| 1.0 - x.cos(), |x| x.sin(), within(2.0));
                sweep("remainder", |x| x.exp() - 1.0 - x, |x| x.exp_m1(), within(2.0));
                sweep("shifted", |x| (x + 1000.0) - 1000.0, |_| 1.0, within(2.0));
                let sigmoid = |x: F| 1.0 / (1.0 + (-x).exp());
                sweep("softplus", |x| (1.0 + x.exp()).ln(), sigmoid, within(60.0));
                sweep("tanh", |x| x.tanh(), |x| x.cosh().powi(-2), within(30.0));
                sweep("exp", |x| x.exp(), |x| x.exp(), within(80.0));
                sweep("single", |x| (x as f32).sin() as F, |x| x.cos(), within(3.0));
            }

            #[test]
            fn stationary_points() {
                for at in [0.0, 1.0, 0.3, -1e4] {
                    let shapes: [Scalar; 6] = [
                        |x| x * x,
                        |x| x.powi(4),
                        |x| x.powi(5),
                        |x| x * x.abs(),
                        |x| x.max(0.0).powi(2),
                        |x| x.abs(),
                    ];
                    for shape in shapes {
                        check::gradient(|x| shape(x - at), |_| 0.0, &at).assert_passed();
                        assert!(!check::gradient(|x| shape(x - at), |_| 1.0, &at).passed());
                    }
                }
            }

            #[test]
            fn a_small_input_keeps_its_sign() {
                let guarded = |x: F| if x > 0.0 { x.sqrt() } else { panic!("{x} is not positive") };
                sweep("guarded", guarded, |x| 0.5 / x.sqrt(), scales());
            }

            #[test]
            fn an_infinite_mask() {
                let function = |x: &[F; 2]| [x[0].exp() + x[1].exp(), x[1]];
                let jacobian = |x: &[F; 2]| [[x[0].exp(), 0.0], [0.0, 0.0]];
                check::jacobian(function, jacobian, &[0.3, F::NEG_INFINITY]).assert_passed();
            }

            /// Relu units, and the log of a softmax.
            #[differentiable]
            fn network(x: &[$float], first: &[$float], second: &[$float]) -> $float {
                let mut logits = [0.0; 3];
                for (row, column) in first.chunks(x.len()).zip(second.chunks(3)) {
                    let unit = row.iter().zip(x).map(|(w, x)| w * x).sum::<$float>().max(0.0);
                    for k in 0..3 {
                        logits[k] += unit * column[k];
                    }
                }
                logits.iter().map(|logit| logit.exp()).sum::<$float>().ln() - logits[0]
            }

            #[test]
            fn random_networks() {
                // Some of these have several kinks within a step, which look like noise together.
                for seed in 620..720 {
                    let mut next = numbers(seed);
                    let [x, first, second] =
                        [4, 80, 60].map(|count| Vec::from_iter((0..count).map(|_| next() as F)));
                    for options in [Options::new(), Options::new().directional(seed)] {
                        let report = network::check_with(&x, &first, &second, options);
                        assert!(report.passed(), "seed {seed}: {report}");
                    }
                }
            }
        }
    };
}

in_precision!(single, f32, 15.0);
in_precision!(double, f64, 100.0);

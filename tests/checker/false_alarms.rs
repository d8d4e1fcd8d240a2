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
            fn no_step_changes_a_sign() {
                let mut next = numbers(4);
                let options = [Options::new(), Options::new().step(1e-2)];
                for seed in 0..40 {
                    let scale = 10f64.powf(-6.0 * next().abs());
                    let x = [0; 6].map(|_| (scale * next().powi(7)) as F);
                    let function = |moved: &[F; 6]| {
                        assert!(moved.iter().zip(x).all(|(new, old)| new / old > 0.0));
                        moved.iter().map(|x| x.exp()).sum::<F>()
                    };
                    for options in options.into_iter().flat_map(|it| [it, it.directional(seed)]) {
                        let with = |sign: F| {
                            let gradient = |x: &[F; 6]| x.map(|x| sign * x.exp());
                            check::gradient_with(function, gradient, &x, options)
                        };
                        with(1.0).assert_passed();
                        assert!(!with(-1.0).passed(), "{x:?}: {}", with(-1.0));
                    }
                }
            }

            #[test]
            fn a_tolerance_among_the_inputs() {
                let cube_root = |&[cube, tolerance]: &[F; 2]| {
                    assert!(tolerance > 0.0);
                    let mut root = cube;
                    for _ in 0..100 {
                        let step = (root - cube / root / root) / 3.0;
                        root -= if step.abs() > tolerance { step } else { 0.0 };
                    }
                    root
                };
                let gradient = |x: &[F; 2]| [x[0].cbrt() / x[0] / 3.0, 0.0];
                for tolerance in [1e-20, 1e-13, 1e-9, 1e-7] {
                    check::gradient(cube_root, gradient, &[5.0, tolerance]).assert_passed();
                }
            }

            #[test]
            fn an_exact_fit() {
                for seed in 0..200 {
                    let mut next = numbers(seed);
                    let truth = [1e2_f64.powf(next()), 2.0 + next(), 1.5 + next()];
                    let truth = truth.map(|it| it as F);
                    let model = |p: &[F; 3], t: F| p[0] + p[1] * (-p[2] * t).exp();
                    let times = || (0..20).map(|k| k as F / 16.0);
                    let miss = |p: &[F; 3], t| model(p, t) - model(&truth, t);
                    let squares = |p: &[F; 3]| times().map(|t| miss(p, t).powi(2)).sum::<F>();
                    let gradient = |p: &[F; 3]| {
                        let slopes = |t: F| [1.0, (-p[2] * t).exp(), -t * p[1] * (-p[2] * t).exp()];
                        let term = |t, at: usize| 2.0 * miss(p, t) * slopes(t)[at];
                        [0, 1, 2].map(|at| times().map(|t| term(t, at)).sum::<F>())
                    };
                    let off = F::EPSILON * [0.0, 1.0, 1e2, 1e4][seed as usize % 4];
                    let p = truth.map(|it| it + off * next() as F);
                    let report = check::gradient(squares, gradient, &p);
                    assert!(report.passed(), "seed {seed}: {report}");
                    let shifted = |p: &[F; 3]| gradient(p).map(|it| it + 1e7 * F::EPSILON);
                    assert!(!check::gradient(squares, shifted, &p).passed(), "seed {seed}");
                }
            }

            #[test]
            fn near_ties() {
                let mut next = numbers(5);
                for gap in [2e2, 1e4, 1e6, 1e8, 1e10].map(|it| (it * F::EPSILON).max(1e-10)) {
                    for centre in [1.0, -0.3, 40.0].into_iter().filter(|_| gap < 0.1) {
                        let x = [0.0, 1.0, -2.0, 3.0, -1.0]
                            .map(|k| centre * (1.0 + gap * (k + next() as F / 4.0)));
                        let sorted = |&(mut x): &[F; 5]| {
                            x.sort_by(F::total_cmp);
                            x
                        };
                        let picks =
                            |x: &[F; 5]| sorted(x).map(|own| x.map(|it| F::from(it == own)));
                        let report = check::jacobian(sorted, picks, &x);
                        assert!(report.passed(), "{x:?}: {report}");
                        let [low, high] = [x[1].min(x[2]), x[1].max(x[2])];
                        let dead_zone = |x: &F| x - x.clamp(low, high);
                        let report = check::gradient(dead_zone, |_| 0.0, &x[0]);
                        assert!(report.passed(), "{x:?}: {report}");
                    }
                }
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

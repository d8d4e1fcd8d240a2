//! Each special function as a function of a list, with all of its derivatives.

use pullback::{prelude::*, special};

macro_rules! functions {
    ($($name:ident($($at:literal),+))*) => {
        $(
            /// The value, the gradient, and the upper triangle of the Hessian by rows.
            pub fn $name(x: &[f64]) -> Vec<f64> {
                #[differentiable(order = 2)]
                fn double(x: &[f64]) -> f64 {
                    special::$name($(x[$at]),+)
                }

                let (value, gradient) = double::value_and_grad(x);
                assert_eq!(value.to_bits(), double(x).to_bits());
                let mut all = [&[value], &gradient[..]].concat();
                for at in 0..x.len() {
                    let axis = Vec::from_iter((0..x.len()).map(|it| f64::from(it == at)));
                    let tangent = double::jvp(x, &axis).1;
                    assert!(tangent == gradient[at] || tangent.is_nan() && gradient[at].is_nan());
                    all.extend(&double::hvp(x, &axis)[at..]);
                }
                all
            }
        )*

        #[test]
        fn single_precision_is_double_precision_rounded() {$({
            #[differentiable(order = 2)]
            fn single(x: &[f32]) -> f32 {
                special::$name($(x[$at]),+)
            }

            let x = [$([0.375, 2.5, 0.75][$at]),+];
            let (value, gradient) = single::value_and_grad(&x);
            let axis = [$(f32::from($at == 0)),+];
            let found = [&[value], &gradient[..], &single::hvp(&x, &axis)].concat();
            let wide = $name(&x.map(f64::from));
            assert_eq!(found, Vec::from_iter(wide[..found.len()].iter().map(|&it| it as f32)));
            assert_eq!(single::jvp(&x, &axis), (single(&x), gradient[0]));
        })*}
    };
}

functions! {
    lgamma(0) digamma(0) lbeta(0, 1) erf(0) erfc(0) normal_cdf(0) normal_log_cdf(0) normal_quantile(0)
    log_add_exp(0, 1) softplus(0) sigmoid(0) gamma_p(0, 1) gamma_q(0, 1) beta_inc(0, 1, 2)
}

/// Each entry is within so many epsilons of the expected one, relative to that.
#[track_caller]
pub fn assert_within(epsilons: f64, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        let is_near = a == b || b.is_finite() && (a - b).abs() <= epsilons * f64::EPSILON * b.abs();
        assert!(is_near, "entry {at} of {found:?} should be {b:e}");
    }
}

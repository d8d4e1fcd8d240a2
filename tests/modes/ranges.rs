//! Second order where a rule's second derivative is out of range, though the function's is not.

use ndarray::{Array1, array};
use num_complex::Complex;
use pullback::prelude::*;
use pullback::{special, tensor};

/// Each is a function of `t = exp(x)`, and has this second derivative by `x`. It is tried at both ends,
/// where the given power of `t` is only just in range.
macro_rules! tests {
    ($($name:ident: $power:literal, |$t:ident| $body:expr => $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            tests!(@one f32, 80.0, 2e-4, $power, |$t| $body => $expected);
            tests!(@one f64, 690.0, 1e-11, $power, |$t| $body => $expected);
        }
    )*};
    (@one $F:ty, $most:literal, $epsilon:literal, $power:literal, |$t:ident| $body:expr => $expected:expr) => {{
        #[allow(dead_code)]
        type F = $F;
        #[differentiable(order = 2)]
        fn f(x: $F) -> $F {
            let $t = x.exp();
            let result: $F = $body;
            result + 0.5 * x * x
        }
        let expected: fn(f64) -> f64 = $expected;
        for x in [$most / $power, -$most / $power] {
            let (found, expected) = (f64::from(f::hvp(x, 1.0)), expected(f64::from(x)) + 1.0);
            approx::assert_relative_eq!(found, expected, max_relative = $epsilon);
        }
    }};
}

fn straight(_: f64) -> f64 {
    0.0
}

tests! {
    logarithms: 1.0, |t| t.ln() + t.ln_1p() + t.log2() + t.log10() + t.log(3.0) => straight;
    squared_logarithm: 1.0, |t| t.ln().powi(2) => |_| 2.0;
    by_the_base: 1.1, |t| (3.0 as F).log(t).recip() => straight;
    roots: 1.0, |t| t.sqrt().ln() + t.cbrt().ln() + t.powf(0.25).ln() => straight;
    reciprocals: 2.0, |t| t.recip().ln() + t.powi(-1).ln() + t.powf(-1.0).ln() => straight;
    quotients: 2.0, |t| (1.0 / t).ln() + (t / (t + 1.0)).ln() + (t.sqrt() / t).ln() => straight;
    both_of_a_power: 1.0, |t| t.powf(0.5 + 1e-4 * t.ln()).ln() => |_| 2e-4;
    inverse_functions: 1.0, |t| t.asinh() + (t + 2.0).acosh() + t.hypot(t).ln() => straight;
    angles: 1.0, |t| t.atan2(2.0 * t) => straight;
    arctangent: 2.0, |t| t.atan() => straight;

    complex_logarithms: 1.0, |t| {
        let z = Complex::new(t, 2.0 * t);
        z.ln().re + z.log2().im + z.log10().re + z.log(3.0).re + z.arg() + z.norm().ln()
    } => straight;
    complex_roots: 1.0, |t| {
        let z = Complex::new(t, 2.0 * t);
        z.sqrt().ln().re + z.cbrt().ln().re + z.powf(0.25).ln().re
    } => straight;
    complex_quotients: 2.1, |t| {
        let (z, w) = (Complex::new(t, 2.0 * t), Complex::new(1.0, 1.0));
        z.inv().ln().re + z.finv().ln().re + (w / z).ln().re + w.fdiv(z).ln().re
            + w.unscale(t).ln().re + z.powi(-1).ln().re
    } => straight;

    array_logarithms: 1.0, |t| {
        let all = Array1::from_vec(vec![t, 2.0 * t]);
        (all.ln() + all.ln_1p() + all.log2() + all.sqrt().ln() + all.powf(0.25).ln()).sum()
    } => straight;
    array_quotients: 2.0, |t| {
        let all = Array1::from_vec(vec![t, 2.0 * t]);
        ((1.0 / &all).ln() + all.recip().ln() + all.powi(-1).ln()).sum()
    } => straight;
    tensor_pairs: 1.0, |t| {
        let all = Array1::from_vec(vec![t, 2.0 * t]);
        (tensor::pow(&all, array![0.25 as F]).ln() + tensor::atan2(&all, &all * 2.0)).sum()
    } => straight;

    log_gamma: 1.0, |t| special::lgamma(t.min(1.0)) + special::lbeta(t.min(1.0), 2.0) => straight;
    digamma: 2.0, |t| special::digamma(t).abs().ln() => |x| if x > 0.0 { -1.0 / (x * x) } else { 0.0 };
    log_beta: 1.1, |t| special::lbeta(t, 2.0) => straight;
    incomplete: 1.0, |t| special::gamma_p(0.25, t.min(0.5)).ln() + special::beta_inc(0.25, 2.0, t.min(0.5)).ln() => straight;
    quantile: 1.0, |t| special::normal_log_cdf(special::normal_quantile(t.min(0.5))) => straight;
}

#[test]
fn sums_of_exponentials_in_single_precision() {
    #[differentiable(order = 2)]
    fn log_sum(a: f32, b: f32) -> f32 {
        (a.exp() + b.exp()).ln()
    }
    for x in [55.0, -50.0] {
        let expected = array![[0.25, -0.25], [-0.25, 0.25]];
        approx::assert_abs_diff_eq!(log_sum::hessian(x, x), expected, epsilon = 1e-6);
    }
}

#[test]
fn the_logarithm_of_a_long_product() {
    #[differentiable(order = 2)]
    fn log_likelihood(mean: f64) -> f64 {
        (0..400).map(|_| (-0.5 * mean * mean).exp()).product::<f64>().ln()
    }
    approx::assert_relative_eq!(log_likelihood::hvp(1.5, 1.0), -400.0, max_relative = 1e-9);
}

#[test]
fn a_seed_or_a_direction_may_bring_it_back() {
    #[differentiable(order = 2)]
    fn weighted(x: f64, weight: f64) -> f64 {
        stop_gradient(weight) * x.ln()
    }
    let curvature = |x, weight, direction| weighted::hvp(x, weight, (direction, 0.0)).0;
    approx::assert_relative_eq!(curvature(1e-200, 1e-300, 1.0), -1e100, max_relative = 1e-15);
    approx::assert_relative_eq!(curvature(1e-100, 1e-200, 1e200), -1e200, max_relative = 1e-15);
    approx::assert_relative_eq!(
        curvature(1e100, 1e200, 1e-200) * 1e200,
        -1.0,
        max_relative = 1e-15
    );
}

/// Each is `-ln x` and a constant, by way of a slope whose own tangent is out of range at a small `x`.
macro_rules! reciprocals {
    ($($name:ident: |$x:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(order = 2)]
            fn f($x: f64) -> f64 {
                $body
            }
            for x in [1e-120, 1e120] {
                approx::assert_relative_eq!(f::hvp(x, 1.0) * x * x, 1.0, max_relative = 1e-12);
            }
        }
    )*};
}

#[differentiable(order = 2)]
fn matrix(x: f64) -> ndarray::Array2<f64> {
    array![[2.0, 1.0], [1.0, 3.0]] * x
}

reciprocals! {
    of_a_quotient: |x| (3.0 / x).ln();
    of_a_complex_quotient: |x| (Complex::new(1.0, 2.0) / Complex::new(x, x)).ln().re;
    of_an_array_quotient: |x| (3.0 / matrix(x)).sum().ln();
    of_a_solution: |x| tensor::solve(matrix(x), array![1.0, 1.0]).sum().ln();
    of_a_determinant: |x| -0.5 * tensor::logdet(matrix(x));
    of_a_factor: |x| -2.0 * tensor::cholesky(matrix(x)).sum().ln();
    of_a_deviation: |x| -matrix(x).std(1.0).ln();
    of_a_score: |x| {
        let (row, zero) = (array![1.0, 2.0], array![0.0, 0.0]);
        let variance = Array1::from_vec(vec![x, x]);
        let row = row.into_shape_with_order((1, 2)).unwrap();
        2.0 * tensor::batch_norm_with(row, &zero, variance, array![1.0, 1.0], &zero, 0.0).sum().ln()
    };
}

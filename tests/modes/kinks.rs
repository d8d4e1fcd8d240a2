//! Second order where a part of the function has a kink.

use crate::smooth::smooth;
use ndarray::{Array1, Array2, ArrayD, Axis, array};
use num_complex::Complex64;
use pullback::prelude::*;
use pullback::tensor;
use std::f64::consts::{LN_2, SQRT_2};

#[differentiable(order = 2)]
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

#[differentiable(order = 2)]
fn huber(residual: f64) -> f64 {
    let size = residual.abs();
    if size < 1.0 { 0.5 * size * size } else { size - 0.5 }
}

#[differentiable(order = 2)]
fn length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

#[differentiable(order = 2)]
fn vector(x: f64, y: f64) -> Array1<f64> {
    Array1::from_vec(vec![x, y, x - y])
}

#[differentiable(order = 2)]
fn squares(all: ArrayD<f64>) -> f64 {
    all.pow2().sum()
}

/// The slopes of `selu` at 0.
const SELU_BELOW: f64 = 1.758_099_340_847_376_8;
const SELU_ABOVE: f64 = 1.050_700_987_355_480_5;
/// That of the sum of the squares of `vector`.
const OF_VECTOR: [f64; 3] = [4.0, -2.0, 4.0];

smooth! {
    stable_softplus: |x, y| softplus(x) + softplus(y - x) => [0.5, -0.25, 0.25];
    inside_and_outside: |x, y| softplus(x + y * y).powi(2) => [0.5 + 0.5 * LN_2, 0.0, 2.0 * LN_2];
    along_the_kink: |x, y| y * (x.clamp(0.0, 1.0) + x.clamp(-1.0, 0.0)) => [0.0, 1.0, 0.0];
    log_add_exp: |x, y| x.max(y) + (x.min(y) - x.max(y)).exp().ln_1p() => [0.25, -0.25, 0.25];
    log_cosh: |x, y| (x + y).abs() + (-2.0 * (x + y).abs()).exp().ln_1p() => [1.0; 3];
    huber_at_zero: |x, y| huber(x) + huber(x - 2.0 * y) => [2.0, -2.0, 4.0];
    both_ends: |x, y| x.max(y) * x.min(y) => [0.0, 1.0, 0.0];
    both_sides: |x, y| (x - y).max(0.0).powi(2) + (x - y).min(0.0).powi(2) => [2.0, -2.0, 2.0];
    tie_of_three: |x, y| {
        let (most, least) = (x.max(y).max(-x), x.min(y).min(-x));
        most * most + least * least + (y - most - least).powi(2)
    } => [4.0, 0.0, 2.0];
    copysign: |x, y| (x.copysign(-1.0) + x.abs() + y).powi(2) + x.copysign(1.0).powi(2) => [2.0, 0.0, 2.0];
    equal_bounds: |x, y| x.clamp(y, y).powi(2) => [0.0, 0.0, 2.0];
    hypot: |x, y| (-0.5 * x.hypot(2.0 * y).powi(2)).exp() => [-1.0, 0.0, -4.0];
    two_lengths: |x, y| x.hypot(y) * (2.0 * x).hypot(2.0 * y) => [4.0, 0.0, 4.0];
    nested_lengths: |x, y| x.abs().hypot(y.hypot(x)).cos() => [-2.0, 0.0, -1.0];
    signum: |x, y| (x.signum() * x.abs() + (-y).signum() * (3.0 * y).abs()).exp() => [1.0, -3.0, 9.0];
    stable_tanh: |x, y| {
        let decay = (-2.0 * (x - y).abs()).exp();
        y * ((1.0 - decay) / (1.0 + decay)).copysign(x - y)
    } => [0.0, 1.0, -2.0];
    sign_of_a_part: |x, y| (0.5 * (1.0 + x.signum()) * x + x.min(0.0) + y.signum() * y.hypot(y)).powi(2)
        => [2.0, 2.0 * SQRT_2, 4.0];
    nested_signs: |x, y| {
        let z = y - 2.0 * x.abs().copysign(x);
        (z.signum() * z.abs()).exp() + x.signum() * x.abs() * length(x, y).cos()
    } => [4.0, -2.0, 1.0];
    signs_that_no_direction_has: |x, y| {
        let odd = |z: f64| z.signum() * z.abs() + z.abs().copysign(z);
        [x, y, 0.0 - x, 0.0 - x - y].iter().map(|&z| odd(z).exp()).sum::<f64>()
    } => [12.0, 4.0, 8.0];
    complex_norm: |x, y| Complex64::new(x, x + y).norm().powi(2) => [4.0, 2.0, 2.0];
    polar: |x, y| Complex64::new(x, y).to_polar().0.cosh() => [1.0, 0.0, 1.0];
    l1_norm: |x, y| (Complex64::new(x, y).l1_norm() - y.abs()).powi(2)
        + (Complex64::new(-1.0, y).l1_norm() - 1.0).powi(2) => [2.0, 0.0, 2.0];

    root_of_squares: |x, y| length(x, x + y).powi(2) => [4.0, 2.0, 2.0];
    root_twice: |x, y| length(x, y) * length(x, y) + x * y => [2.0, 1.0, 2.0];
    root_as_a_power: |x, y| (x * x + y * y).powf(0.5).cos() => [-1.0, 0.0, -1.0];
    matern: |x, y| {
        let r = 3.0_f64.sqrt() * length(x, y);
        0.7 * (1.0 + r) * (-r).exp()
    } => [-2.1, 0.0, -2.1];
    kink_of_a_root: |x, y| huber(length(x, y)) + length(x, y).max(0.0).powi(2) => [3.0, 0.0, 3.0];
    nested_roots: |x, y| length(length(length(x, y), x), y).powi(2) => [4.0, 0.0, 4.0];
    deeply_nested_roots: |x, y| (0..20).fold(y, |so_far, _| length(so_far, x)).powi(2) => [40.0, 0.0, 2.0];
    two_roots: |x, y| length(x, y) * length(3.0 * y, 3.0 * x) => [6.0, 0.0, 6.0];
    root_and_other_lengths: |x, y| length(x, y) * x.hypot(y) + (4.0 * x * x).sqrt() * x.abs() => [6.0, 0.0, 2.0];
    coupled_inside_a_root: |x, y| (length(x, y) + length(2.0 * x, 2.0 * y)).hypot(x).cos()
        + length(length(x, y), y) * length(2.0 * x, 8.0_f64.sqrt() * y) => [-6.0, 0.0, -1.0];
    root_against_others: |x, y| length(x, y).max(x).powi(2) => [2.0, 0.0, 2.0];
    root_against_a_root: |x, y| length(3.0 * x, 3.0 * y).max(2.0 * length(x, y)).powi(2) => [18.0, 0.0, 18.0];
    guarded_root: |x, y| (x * x + y * y).max(0.0).sqrt().powi(2) => [2.0, 0.0, 2.0];
    arc_cosine: |x, y| (x.cos() * y.cos()).min(1.0).acos().powi(2) => [2.0, 0.0, 2.0];
    other_ends: |x, y| (-x.cos()).asin().sin() + y.cosh().acosh().powi(2) => [1.0, 0.0, 2.0];
    touching: |x, y| (x * x).abs() + (-y * y).abs() + (-x * x).max(0.0) + 0.0_f64.max(y * y).abs()
        => [2.0, 0.0, 4.0];
    touching_by_a_root: |x, y| (x * x - length(x, 2.0 * y).powi(2)).abs() + length(x, y).powi(2).max(0.0) => [2.0, 0.0, 10.0];
    many_that_touch: |x, y| (0..64).map(|k| (x * x * f64::from(k % 2) - y * y * f64::from(1 - k % 2)).max(0.0)).sum::<f64>()
        => [64.0, 0.0, 0.0];

    array_abs: |x, y| vector(x, y).abs().pow2().sum() => OF_VECTOR;
    array_clamp: |x, y| (vector(x, y).clamp(0.0, 1.0) + vector(x, y).clamp(-1.0, 0.0)).pow2().sum() => OF_VECTOR;
    array_hypot: |x, y| vector(x, y).hypot(x).pow2().sum() => [10.0, -2.0, 4.0];
    array_root: |x, y| vector(x, y).pow2().sqrt().cos().sum() => [-2.0, 1.0, -2.0];
    array_signum: |x, y| (vector(x, y).signum() * vector(x, y).abs()).exp().sum() => [2.0, -1.0, 2.0];
    deviation: |x, y| (vector(x, y) + 3.0).std(1.0).powi(2) => [2.0 / 3.0, -1.0, 2.0];
    deviations: |x, y| {
        let columns = Array2::from_shape_vec((2, 3), vec![x, 1.0, y, y, 5.0, 0.0]).unwrap();
        columns.std_axis(Axis(0), 0.0).pow2().sum()
    } => [0.5, -0.5, 1.0];

    relu: |x, y| (tensor::relu(vector(x, y)) - tensor::relu(-vector(x, y))).pow2().sum() => OF_VECTOR;
    relu6: |x, y| (tensor::relu6(vector(x, y)) + tensor::relu6(vector(x, y) + 6.0) - 6.0).pow2().sum() => OF_VECTOR;
    leaky_relu: |x, y| {
        let steep = array![3.0];
        let leaky = tensor::leaky_relu(vector(x, y), 0.5) - tensor::leaky_relu(-vector(x, y), 0.5);
        let other = tensor::prelu(vector(x, y), &steep) - tensor::prelu(-vector(x, y), &steep);
        (leaky * other).sum() / 6.0
    } => OF_VECTOR;
    learnt_leaks: |x, y| {
        let (v, slopes) = (Array1::from_vec(vec![x]), Array1::from_vec(vec![1.0 + y]));
        let leaky = tensor::leaky_relu(&v, y) - tensor::leaky_relu(-&v, y);
        (leaky + 2.0 * (tensor::prelu(&v, &slopes) - tensor::prelu(-&v, &slopes))).sum()
    } => [0.0, 3.0, 0.0];
    elu: |x, y| (tensor::elu(vector(x, y)) + tensor::elu(-vector(x, y))).sum() => [2.0, -1.0, 2.0];
    selu: |x, y| {
        let rise = (SELU_BELOW - SELU_ABOVE) * tensor::relu(vector(x, y));
        let curve = SELU_BELOW / 2.0 * tensor::relu(vector(x, y)).pow2();
        (tensor::selu(vector(x, y)) + rise + curve).exp().sum() / (SELU_BELOW * (1.0 + SELU_BELOW))
    } => [2.0, -1.0, 2.0];
    step: |x, y| (tensor::step(vector(x, y)) * vector(x, y) - tensor::relu(-vector(x, y))).pow2().sum() => OF_VECTOR;
    pairs: |x, y| {
        let other = Array1::from_vec(vec![x]);
        (tensor::maximum(vector(x, y), &other) * tensor::minimum(&other, vector(x, y))).sum()
    } => [4.0, 0.0, 0.0];
    extremes: |x, y| {
        let columns = Array2::from_shape_vec((2, 2), vec![x, x, y, 0.0]).unwrap();
        squares(tensor::max(&columns, 0)) + squares(tensor::min(&columns, 0))
    } => [4.0, 0.0, 2.0];
    pooling: |x, y| {
        let row = ndarray::Array3::from_shape_vec((1, 1, 2), vec![x, y]).unwrap();
        let (window, heights) = (tensor::Window::new(), Array2::from_shape_vec((1, 2), vec![-x, -y]).unwrap());
        (tensor::max_pool(&row, 2, window) * tensor::dilate(&row * 0.0, heights, window)).sum()
    } => [0.0, -1.0, 0.0];
    tensor_norm: |x, y| squares(tensor::sum(vector(x, y).pow2(), ..).sqrt())
        + tensor::pow(vector(x, y).pow2(), array![0.5]).pow2().sum() => OF_VECTOR.map(|it| 2.0 * it);
}

#[test]
fn single_precision() {
    #[differentiable(order = 2)]
    fn f(x: f32, y: f32) -> f32 {
        x.max(0.0) + (-x.abs()).exp().ln_1p() + (x * x + y * y).sqrt().powi(2)
    }
    assert_eq!(f::hessian(0.0, 0.0), array![[2.25, 0.0], [0.0, 2.0]]);
}

#[test]
fn a_true_kink_has_the_curvature_of_the_side_that_the_direction_leads_to() {
    #[differentiable(order = 2)]
    fn hinge(x: f64, y: f64) -> f64 {
        (x - y).max(0.0).powi(2)
    }
    assert_eq!(hinge::hvp(1.0, 1.0, (1.0, 0.0)), (2.0, -2.0));
    assert_eq!(hinge::hvp(1.0, 1.0, (0.0, 1.0)), (0.0, 0.0));
    assert_eq!(hinge::hessian(1.0, 1.0), array![[2.0, -1.0], [-1.0, 0.0]]);
}

#[test]
fn a_root_that_is_steep_stays_infinite() {
    #[differentiable(order = 2)]
    fn f(x: f64, y: f64) -> f64 {
        x.sqrt() + y.abs().powi(2)
    }
    assert_eq!(f::hessian(0.0, 0.0), array![[f64::NEG_INFINITY, 0.0], [0.0, 2.0]]);
}

#[test]
fn a_root_at_a_true_kink_is_as_hypot() {
    #[differentiable(order = 2)]
    fn f(x: f64, y: f64) -> f64 {
        (1.0 + x) * length(x, y)
    }
    let (by_x, by_y) = f::hvp(0.0, 0.0, (-3.0, 4.0));
    approx::assert_abs_diff_eq!(array![by_x, by_y], array![6.8, -2.4], epsilon = 1e-14);
}

#[test]
fn a_jump_leaves_other_kinks_to_the_direction() {
    #[differentiable(order = 2)]
    fn f(x: f64, y: f64) -> f64 {
        (x.signum() * x.abs()).exp() + y.max(0.0).powi(2)
    }
    assert_eq!(f::hvp(0.0, 0.0, (-1.0, 1.0)), (-1.0, 2.0));
    assert_eq!(f::hvp(-0.0, 0.0, (1.0, -1.0)), (1.0, 0.0));
}

#[test]
fn a_kink_whose_side_of_a_jump_is_in_doubt_gives_nan() {
    #[differentiable(order = 2, wrt(x))]
    fn f(x: f64, case: usize) -> f64 {
        match case {
            0 => (x.signum() * (2.0 * x).abs()).exp() + (0.0 - x).signum() * x.powi(3),
            1 => (0.0 - x * x).signum() * (0.0 - x * x).abs(),
            _ => x * x.signum() * length(x, 0.0),
        }
    }
    assert!((0..3).all(|case| f::hvp(0.0, case, -1.0).is_nan()));
}

#[test]
fn a_nested_gradient_follows_the_pieces() {
    #[differentiable(forward)]
    fn slope(x: f64) -> f64 {
        softplus::grad(x) - length_squared::grad(x, 0.0).0
    }
    #[differentiable(forward)]
    fn rate(x: f64, direction: f64) -> f64 {
        softplus::jvp(x, direction).1
    }
    #[differentiable(order = 2)]
    fn length_squared(x: f64, y: f64) -> f64 {
        length(x, y).powi(2)
    }
    assert_eq!(slope::value_and_grad(0.0), (0.5, -1.75));
    assert_eq!(slope::jvp(0.0, -2.0), (0.5, 3.5));
    assert_eq!(rate::grad(0.0, -2.0), (-0.5, 0.5));
    assert_eq!(rate::jvp(0.0, -2.0, (1.0, 1.0)), (-1.0, 0.0));
}

#[test]
fn first_order_keeps_its_values_beside_second_order() {
    #[differentiable(order = 2)]
    fn inner(x: f64) -> f64 {
        x.abs() + 4.0 * x.max(0.0) + x.abs().powi(2)
    }
    #[differentiable(forward)]
    fn both(x: f64) -> f64 {
        let (value, slope) = inner::value_and_grad(x);
        value + 10.0 * slope + 100.0 * inner::jvp(x, 1.0).0
    }
    assert_eq!(both::value_and_grad(0.0), (20.0, 222.0));
    assert_eq!(both::jvp(0.0, -1.0), (20.0, -222.0));
}

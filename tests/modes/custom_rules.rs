//! Rules that have more than reverse mode.

use crate::panic_message;
use ndarray::array;
use pullback::prelude::*;

#[differentiable(order = 2, rule = |x| {
    let slope = std::f64::consts::FRAC_2_SQRT_PI * (-x * x).exp();
    (erf(x), move |seed| seed * slope, move |dx| dx * slope, move |seed, dx| -2.0 * x * slope * seed * dx)
})]
fn erf(x: f64) -> f64 {
    libm::erf(x)
}

#[differentiable(order = 2)]
fn scaled(x: f64, y: f64) -> f64 {
    y * erf(x) + erf(0.0 * y)
}

#[test]
fn a_rule_serves_its_callers_in_each_mode() {
    let slope = std::f64::consts::FRAC_2_SQRT_PI * (-0.25_f64).exp();
    assert_eq!(scaled::jvp(0.5, 3.0, (1.0, 0.0)).1, 3.0 * slope);
    assert_eq!(scaled::hessian(0.5, 3.0), array![[-3.0 * slope, slope], [slope, 0.0]]);
}

#[differentiable(forward, rule = |v, by| {
    let (value, copy) = (stretched(v, by), v.to_vec());
    let kept = copy.clone();
    (
        value,
        move |seed| (seed.iter().map(|g| g * by).collect(), seed.iter().zip(&kept).map(|(g, v)| g * v).sum()),
        move |(dv, dby)| dv.iter().zip(&copy).map(|(dv, v)| dv * by + v * dby).take(2).collect(),
    )
})]
fn stretched(v: &[f64], by: f64) -> Vec<f64> {
    v.iter().map(|v| v * by).collect()
}

#[test]
fn a_forward_rule_takes_the_tangents_grouped_like_the_gradient() {
    assert_eq!(stretched::jvp(&[1.0, 2.0], 3.0, (&[1.0, 0.0], 10.0)).1, [13.0, 20.0]);
    assert_eq!(
        panic_message(|| stretched::jvp(&[1.0; 3], 3.0, (&[1.0; 3], 0.0))),
        "the tangent from the rule of `stretched` has shape [float; 2], but needs shape [float; 3]"
    );
}

//! Derivatives that the user gives with `rule = ..`.

use crate::support::{match_differences, panic_message};
use pullback::prelude::*;
use std::num::FpCategory;

/// Hides a value from the transform, as a foreign function does.
fn opaque(x: f64) -> f64 {
    f64::from_bits(x.to_bits())
}

#[differentiable(rule = |x| { let y = exp(x); (y, move |seed| seed * y) })]
fn exp(x: f64) -> f64 {
    opaque(x).exp()
}

#[differentiable(rule = |a, n, b| (
    monomial(a, n, b),
    move |seed| (seed * f64::from(n) * a.powi(n - 1) * b, seed * a.powi(n)),
))]
fn monomial(a: f64, n: i32, b: f64) -> f64 {
    opaque(a).powi(n) * b
}

#[differentiable]
fn scalars(x: &[f64]) -> Vec<f64> {
    let mapped = x.iter().copied().map(exp).sum();
    vec![exp(x[0]) * x[1], monomial(x[2], 3, x[2]), monomial(2.0, 2, x[3]), mapped]
}

#[test]
fn a_rule_serves_the_entry_points() {
    assert_eq!(monomial::value_and_grad(2.0, 3, 5.0), (40.0, (60.0, 8.0)));
    let (_, back) = exp::pullback(0.0);
    assert_eq!((back(2.0), back(3.0)), (2.0, 3.0));
}

fn squares_rule(values: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64> + use<>) {
    let saved = values.to_vec();
    (squares(values), move |seed| saved.iter().zip(seed).map(|(v, s)| 2.0 * v * s).collect())
}

#[differentiable(rule = squares_rule)]
fn squares(values: &[f64]) -> Vec<f64> {
    values.iter().map(|&v| opaque(v * v)).collect()
}

/// Only part of each result is used, yet the rule gets a seed of full length.
#[differentiable]
fn slices(x: &[f64]) -> f64 {
    let once = squares(&x[1..]);
    squares(&once)[0] * once[1]
}

#[derive(Clone, Copy, Differentiable)]
struct Angle(f64);

#[differentiable]
impl Angle {
    #[differentiable(rule = |angle, radius| {
        let (sin, cos) = angle.0.sin_cos();
        (angle.point(radius), move |(x, y): (f64, f64)| {
            (AngleTangent(radius * (y * cos - x * sin)), x * cos + y * sin)
        })
    })]
    fn point(&self, radius: f64) -> (f64, f64) {
        (radius * opaque(self.0).cos(), radius * opaque(self.0).sin())
    }
}

#[differentiable]
trait Cubed {
    fn cubed(self) -> f64;
}

#[differentiable]
impl Cubed for f64 {
    #[differentiable(rule = |x| (x.cubed(), move |seed| 3.0 * x * x * seed))]
    fn cubed(self) -> f64 {
        opaque(self).powi(3)
    }
}

#[differentiable]
fn methods(x: &[f64]) -> Vec<f64> {
    let (a, b) = Angle(x[0]).point(x[1]);
    vec![a, b.cubed(), Angle(1.0).point(x[2]).1]
}

#[differentiable(rule = |x| (x.sin(), move |seed| seed * -x.cos()))]
fn wrong_sign(x: f64) -> f64 {
    x.sin()
}

#[differentiable(rule = |x| (x.sin() + 1.0, move |seed| seed * x.cos()))]
fn wrong_value(x: f64) -> f64 {
    x.sin()
}

#[test]
fn check_tells_a_right_rule_from_a_wrong_one() {
    assert!(monomial::check(1.3, 3, -0.4).passed());
    assert!(squares::check(&[0.5, -2.0]).passed());
    assert!(Angle(0.3).point_check(2.0).passed());
    assert!(!wrong_sign::check(0.3).passed());
}

#[test]
fn check_notices_a_wrong_value() {
    assert!(!wrong_value::check(0.3).passed());
}

#[differentiable(rule = |values| (values[0], |seed| vec![seed]))]
fn first(values: &[f64]) -> f64 {
    values[0]
}

#[test]
fn a_gradient_of_the_wrong_shape_panics() {
    let message = panic_message(|| first::grad(&[1.0, 2.0]));
    assert!(message.starts_with("the gradient from the rule of `first` has shape"), "{message}");
}

#[differentiable(rule = |x| (x.sqrt(), move |seed| seed * 0.5 / x.sqrt()))]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[differentiable]
fn guarded_root(x: f64) -> f64 {
    let y = root(x);
    if y.classify() == FpCategory::Normal { y } else { 3.0 * x }
}

#[test]
fn a_zero_seed_contributes_zero() {
    assert_eq!([4.0, 0.0, -1.0].map(guarded_root::grad), [0.25, 3.0, 3.0]);
}

match_differences!(scalars, slices, methods);

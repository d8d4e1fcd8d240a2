//! `equivalent = ..`, which is differentiated in place of the body.

use num_traits::Float;
use pullback::prelude::*;

/// It has no derivatives.
mod foreign {
    pub fn logistic(x: f64) -> f64 {
        0.5 + 0.5 * (0.5 * x).tanh()
    }

    pub fn scale(all: &mut [f64], by: f64) {
        all.iter_mut().for_each(|it| *it *= by);
    }

    pub struct Weights<T>(pub Vec<T>);

    impl<T: num_traits::Float> Weights<T> {
        pub fn weighted(&self, t: T) -> T {
            self.0.iter().fold(T::zero(), |sum, &it| sum + it) * t
        }
    }

    pub struct Polynomial(pub Vec<f64>);

    impl Polynomial {
        pub fn at(&self, t: f64) -> f64 {
            self.0.iter().enumerate().map(|(power, c)| c * t.powi(power as i32)).sum()
        }
    }
}

#[differentiable(order = 2, equivalent = 1.0 / (1.0 + (-x).exp()))]
fn logistic(x: f64) -> f64 {
    foreign::logistic(x)
}

#[test]
fn an_expression_gives_every_mode() {
    let (y, x) = (foreign::logistic(0.7), 0.7);
    assert!((logistic::grad(x) - y * (1.0 - y)).abs() < 1e-15);
    assert!((logistic::jvp(x, 2.0).1 - 2.0 * y * (1.0 - y)).abs() < 1e-15);
    assert!((logistic::hvp(x, 1.0) - y * (1.0 - y) * (1.0 - 2.0 * y)).abs() < 1e-15);
    assert_eq!(logistic(x), y);
}

#[differentiable(equivalent = {
    for entry in all {
        *entry *= by;
    }
})]
fn scale(all: &mut [f64], by: f64) {
    foreign::scale(all, by);
}

#[differentiable]
fn scaled_product(x: f64, by: f64) -> f64 {
    let mut all = [x, 2.0];
    scale(&mut all, by);
    all[0] * all[1]
}

#[test]
fn it_may_write_to_a_parameter() {
    assert_eq!(scaled_product::grad(3.0, 5.0), (50.0, 60.0));
}

#[differentiable(order = 2)]
trait PolynomialRules {
    #[differentiable(wrt(t))]
    fn at(&self, t: f64) -> f64;
}

#[differentiable(order = 2)]
impl PolynomialRules for foreign::Polynomial {
    #[differentiable(wrt(t), equivalent = self.0.iter().rev().fold(0.0, |sum, c| sum * t + c))]
    fn at(&self, t: f64) -> f64 {
        foreign::Polynomial::at(self, t)
    }
}

#[differentiable(order = 2, wrt(t))]
fn squared(curve: &foreign::Polynomial, t: f64) -> f64 {
    curve.at(t).powi(2)
}

#[test]
fn a_foreign_types_method() {
    let curve = foreign::Polynomial(vec![1.0, 0.0, 1.0]);
    assert_eq!((squared::grad(&curve, 2.0), squared::hvp(&curve, 2.0, 1.0)), (40.0, 52.0));
}

/// What the error about a method without a rule asks for.
#[differentiable(equivalent = it.0.iter().rev().fold(0.0, |sum, c| sum * t + c))]
fn at(it: &foreign::Polynomial, t: f64) -> f64 {
    it.at(t)
}

#[differentiable]
fn parabola(t: f64) -> f64 {
    at(&foreign::Polynomial(vec![1.0, 0.0, 1.0]), t)
}

#[differentiable(equivalent = it.0.iter().map(|c| *c * t).fold(T::zero(), |sum, term| sum + term))]
fn weighted<T: Float>(#[differentiable(skip)] it: &foreign::Weights<T>, t: T) -> T {
    it.weighted(t)
}

#[differentiable]
trait WeightRules<T> {
    #[differentiable(wrt(t))]
    fn weighted(&self, t: T) -> T;
}

#[differentiable]
impl<T: Float> WeightRules<T> for foreign::Weights<T> {
    #[differentiable(wrt(t), equivalent = weighted(self, t))]
    fn weighted(&self, t: T) -> T {
        foreign::Weights::weighted(self, t)
    }
}

/// Only the bounds of its derivative give it that trait.
#[differentiable(wrt(t))]
fn generic_caller<T: Float>(weights: &foreign::Weights<T>, t: T) -> T {
    weights.weighted(t * t)
}

#[test]
fn a_function_in_place_of_a_method_and_a_generic_trait() {
    assert_eq!(parabola::grad(2.0), 4.0);
    assert_eq!(generic_caller::grad(&foreign::Weights(vec![1.0, 2.0]), 2.0), 12.0);
}

#[differentiable]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiable(equivalent = cube(x))]
fn with_its_own_items(x: f64) -> f64 {
    fn cube(x: f64) -> f64 {
        x.powi(3)
    }
    cube(x)
}

#[differentiable(equivalent = 2.0 * x)]
fn not_equivalent(x: f64) -> f64 {
    foreign::logistic(x)
}

#[test]
fn the_body_lends_it_no_names_and_check_compares_the_two() {
    assert_eq!(with_its_own_items::grad(2.0), 12.0);
    assert!(with_its_own_items::check(2.0).passed() && !not_equivalent::check(0.3).passed());
}

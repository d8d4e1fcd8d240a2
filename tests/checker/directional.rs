//! Checks along a random direction.

use crate::support::{assert_fails, numbers, panic_message};
use pullback::check::{self, Options};
use pullback::prelude::*;
use std::cell::Cell;

fn inputs(count: usize) -> Vec<f64> {
    std::iter::repeat_with(numbers(1)).take(count).collect()
}

fn cubes(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x * x + x).sum()
}

fn gradient(x: &[f64]) -> Vec<f64> {
    x.iter().map(|x| 3.0 * x * x + 1.0).collect()
}

#[test]
fn a_million_parameters_cost_a_few_evaluations() {
    let calls = Cell::new(0);
    let counted = |x: &[f64]| {
        calls.set(calls.get() + 1);
        cubes(x)
    };
    let options = Options::new().directional(7);
    check::gradient_with(counted, gradient, &inputs(1_000_000)[..], options).assert_passed();
    assert!(calls.get() <= 20, "{} calls", calls.get());
}

#[test]
fn one_wrong_entry_is_found_among_many() {
    let wrong = |x: &[f64]| {
        let mut gradient = gradient(x);
        gradient[1234] *= 1.01;
        gradient
    };
    let report = check::gradient_with(cubes, wrong, &inputs(5000), Options::new().directional(7));
    assert_fails(&report, &["x[0] to x[4999]", "x[1234]", "off by a factor of 1.01"]);
}

#[test]
fn the_seed_decides_the_direction() {
    let with =
        |seed| check::gradient_with(cubes, gradient, &inputs(10), Options::new().directional(seed));
    assert_eq!(with(1).to_string(), with(1).to_string());
    assert_ne!(with(1).to_string(), with(2).to_string());
    assert!(panic_message(|| with(1).theoretical()).contains("has no Jacobians"));
}

#[differentiable]
fn scaled(x: &[f64], unused: &[f64], factor: f64) -> Vec<f64> {
    x.iter().map(|x| x * stop_gradient(factor) + unused.len() as f64).collect()
}

#[test]
fn each_parameter_has_its_own_direction() {
    let report = scaled::check_with(&inputs(100), &[], 2.0, Options::new().directional(0));
    assert_fails(&report, &["FAILED, 2 entries", "a random sum  factor"]);
}

#[test]
fn a_transposed_product_is_caught() {
    let rotate = |x: &[f64; 3]| [x[1], x[2], x[0]];
    let options = Options::new().directional(0);
    check::vjp_with(rotate, |_, [a, b, c]| [c, a, b], &[1.0; 3], options).assert_passed();
    assert!(!check::vjp_with(rotate, |_, seed| rotate(&seed), &[1.0; 3], options).passed());
}

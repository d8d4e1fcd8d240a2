//! Calls between annotated functions.

use crate::support::match_differences;
use geometry::norm as length;
use pullback::prelude::*;

mod geometry {
    #[pullback::differentiable]
    pub fn norm(v: &[f64]) -> f64 {
        super::square(v[0]).hypot(v[1])
    }
}

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn across_modules(x: &[f64]) -> f64 {
    geometry::norm(x) * self::square(x[2]) + crate::calls::geometry::norm(&x[3..])
}

#[differentiable]
fn renamed(x: &[f64]) -> f64 {
    length(&[x[0] * x[1], x[2]])
}

#[differentiable]
fn with_constant_arguments(x: &[f64]) -> f64 {
    square(3.0) * length(&[1.0, x[0]])
}

#[differentiable]
fn accumulate(total: &mut f64, history: &mut Vec<f64>, term: f64) {
    history.push(*total);
    *total = total.sin() + term;
}

#[differentiable]
fn outputs_through_parameters(x: &[f64]) -> Vec<f64> {
    let (mut total, mut history) = (0.0, Vec::new());
    for v in x {
        accumulate(&mut total, &mut history, *v);
    }
    history
}

#[differentiable]
fn recursion(x: &[f64]) -> f64 {
    match x {
        [] => 1.0,
        [head, rest @ ..] => head * (1.0 + recursion(rest)),
    }
}

#[differentiable]
fn tree_recursion(x: &[f64]) -> f64 {
    if x.len() == 1 {
        return x[0];
    }
    let (left, right) = x.split_at(x.len() / 2);
    tree_recursion(left).sin() * tree_recursion(right)
}

#[differentiable]
fn mutual_recursion(x: &[f64]) -> f64 {
    if x.is_empty() { 1.0 } else { x[0] * partner(&x[1..]) }
}

#[differentiable]
fn partner(x: &[f64]) -> f64 {
    x[0].sin() + mutual_recursion(&x[1..])
}

#[differentiable]
fn unannotated_on_constants(x: &[f64]) -> f64 {
    fn weight(n: usize) -> f64 {
        (1..=n).map(|i| i as f64).sum()
    }
    fn is_large(v: f64) -> bool {
        v > 1.0
    }
    if is_large(x[0]) { x[1] } else { weight(3) * x[2] }
}

#[differentiable]
fn across_crates(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    edition2021::scale(&mut v[1..], edition2021::cubed(x[0]));
    v[0] = edition2021::dot(&v, x) + edition2021::last_squared([x[1], x[2]]);
    v
}

#[test]
fn entry_points_work_in_and_from_edition_2021() {
    assert_eq!(edition2021::cubed::grad(2.0), 12.0);
    assert_eq!(edition2021::scaled_gradient_of_dot(&[2.0], &[3.0], 10.0), (vec![30.0], vec![20.0]));
}

#[differentiable]
fn identity(scale: f64) -> [[f64; 2]; 2] {
    [[scale, 0.0], [0.0, scale]]
}

#[differentiable]
fn named_like_a_standard_function(x: &[f64]) -> f64 {
    identity(x[2])[1][1] * x[0]
}

#[differentiable]
fn weighted(a: f64, weight: impl Fn(f64) -> f64) -> f64 {
    a * weight(0.5)
}

#[differentiable]
fn constant_closure_argument(x: &[f64]) -> f64 {
    weighted(x[0], |t| t * t) * x[1]
}

#[differentiable]
fn larger(v: &[f64]) -> (usize, f64) {
    if v[0] > v[1] { (0, v[0]) } else { (1, v[1]) }
}

#[differentiable]
fn integer_from_a_tuple_in_a_chain(x: &[f64]) -> f64 {
    let (at, value) = larger(x);
    let weight: f64 = (0..=at).map(|i| i as f64 + 1.0).sum();
    value * weight
}

#[differentiable]
fn counted_sine(a: f64, calls: &mut usize) -> f64 {
    *calls += 1;
    a.sin()
}

#[differentiable]
fn integer_from_a_mutable_parameter(x: &[f64]) -> f64 {
    let mut calls = 0;
    let y = counted_sine(counted_sine(x[0], &mut calls), &mut calls);
    let weight: f64 = (0..calls).map(|i| i as f64 + 1.0).sum();
    y * weight
}

#[differentiable]
fn pivot(a: &mut [f64], pivots: &mut Vec<usize>) {
    pivots.push(1);
    a[0] *= a[1];
}

#[differentiable]
fn iterator_over_integers_that_a_call_wrote(x: &[f64]) -> f64 {
    let (mut a, mut pivots) = (x.to_vec(), vec![2]);
    pivot(&mut a, &mut pivots);
    a[0] * pivots.iter().sum::<usize>() as f64
}

match_differences!(
    across_modules,
    renamed,
    with_constant_arguments,
    outputs_through_parameters,
    recursion,
    tree_recursion,
    mutual_recursion,
    unannotated_on_constants,
    across_crates,
    named_like_a_standard_function,
    constant_closure_argument,
    integer_from_a_tuple_in_a_chain,
    integer_from_a_mutable_parameter,
    iterator_over_integers_that_a_call_wrote
);

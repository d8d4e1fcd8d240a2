//! `jvp`: how tangents are passed, and what it does at kinks.

use crate::panic_message;
use ndarray::{ArrayView1, array};
use pullback::prelude::*;

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f32,
    rest: Vec<f32>,
}

#[differentiable(forward)]
impl Spring {
    fn force(&self, at: usize, length: f32) -> f32 {
        self.stiffness * (self.rest[at] - length)
    }
}

#[differentiable(forward)]
fn mixed(a: f64, b: &[f64], mut c: Vec<f64>, count: usize) -> (f64, Vec<f64>, Option<f64>) {
    c.resize(count, 1.0);
    (a * b[1], c, b.get(count).copied())
}

#[differentiable(forward)]
fn first_two(v: ArrayView1<f64>) -> f64 {
    v[0] * v[1]
}

#[test]
fn each_tangent_is_passed_as_its_parameter_is() {
    let (value, tangent) =
        mixed::jvp(2.0, &[3.0, 5.0], vec![7.0], 3, (1.0, &[0.0, 10.0], vec![0.5]));
    assert_eq!(value, (10.0, vec![7.0, 1.0, 1.0], None));
    assert_eq!(tangent, (25.0, vec![0.5, 0.0, 0.0], None));

    let spring = Spring { stiffness: 2.0, rest: vec![1.0, 4.0] };
    let along = SpringTangent { stiffness: 1.0, rest: vec![0.0, 10.0] };
    assert_eq!(spring.force_jvp(1, 3.0, (&along, 100.0)), (2.0, -179.0));

    assert_eq!(first_two::jvp(array![2.0, 3.0].view(), array![1.0, 10.0].view()), (6.0, 23.0));
}

#[test]
fn a_tangent_of_the_wrong_shape_panics_before_the_function_runs() {
    assert_eq!(
        panic_message(|| mixed::jvp(2.0, &[3.0, 5.0], vec![], 0, (1.0, &[0.0], vec![]))),
        "the tangent for `b` of `mixed` has shape [float; 1], but needs shape [float; 2]"
    );
}

#[differentiable(forward)]
fn steep(x: f64, y: f64) -> f64 {
    x.sqrt() + y / x.clamp(0.0, 1.0).recip() + y
}

#[differentiable(forward)]
fn times_infinity(x: f64, y: f64) -> f64 {
    (x * f64::INFINITY).atan() + y
}

#[test]
fn a_zero_tangent_meets_no_infinite_slope() {
    assert_eq!(steep::jvp(0.0, 2.0, (0.0, 3.0)), (2.0, 3.0));
    assert_eq!(times_infinity::jvp(1.0, 2.0, (0.0, 3.0)).1, 3.0);
}

#[differentiable(forward)]
fn swapped_before_guards(x: f64, y: f64) -> f64 {
    let mut pair = [x, y];
    pair = [pair[1], pair[0]];
    match pair[0] {
        first if first * pair[1] > 100.0 => 0.0,
        first if first + pair[1] > 100.0 => 1.0,
        first => 10.0 * first + pair[1],
    }
}

#[test]
fn a_store_runs_once_however_many_guards_follow_it() {
    assert_eq!(swapped_before_guards::jvp(1.0, 2.0, (1.0, 0.0)).1, 1.0);
    assert_eq!(swapped_before_guards::jvp(1.0, 2.0, (0.0, 1.0)).1, 10.0);
}

#[differentiable(forward)]
fn stored_lookups(x: &[f64], at: usize) -> f64 {
    let found = [x.get(at), x[..0].first(), x.last()];
    found.iter().map(|it| it.copied().unwrap_or(0.0)).sum()
}

#[test]
fn a_lookup_that_found_nothing_has_no_tangent() {
    assert_eq!(stored_lookups::jvp(&[1.0, 2.0], usize::MAX - 1, &[10.0, 100.0]), (2.0, 100.0));
    assert_eq!(stored_lookups::jvp(&[1.0, 2.0], 0, &[10.0, 100.0]), (3.0, 110.0));
}

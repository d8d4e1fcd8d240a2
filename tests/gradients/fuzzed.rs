//! Programs on which the fuzzer found a fault, shrunk.

use crate::support::match_differences;
use pullback::prelude::*;

/// The chain is guarded, and its type borrows from what the loop then writes.
#[differentiable]
fn unused_chain_in_a_loop(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    for i in 0..3 {
        let _unused = x.iter().map(|e| v[i] * e).sum::<f64>();
        v.swap(i, i + 2);
    }
    v
}

/// The loop is rewritten before the closure around it is, and has no semicolon.
#[differentiable]
fn chain_loop_in_a_passed_closure(x: &[f64]) -> f64 {
    let mut total = 0.0;
    visit(x, |e| {
        for first in x.chunks(2).map(|pair| pair[0] * e) {
            total += first;
        }
        total *= 0.5;
    });
    total
}

#[differentiable]
fn visit(x: &[f64], mut f: impl FnMut(f64)) {
    for e in x {
        f(*e);
    }
}

#[differentiable]
fn scaler(by: f64) -> impl Fn(f64) -> f64 {
    move |e| e * by
}

/// The calls are only guarded, and must still not move the closure.
#[differentiable]
fn returned_closure_in_conditions(x: &[f64]) -> f64 {
    let scale = scaler(x[0]);
    let mut total = x[1];
    for e in x {
        if scale(*e) > 0.2 {
            total *= e;
        }
    }
    total
}

#[derive(Differentiable)]
struct Path {
    points: Vec<f64>,
}

/// A method on a captured field might take it by value, for all that the macro knows.
#[differentiable]
fn method_on_a_captured_field(x: &[f64]) -> Vec<f64> {
    let mut path = Path { points: x.to_vec() };
    visit(x, |e| {
        if let Some(point) = path.points.get_mut(1) {
            *point *= e;
        }
    });
    path.points
}

#[differentiable]
fn twice(f: impl Fn(f64) -> f64, start: f64) -> f64 {
    f(f(start))
}

#[differentiable]
fn returned_closure_in_an_unused_call(x: &[f64]) -> f64 {
    let scale = scaler(x[0]);
    let _unused = twice(&scale, x[1]);
    scale(x[2])
}

#[differentiable]
fn unused_stores_through_a_chain(x: &[f64]) -> f64 {
    let mut unused = x.to_vec();
    for e in unused.iter_mut().filter(|e| **e > 0.0) {
        *e = x[0];
    }
    x[0] * x[1]
}

/// Each map is varied only by a write through its items.
#[differentiable]
fn stores_through_the_items_of_maps(x: &[f64]) -> f64 {
    let mut map = std::collections::BTreeMap::from([(0, 0.5), (1, 2.0)]);
    for value in map.values_mut() {
        let place = &mut *value;
        *place *= x[0];
    }
    let mut other = std::collections::BTreeMap::from([(0, 1.5)]);
    for (_, value) in other.iter_mut() {
        *value *= x[1];
    }
    map[&0] * map[&1] * other[&0]
}

/// Nothing uses the field later, but the closure is called again.
#[differentiable]
fn last_use_of_a_captured_field(x: &[f64]) -> f64 {
    let path = Path { points: x.to_vec() };
    twice(|e| e * path.points.first().unwrap(), x[1])
}

match_differences!(
    last_use_of_a_captured_field,
    stores_through_the_items_of_maps,
    unused_stores_through_a_chain,
    returned_closure_in_an_unused_call,
    unused_chain_in_a_loop,
    chain_loop_in_a_passed_closure,
    returned_closure_in_conditions,
    method_on_a_captured_field,
);

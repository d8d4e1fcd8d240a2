//! Each of these would change its meaning as a loop.

use pullback::prelude::*;
use std::iter;

#[differentiable]
fn second_side_changes(x: &[f64]) -> f64 {
    let (mut last, mut total) = (x[0], 0.0);
    for v in x[1..].iter().copied().chain(iter::once(last)) {
        total += v * last;
        last = v;
    }
    total
}

#[differentiable]
fn argument_changes_the_source(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    (0..v.len()).fold(v.pop().unwrap(), |sum, i| sum * x[i])
}

#[differentiable]
fn left_side_runs_once_more(x: &[f64]) -> f64 {
    let mut calls = 0.0;
    let counted = |v: &f64| {
        calls += 1.0;
        *v
    };
    let total: f64 = x.iter().map(counted).zip(0..1).map(|(v, _)| v).sum();
    total * calls
}

const SCALE: f64 = 2.0;

#[differentiable]
fn name_is_hidden_later(x: f64) -> f64 {
    let scaled = |v: f64| v * x * SCALE;
    {
        const SCALE: f64 = 3.0;
        scaled(SCALE)
    }
}

fn main() {}

use pullback::prelude::*;
use std::cell::Cell;

#[derive(Differentiable)]
struct Norm {
    gain: f64,
    #[differentiable(skip)]
    mean: f64,
}

#[differentiable]
fn in_a_skipped_field(x: f64) -> f64 {
    let mut norm = Norm { gain: 1.0, mean: 0.0 };
    norm.mean = x;
    norm.mean
}

#[differentiable]
fn in_a_literal(x: f64) -> f64 {
    Norm { gain: 1.0, mean: x }.mean
}

#[derive(Differentiable)]
struct Cached(f64, #[differentiable(skip)] Cell<f64>);

#[differentiable]
fn in_a_skipped_cell(x: f64) -> f64 {
    let cached = std::rc::Rc::new(Cached(1.0, Cell::new(0.0)));
    let alias = cached.clone();
    alias.1.set(x);
    cached.1.get()
}

#[derive(Clone, Differentiable)]
#[differentiable(as = (f64, f64))]
struct Swapped(f64, f64);

impl From<(f64, f64)> for Swapped {
    fn from((a, b): (f64, f64)) -> Self {
        Swapped(b, a)
    }
}

impl From<Swapped> for (f64, f64) {
    fn from(Swapped(a, b): Swapped) -> Self {
        (b, a)
    }
}

#[differentiable]
fn field_of_a_wrapper(pair: Swapped) -> f64 {
    pair.0
}

fn main() {}

use pullback::prelude::*;
use std::ops::{Bound, Index};

#[differentiable]
fn bounds(x: &[f64]) -> f64 {
    x[(Bound::Excluded(0), Bound::Unbounded)][0]
}

struct Last;

impl Index<Last> for Vec<f64> {
    type Output = f64;
    fn index(&self, _: Last) -> &f64 {
        &self[self.len() - 1]
    }
}

#[differentiable]
fn own_index(x: Vec<f64>) -> f64 {
    x[Last]
}

struct Table(f64);

impl Index<f64> for Table {
    type Output = f64;
    fn index(&self, t: f64) -> &f64 {
        Box::leak(Box::new(self.0 * t))
    }
}

#[differentiable]
fn float_index(x: f64) -> f64 {
    let table = Table(2.0);
    table[x] * x
}

fn main() {}

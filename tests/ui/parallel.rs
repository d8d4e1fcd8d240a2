use pullback::prelude::*;
use rayon::prelude::*;

#[differentiable]
fn collects(x: &[f64]) -> Vec<f64> {
    x.par_iter().map(|x| x * x).collect()
}

#[differentiable]
fn writes(x: &mut [f64], scale: f64) {
    x.par_iter_mut().for_each(|x| *x *= scale);
}

#[differentiable]
fn skips(x: &[f64]) -> f64 {
    x.par_iter().skip(1).sum()
}

#[differentiable]
fn consumes(x: Vec<f64>) -> f64 {
    x.into_par_iter().sum()
}

#[differentiable(forward)]
fn forwards(x: &[f64]) -> f64 {
    x.par_iter().sum()
}

#[differentiable]
fn in_two_statements(x: &[f64]) -> f64 {
    let squares = x.par_iter().map(|x| x * x);
    squares.sum()
}

#[differentiable]
fn calls_parameter(x: &[f64], f: impl Fn(f64) -> f64 + Sync) -> f64 {
    x.par_iter().map(|x| f(*x)).sum()
}

fn main() {}

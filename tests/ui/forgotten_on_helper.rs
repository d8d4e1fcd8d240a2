use pullback::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn called(x: f64) -> f64 {
    square(x) + x
}

#[differentiable]
fn mapped(x: &[f64]) -> f64 {
    x.iter().copied().map(square).sum()
}

#[differentiable]
fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[differentiable]
fn passed(x: f64) -> f64 {
    twice(square, x)
}

fn main() {}

use pullback::prelude::*;

#[differentiable]
fn closure(x: f64) -> f64 {
    let times = |y: f64| x * y;
    times(2.0)
}

#[differentiable]
fn iterator(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[differentiable]
fn adaptor(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum()
}

#[differentiable]
fn asynchronous_block(x: f64) -> f64 {
    let _later = async { x * x };
    x
}

fn main() {}

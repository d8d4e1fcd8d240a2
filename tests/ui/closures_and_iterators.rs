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

#[differentiable]
fn fills_a_constant_buffer(x: &[f64]) -> f64 {
    let mut buffer = [0.0; 2];
    buffer.iter_mut().for_each(|v| *v = x[0]);
    buffer[1] * x[1]
}

fn main() {}

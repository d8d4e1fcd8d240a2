use pullback::prelude::*;

#[differentiable(reverse)]
fn unknown_option(x: f64) -> f64 {
    x
}

#[differentiable(wrt(y))]
fn unknown_parameter(x: f64) -> f64 {
    x
}

#[differentiable]
fn unknown_parameter_option(x: f64, #[differentiable(constant)] c: f64) -> f64 {
    x * c
}

fn main() {}

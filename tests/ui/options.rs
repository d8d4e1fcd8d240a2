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

#[differentiable(equivalent = |x| 2.0 * x)]
fn equivalent_as_a_closure(x: f64) -> f64 {
    x + x
}

#[differentiable(equivalent = 2.0 * x, rule = |x| (x + x, |seed| 2.0 * seed))]
fn equivalent_beside_a_rule(x: f64) -> f64 {
    x + x
}

fn main() {}

use pullback::prelude::*;

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiable(forward)]
fn lacks_forward(x: f64) -> f64 {
    square(x)
}

#[differentiable(forward)]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiable(order = 2)]
fn lacks_second_order(x: f64) -> f64 {
    cube(x)
}

#[differentiable]
fn nests_first_order(x: f64) -> f64 {
    cube::grad(x)
}

#[differentiable(forward, rule = |x| (doubled(x), |seed| 2.0 * seed))]
fn doubled(x: f64) -> f64 {
    2.0 * x
}

#[differentiable(order = 3)]
fn third(x: f64) -> f64 {
    x
}

fn main() {}

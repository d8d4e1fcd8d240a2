use pullback::prelude::*;

#[differentiable(rule = |x| x.exp())]
fn no_pullback(x: f64) -> f64 {
    x.exp()
}

#[differentiable(rule = |x, y| (x * y, move |seed| seed * y))]
fn one_gradient_for_two(x: f64, y: f64) -> f64 {
    x * y
}

fn main() {}

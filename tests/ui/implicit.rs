use pullback::{implicit::root, prelude::*};

#[differentiable]
fn varied_solution(square: f64) -> f64 {
    root(square.sqrt(), |x| x * x - square)
}

#[differentiable(order = 2)]
fn second_order(square: f64) -> f64 {
    root(stop_gradient(square.sqrt()), |x| x * x - square)
}

fn main() {}

use pullback::prelude::*;

#[differentiable]
fn into_a_queue(x: Vec<f64>) -> f64 {
    let queue: std::collections::VecDeque<f64> = x.into();
    queue[0]
}

#[differentiable]
fn tuple_to_array(x: (f64, f64)) -> [f64; 2] {
    x.into()
}

fn main() {}

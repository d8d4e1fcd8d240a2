use pullback::prelude::*;

#[differentiable]
fn probability(x: f64) -> f64 {
    0.5 * libm::erfc(-x)
}

fn main() {}

//! Each of these would change its meaning as a loop.

use pullback::prelude::*;

#[differentiable]
fn collected_out_of_turn(x: &[f64]) -> f64 {
    let parts = x.chunks(2).flat_map(|part| part.iter().inspect(|v| println!("{v}")));
    x.iter().zip(parts).map(|(a, b)| a * b).sum()
}

const SCALE: f64 = 2.0;

#[differentiable]
fn name_is_hidden_later(x: f64) -> f64 {
    let scaled = |v: f64| v * x * SCALE;
    {
        const SCALE: f64 = 3.0;
        scaled(SCALE)
    }
}

fn main() {}

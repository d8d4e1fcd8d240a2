//! Each of these would change its meaning as a loop.

use pullback::prelude::*;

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

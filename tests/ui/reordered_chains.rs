//! Each of these would change its meaning as a loop.

use pullback::prelude::*;

#[differentiable]
fn left_side_runs_once_more(x: &[f64]) -> f64 {
    let mut calls = 0.0;
    let counted = |v: &f64| {
        calls += 1.0;
        *v
    };
    let total: f64 = x.iter().map(counted).zip(0..1).map(|(v, _)| v).sum();
    total * calls
}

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

//! Runge-Kutta steps of `y[0]' = x[0]` and `y[i]' = x[i] * y[i - 1]`, from `y = 0`.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

const END_TIME: f64 = 2.0;

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
    s: usize,
}

#[differentiable]
fn slope(x: &[f64], y: &[f64], out: &mut [f64]) {
    out[0] = x[0];
    for i in 1..x.len() {
        out[i] = x[i] * y[i - 1];
    }
}

#[differentiable]
fn advance(y: &[f64], h: f64, k: &[f64], out: &mut [f64]) {
    for ((out, y), k) in out.iter_mut().zip(y).zip(k) {
        *out = y + h * k;
    }
}

#[differentiable]
fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    let n = x.len();
    let h = END_TIME / steps as f64;
    let (mut y, mut trial) = (vec![0.0; n], vec![0.0; n]);
    let (mut k1, mut k2, mut k3, mut k4) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    for _ in 0..steps {
        slope(x, &y, &mut k1);
        advance(&y, h / 2.0, &k1, &mut trial);
        slope(x, &trial, &mut k2);
        advance(&y, h / 2.0, &k2, &mut trial);
        slope(x, &trial, &mut k3);
        advance(&y, h, &k3, &mut trial);
        slope(x, &trial, &mut k4);
        for i in 0..n {
            y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    y
}

#[differentiable]
fn last_entry(x: &[f64], steps: usize) -> f64 {
    solve(x, steps)[x.len() - 1]
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "primal" => time(input, |Input { x, s }| solve(x, *s)),
        "gradient" => time(input, |Input { x, s }| last_entry::grad(x, *s)),
        _ => super::unknown(function),
    }
}

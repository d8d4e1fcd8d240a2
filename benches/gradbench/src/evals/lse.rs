//! The logarithm of a sum of exponentials.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
}

#[differentiable(relaxed)]
fn log_sum_exp(x: &[f64]) -> f64 {
    let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + x.iter().map(|e| (e - largest).exp()).sum::<f64>().ln()
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "primal" => time(input, |Input { x }| log_sum_exp(x)),
        "gradient" => time(input, |Input { x }| log_sum_exp::grad(x)),
        _ => super::unknown(function),
    }
}

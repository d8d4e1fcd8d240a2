//! The squared error of a polynomial fit to the sign function.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
    n: usize,
}

#[differentiable]
fn misfit(coefficients: &[f64], samples: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..samples {
        let t = -1.0 + 2.0 * i as f64 / (samples - 1) as f64;
        // `signum` is 1 at zero.
        let mut residual = if t == 0.0 { 0.0 } else { t.signum() };
        let mut power = 1.0;
        for coefficient in coefficients {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    total / 2.0
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "primal" => time(input, |Input { x, n }| misfit(x, *n)),
        "gradient" => time(input, |Input { x, n }| misfit::grad(x, *n)),
        _ => super::unknown(function),
    }
}

//! Places a charge so that a particle, which it repels, passes through the origin.

use crate::Result;
use crate::descent::argmin;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::array;

const TIME_STEP: f64 = 0.1;

#[derive(Deserialize)]
struct Input {
    w: f64,
}

#[differentiable(order = 2)]
fn potential(x: [f64; 2], w: f64) -> f64 {
    let charges = [[10.0, 10.0 - w], [10.0, 0.0]];
    charges.iter().map(|c| 1.0 / ((x[0] - c[0]).powi(2) + (x[1] - c[1]).powi(2)).sqrt()).sum()
}

/// The squared distance from the origin at which Euler's method crosses the horizontal axis.
#[differentiable(forward)]
fn miss(w: f64) -> f64 {
    let (mut x, mut velocity) = ([0.0, 8.0], [0.75, 0.0]);
    loop {
        let next: [f64; 2] = array::from_fn(|i| x[i] + TIME_STEP * velocity[i]);
        if next[1] <= 0.0 {
            let time_left = -x[1] / velocity[1];
            return (x[0] + time_left * velocity[0]).powi(2);
        }
        let (slope, _) = potential::grad(x, w);
        velocity = array::from_fn(|i| velocity[i] - TIME_STEP * slope[i]);
        x = next;
    }
}

fn aim(start: f64, derivative: impl Fn(f64) -> f64) -> f64 {
    argmin(|[w]| miss(w), |[w]| [derivative(w)], [start])[0]
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "rr" => time(input, |&Input { w }| aim(w, miss::grad)),
        "fr" => time(input, |&Input { w }| aim(w, |w| miss::jvp(w, 1.0).1)),
        "ff" | "rf" => super::no_inner_forward_mode(),
        _ => super::unknown(function),
    }
}

//! A square and its derivative.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde_json::Value;

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "square" => time(input, |&x| square(x)),
        "double" => time(input, |&x| square::grad(x)),
        _ => super::unknown(function),
    }
}

//! A determinant, by expansion in minors.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "A")]
    a: Vec<f64>,
    ell: usize,
}

/// The determinant of the columns of `rows` whose bits are set in `columns`.
#[differentiable]
fn minor(rows: &[f64], width: usize, columns: u64) -> f64 {
    let (top, below) = rows.split_at(width);
    if below.is_empty() {
        return top[columns.trailing_zeros() as usize];
    }
    let (mut total, mut sign, mut remaining) = (0.0, 1.0, columns);
    while remaining != 0 {
        let j = remaining.trailing_zeros() as usize;
        total += sign * top[j] * minor(below, width, columns ^ (1 << j));
        sign = -sign;
        remaining ^= 1 << j;
    }
    total
}

#[differentiable]
fn determinant(matrix: &[f64], side: usize) -> f64 {
    minor(matrix, side, (1 << side) - 1)
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "primal" => time(input, |Input { a, ell }| determinant(a, *ell)),
        "gradient" => time(input, |Input { a, ell }| determinant::grad(a, *ell)),
        _ => super::unknown(function),
    }
}

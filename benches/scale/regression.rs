//! Sums over the rows of a data set.

use pullback::prelude::*;
use rayon::prelude::*;

pub const FEATURES: usize = 32;
pub const ROWS: usize = 100_000;

#[differentiable]
fn logistic(weights: &[f64], row: &[f64]) -> f64 {
    let score: f64 = weights.iter().zip(row).map(|(w, x)| w * x).sum();
    score.exp().ln_1p()
}

#[differentiable(wrt(weights))]
pub fn by_weights(weights: &[f64], rows: &[f64], is_parallel: bool) -> f64 {
    let total: f64 = match is_parallel {
        true => rows.par_chunks(FEATURES).map(|row| logistic(weights, row)).sum(),
        false => rows.chunks(FEATURES).map(|row| logistic(weights, row)).sum(),
    };
    total / ROWS as f64
}

/// The data are varied too, and a term is short.
#[differentiable]
pub fn by_data(centre: f64, points: &[f64], is_parallel: bool) -> f64 {
    let total: f64 = match is_parallel {
        true => points.par_iter().map(|x| (x - centre).cosh().ln()).sum(),
        false => points.iter().map(|x| (x - centre).cosh().ln()).sum(),
    };
    total / points.len() as f64
}

//! Losses that sum over constant data.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use pullback::prelude::*;

pub const KERNELS: &[Kernel] = &[
    ("least squares", |times| {
        let (weights, (rows, targets)) = (uniform(1, WIDTH, 0.3), data(times));
        measure!(least_squares(&weights, &rows, &targets))
    }),
    ("logistic regression", |times| {
        let (weights, (rows, targets)) = (uniform(1, WIDTH, 0.3), data(times));
        measure!(logistic(&weights, &rows, &targets))
    }),
    ("curve fit", |times| {
        let (parameters, samples) = ([1.0, 0.5, 3.0, 0.2], uniform(1, 2_000 * times, 1.0));
        measure!(damped_wave(&parameters, &samples))
    }),
    ("perceptron, by loops", |times| {
        let (weights, (rows, targets)) = (uniform(1, 8 * (WIDTH + 1), 0.3), data(times));
        measure!(perceptron(&weights, &rows, &targets))
    }),
];

const WIDTH: usize = 32;

fn data(times: usize) -> (Vec<Vec<f64>>, Vec<f64>) {
    let rows = 300 * times;
    (
        uniform(2, rows * WIDTH, 1.0).chunks(WIDTH).map(<[f64]>::to_vec).collect(),
        uniform(3, rows, 1.0),
    )
}

#[differentiable]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(wrt(weights))]
fn least_squares(weights: &[f64], rows: &[Vec<f64>], targets: &[f64]) -> f64 {
    let mut total = 0.0;
    for (row, target) in rows.iter().zip(targets) {
        let mut fit = 0.0;
        for j in 0..weights.len() {
            fit += weights[j] * row[j];
        }
        total += (fit - target).powi(2);
    }
    total
}

#[differentiable(wrt(weights))]
fn logistic(weights: &[f64], rows: &[Vec<f64>], labels: &[f64]) -> f64 {
    let margins = rows.iter().zip(labels).map(|(row, label)| label.signum() * dot(weights, row));
    margins.map(|margin| (-margin).exp().ln_1p()).sum()
}

#[differentiable(wrt(p))]
fn damped_wave(p: &[f64; 4], samples: &[f64]) -> f64 {
    let mut total = 0.0;
    for (i, sample) in samples.iter().enumerate() {
        let t = i as f64 / samples.len() as f64;
        total += (p[0] * (-p[1] * t).exp() * (p[2] * t + p[3]).sin() - sample).powi(2);
    }
    total
}

#[differentiable(wrt(weights))]
fn perceptron(weights: &[f64], rows: &[Vec<f64>], targets: &[f64]) -> f64 {
    let mut total = 0.0;
    for (row, target) in rows.iter().zip(targets) {
        let mut output = 0.0;
        for unit in weights.chunks_exact(WIDTH + 1) {
            output += unit[WIDTH] * dot(&unit[..WIDTH], row).tanh();
        }
        total += (output - target).powi(2);
    }
    total
}

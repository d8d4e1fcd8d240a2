//! Sums over the rows of a data set, on one thread and on two.

use crate::support::{assert_close, least_times};
use pullback::prelude::*;
use rayon::prelude::*;
use std::hint::black_box;

const FEATURES: usize = 32;
const ROWS: usize = 100_000;

#[differentiable]
fn logistic(weights: &[f64], row: &[f64]) -> f64 {
    let score: f64 = weights.iter().zip(row).map(|(w, x)| w * x).sum();
    score.exp().ln_1p()
}

#[differentiable(wrt(weights))]
fn by_weights(weights: &[f64], rows: &[f64], is_parallel: bool) -> f64 {
    let total: f64 = match is_parallel {
        true => rows.par_chunks(FEATURES).map(|row| logistic(weights, row)).sum(),
        false => rows.chunks(FEATURES).map(|row| logistic(weights, row)).sum(),
    };
    total / ROWS as f64
}

/// The data are varied too, and a term is short.
#[differentiable]
fn by_data(centre: f64, points: &[f64], is_parallel: bool) -> f64 {
    let total: f64 = match is_parallel {
        true => points.par_iter().map(|x| (x - centre).cosh().ln()).sum(),
        false => points.iter().map(|x| (x - centre).cosh().ln()).sum(),
    };
    total / points.len() as f64
}

pub fn report() {
    let numbers = |count| (0..count).map(|at| (at as f64).sin()).collect::<Vec<f64>>();
    let (weights, rows) = (numbers(FEATURES), numbers(FEATURES * ROWS));
    let heads = ["gradient, in ms", "`iter`", "1 thread", "2 threads", "speed-up"];
    println!("{:24}{:>8}{:>10}{:>12}{:>13}", heads[0], heads[1], heads[2], heads[3], heads[4]);
    compare("par_chunks, by weights", &|is_parallel| {
        by_weights::grad(&weights, &rows, is_parallel)
    });
    compare("par_iter, by data too", &|is_parallel| {
        by_data::grad(0.5, &rows[..4 * ROWS], is_parallel).1
    });
}

fn compare(name: &str, gradient: &(dyn Fn(bool) -> Vec<f64> + Sync)) {
    let [one, two] =
        [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    assert_close("the gradient", &two.install(|| gradient(true)), &gradient(false));
    let [sequential, on_one, on_two] = least_times(
        8,
        [
            &|| _ = black_box(gradient(false)),
            &|| _ = black_box(one.install(|| gradient(true))),
            &|| _ = black_box(two.install(|| gradient(true))),
        ],
    )
    .map(|seconds| seconds * 1e3);
    println!("{name:24}{sequential:>8.2}{on_one:>10.2}{on_two:>12.2}{:>13.2}", on_one / on_two);
}

//! Code on ndarray's arrays.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use ndarray::{Array1, Array2, Axis, s};
use pullback::prelude::*;

pub const KERNELS: &[Kernel] = &[
    ("ndarray, elementwise", |times| {
        let x = Array1::from(uniform(1, 4_000 * times, 1.0));
        measure!(elementwise(&x))
    }),
    ("ndarray, a layer of a network", |times| {
        let (weights, inputs) = (table(1, 64, 32), table(2, 100 * times, 64));
        measure!(layer(&weights, &inputs))
    }),
    ("ndarray, stencil by slices", |times| {
        let u = table(1, 64 * times, 64);
        measure!(laplacian_by_slices(&u))
    }),
    ("ndarray, stencil by index", |times| {
        let u = table(1, 64 * times, 64);
        measure!(diffusion_by_index(&u, 4))
    }),
    ("ndarray, a loop over rows", |times| {
        let (weights, rows) = (Array1::from(uniform(1, 32, 0.3)), table(2, 300 * times, 32));
        measure!(by_rows(&weights, &rows))
    }),
    ("ndarray, norms of varied rows", |times| {
        let rows = table(1, 300 * times, 32);
        measure!(row_norms(&rows))
    }),
];

fn table(seed: u64, rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_vec((rows, columns), uniform(seed, rows * columns, 0.5)).unwrap()
}

#[differentiable]
fn elementwise(x: &Array1<f64>) -> f64 {
    let scaled = x * 2.0 + 1.0;
    (&scaled * x / (x * x + 1.0)).sum()
}

#[differentiable(wrt(weights))]
fn layer(weights: &Array2<f64>, inputs: &Array2<f64>) -> f64 {
    let hidden = inputs.dot(weights).mapv(f64::tanh);
    hidden.mean_axis(Axis(1)).unwrap().mapv(|v| v * v).sum()
}

#[allow(clippy::reversed_empty_ranges)] // In `s!`, a negative end counts from the back.
#[differentiable]
fn laplacian_by_slices(u: &Array2<f64>) -> f64 {
    let around = &u.slice(s![..-2, 1..-1])
        + &u.slice(s![2.., 1..-1])
        + u.slice(s![1..-1, ..-2])
        + u.slice(s![1..-1, 2..]);
    (around - 4.0 * &u.slice(s![1..-1, 1..-1])).mapv(|v| v * v).sum()
}

#[differentiable]
fn diffusion_by_index(start: &Array2<f64>, steps: usize) -> f64 {
    let (rows, columns) = start.dim();
    let (mut u, mut next) = (start.to_owned(), start.to_owned());
    for _ in 0..steps {
        for i in 1..rows - 1 {
            for j in 1..columns - 1 {
                let around = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]];
                next[[i, j]] = 0.6 * u[[i, j]] + 0.1 * around;
            }
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().map(|v| v * v).sum()
}

#[differentiable(wrt(weights))]
fn by_rows(weights: &Array1<f64>, rows: &Array2<f64>) -> f64 {
    rows.rows().into_iter().map(|row| row.dot(weights).exp().ln_1p()).sum()
}

#[differentiable]
fn row_norms(rows: &Array2<f64>) -> f64 {
    let mut total = 0.0;
    for row in rows.rows() {
        total += row.dot(&row).sqrt();
    }
    total
}

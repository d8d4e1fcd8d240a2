//! Solvers that overwrite their data.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use pullback::prelude::*;

pub const KERNELS: &[Kernel] = &[
    ("Gauss-Seidel, in place", |times| {
        let source = uniform(1, 1_000 * times, 1.0);
        measure!(gauss_seidel(&source, 5))
    }),
    ("tridiagonal solve", |times| {
        let diagonal = uniform(1, 2_000 * times, 1.0);
        measure!(tridiagonal(&diagonal))
    }),
    ("Cholesky factor", |times| {
        let side = (64_000.0 * times as f64).cbrt().round() as usize;
        let matrix = uniform(1, side * side, 0.5);
        measure!(log_determinant(&matrix, side))
    }),
];

#[differentiable]
fn gauss_seidel(source: &[f64], sweeps: usize) -> f64 {
    let mut u = vec![0.0; source.len()];
    for _ in 0..sweeps {
        for i in 1..u.len() - 1 {
            u[i] = 0.5 * (u[i - 1] + u[i + 1] + source[i]);
        }
    }
    u.iter().map(|v| v * v).sum()
}

/// Thomas's algorithm, for ones on either side of the diagonal and on the right.
#[differentiable]
fn tridiagonal(diagonal: &[f64]) -> f64 {
    let n = diagonal.len();
    let (mut upper, mut x) = (vec![0.0; n], vec![1.0; n]);
    for i in 1..n {
        let pivot = 4.0 + diagonal[i] - upper[i - 1];
        upper[i] = 1.0 / pivot;
        x[i] = (x[i] - x[i - 1]) / pivot;
    }
    for i in (0..n - 1).rev() {
        x[i] -= upper[i] * x[i + 1];
    }
    x.iter().sum()
}

/// Of the symmetric matrix with this lower triangle, plus `n` times the identity.
#[differentiable]
fn log_determinant(matrix: &[f64], n: usize) -> f64 {
    let (mut l, mut total) = (matrix.to_vec(), 0.0);
    for i in 0..n {
        for j in 0..=i {
            let mut rest = l[i * n + j];
            for k in 0..j {
                rest -= l[i * n + k] * l[j * n + k];
            }
            l[i * n + j] = if i == j { (rest + n as f64).sqrt() } else { rest / l[j * n + j] };
        }
        total += 2.0 * l[i * n + i].ln();
    }
    total
}

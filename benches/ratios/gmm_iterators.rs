//! The likelihood of `gmm.rs` again, written with iterator chains and closures.

use crate::gmm::{WISHART_GAMMA, WISHART_M};
use pullback::prelude::*;
use std::f64::consts::TAU;

#[differentiable(wrt(alphas, means, factors))]
pub fn log_likelihood(alphas: &[f64], means: &[f64], factors: &[f64], x: &[f64], d: usize) -> f64 {
    let (n, width) = (x.len() / d, d * (d + 1) / 2);
    let diagonals: Vec<f64> = factors
        .chunks_exact(width)
        .flat_map(|factor| factor[..d].iter().map(|q| q.exp()))
        .collect();
    let log_dets: Vec<f64> =
        factors.chunks_exact(width).map(|factor| factor[..d].iter().sum()).collect();

    let (mut centred, mut scaled) = (vec![0.0; d], vec![0.0; d]);
    let mut terms = vec![0.0; alphas.len()];
    let data: f64 = x
        .chunks_exact(d)
        .map(|point| {
            let shapes = diagonals.chunks_exact(d).zip(factors.chunks_exact(width));
            let components = alphas.iter().zip(&log_dets).zip(means.chunks_exact(d)).zip(shapes);
            for (term, (((alpha, log_det), mean), (diagonal, factor))) in
                terms.iter_mut().zip(components)
            {
                centred.iter_mut().zip(point.iter().zip(mean)).for_each(|(c, (x, m))| *c = x - m);
                triangular_product(diagonal, &factor[d..], &centred, &mut scaled);
                *term = alpha + log_det - 0.5 * squared_norm(&scaled);
            }
            log_sum_exp(&terms)
        })
        .sum();

    let prior: f64 = diagonals
        .chunks_exact(d)
        .zip(factors.chunks_exact(width))
        .zip(&log_dets)
        .map(|((diagonal, factor), log_det)| {
            let frobenius = squared_norm(diagonal) + squared_norm(&factor[d..]);
            0.5 * WISHART_GAMMA * WISHART_GAMMA * frobenius - WISHART_M * log_det
        })
        .sum();
    data + prior - n as f64 * (log_sum_exp(alphas) + 0.5 * d as f64 * TAU.ln())
}

/// `out = Q x`.
#[differentiable]
fn triangular_product(diagonal: &[f64], lower: &[f64], x: &[f64], out: &mut [f64]) {
    out.iter_mut().zip(diagonal).zip(x).for_each(|((out, q), x)| *out = q * x);
    let mut start = 0;
    for (i, xi) in x.iter().enumerate() {
        let below = &mut out[i + 1..];
        let end = start + below.len();
        below.iter_mut().zip(&lower[start..end]).for_each(|(out, l)| *out += l * xi);
        start = end;
    }
}

#[differentiable]
fn squared_norm(v: &[f64]) -> f64 {
    v.iter().map(|v| v * v).sum()
}

#[differentiable]
fn log_sum_exp(v: &[f64]) -> f64 {
    let max = v.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    max + v.iter().map(|v| (v - max).exp()).sum::<f64>().ln()
}

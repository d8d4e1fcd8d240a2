//! The log-likelihood of a Gaussian mixture with a Wishart prior, as in ADBench and GradBench.
//!
//! A component's inverse covariance is `QᵀQ`, with `Q` lower triangular. Its part of `factors` is
//! the logarithm of the diagonal of `Q`, then the entries below the diagonal, column by column.
//! The prior's normalising constant is left out: no parameter enters it.

// Index loops are what this kernel measures.
#![allow(clippy::needless_range_loop)]

use crate::modes::{apart_and_seen, in_each_mode};
use crate::support::inputs::uniform;
use crate::timing::{Times, compare};
use pullback::prelude::*;
use std::hint::black_box;

const COMPONENTS: usize = 25;

type Gradient = (Vec<f64>, Vec<f64>, Vec<f64>);

pub fn with_loops(d: usize, points: usize) -> Times {
    measure(d, points, log_likelihood, log_likelihood::value_and_grad)
}

pub fn with_iterators(d: usize, points: usize) -> Times {
    use crate::gmm_iterators::log_likelihood;
    measure(d, points, log_likelihood, log_likelihood::value_and_grad)
}

pub fn in_each_mode(d: usize, points: usize) -> [[f64; 4]; 2] {
    let all = arguments(d, points);
    let along = all.each_ref().map(|it| uniform(5, it.len(), 1.0));
    let ([a, m, f, x], along) = (&all, (&*along[0], &*along[1], &*along[2]));
    [
        in_each_mode!(log_likelihood(a, m, f, x, d), along),
        in_each_mode!(seen::log_likelihood(a, m, f, x, d), along),
    ]
}

fn arguments(d: usize, points: usize) -> [Vec<f64>; 4] {
    // Small factors keep the components overlapping, so that no weight underflows to zero.
    let factors = uniform(3, COMPONENTS * d * (d + 1) / 2, 1.0 / (d as f64).sqrt());
    [
        uniform(1, COMPONENTS, 1.0),
        uniform(2, COMPONENTS * d, 0.5),
        factors,
        uniform(4, points * d, 1.0),
    ]
}

type Kernel<Output> = fn(&[f64], &[f64], &[f64], &[f64], usize) -> Output;

fn measure(
    d: usize,
    points: usize,
    function: Kernel<f64>,
    generated: Kernel<(f64, Gradient)>,
) -> Times {
    let [alphas, means, factors, x] = arguments(d, points);
    let inputs = || black_box((&alphas[..], &means[..], &factors[..], &x[..], d));
    compare(
        || {
            let (alphas, means, factors, x, d) = inputs();
            function(alphas, means, factors, x, d)
        },
        || {
            let (alphas, means, factors, x, d) = inputs();
            generated(alphas, means, factors, x, d)
        },
        || {
            let (alphas, means, factors, x, d) = inputs();
            by_hand(alphas, means, factors, x, d)
        },
        |(alphas, means, factors)| vec![alphas, means, factors],
    )
}

apart_and_seen! {
    use std::f64::consts::TAU;

    pub const WISHART_GAMMA: f64 = 1.0;
    pub const WISHART_M: f64 = 2.0;

    #[differentiable(order = 2, wrt(alphas, means, factors))]
    pub fn log_likelihood(
        alphas: &[f64],
        means: &[f64],
        factors: &[f64],
        x: &[f64],
        d: usize,
    ) -> f64 {
        let (k, n, width) = (alphas.len(), x.len() / d, d * (d + 1) / 2);
        let mut diagonals = vec![0.0; k * d];
        let mut log_dets = vec![0.0; k];
        for c in 0..k {
            for i in 0..d {
                let q = factors[c * width + i];
                log_dets[c] += q;
                diagonals[c * d + i] = q.exp();
            }
        }

        let mut centred = vec![0.0; d];
        let mut scaled = vec![0.0; d];
        let mut terms = vec![0.0; k];
        let mut total = 0.0;
        for p in 0..n {
            let point = &x[p * d..(p + 1) * d];
            for c in 0..k {
                let mean = &means[c * d..(c + 1) * d];
                for i in 0..d {
                    centred[i] = point[i] - mean[i];
                }
                let diagonal = &diagonals[c * d..(c + 1) * d];
                let lower = &factors[c * width + d..(c + 1) * width];
                triangular_product(diagonal, lower, &centred, &mut scaled);
                terms[c] = alphas[c] + log_dets[c] - 0.5 * squared_norm(&scaled);
            }
            total += log_sum_exp(&terms);
        }
        total -= n as f64 * (log_sum_exp(alphas) + 0.5 * d as f64 * TAU.ln());

        for c in 0..k {
            let frobenius = squared_norm(&diagonals[c * d..(c + 1) * d])
                + squared_norm(&factors[c * width + d..(c + 1) * width]);
            total += 0.5 * WISHART_GAMMA * WISHART_GAMMA * frobenius - WISHART_M * log_dets[c];
        }
        total
    }

    /// `out = Q x`.
    #[differentiable(order = 2)]
    fn triangular_product(diagonal: &[f64], lower: &[f64], x: &[f64], out: &mut [f64]) {
        let d = x.len();
        for i in 0..d {
            out[i] = diagonal[i] * x[i];
        }
        let mut start = 0;
        for i in 0..d {
            let len = d - i - 1;
            let column = &lower[start..start + len];
            let below = &mut out[i + 1..d];
            for j in 0..len {
                below[j] += column[j] * x[i];
            }
            start += len;
        }
    }

    #[differentiable(order = 2)]
    fn squared_norm(v: &[f64]) -> f64 {
        let mut sum = 0.0;
        for i in 0..v.len() {
            sum += v[i] * v[i];
        }
        sum
    }

    #[differentiable(order = 2)]
    fn log_sum_exp(v: &[f64]) -> f64 {
        let mut max = v[0];
        for i in 1..v.len() {
            max = max.max(v[i]);
        }
        let mut sum = 0.0;
        for i in 0..v.len() {
            sum += (v[i] - max).exp();
        }
        max + sum.ln()
    }
}

/// Reverses each point at once, while its intermediate values are in cache. The gradient of a mean
/// is linear in the adjoints of `Q (x - mean)`, so those are summed and meet `Qᵀ` only once.
fn by_hand(alphas: &[f64], means: &[f64], factors: &[f64], x: &[f64], d: usize) -> (f64, Gradient) {
    let (k, n, width) = (alphas.len(), x.len() / d, d * (d + 1) / 2);
    let lower = |c: usize| &factors[c * width + d..(c + 1) * width];
    let row = |c: usize| c * d..(c + 1) * d;
    let log_diagonals = || factors.chunks_exact(width).map(|factor| &factor[..d]);
    let diagonals: Vec<f64> = log_diagonals().flatten().map(|q| q.exp()).collect();
    let log_dets: Vec<f64> = log_diagonals().map(|q| q.iter().sum()).collect();

    let mut d_alphas = vec![0.0; k];
    let mut d_factors = vec![0.0; k * width];
    let mut d_scaled_sums = vec![0.0; k * d];
    let mut centred = vec![0.0; k * d];
    let mut scaled = vec![0.0; k * d];
    let mut weights = vec![0.0; k];
    let mut total = 0.0;
    for point in x.chunks_exact(d) {
        for c in 0..k {
            let (centred, scaled) = (&mut centred[row(c)], &mut scaled[row(c)]);
            for ((out, x), mean) in centred.iter_mut().zip(point).zip(&means[row(c)]) {
                *out = x - mean;
            }
            triangular_product(&diagonals[row(c)], lower(c), centred, scaled);
            weights[c] = alphas[c] + log_dets[c] - 0.5 * squared_norm(scaled);
        }
        total += softmax(&mut weights);
        for (c, d_factor) in d_factors.chunks_exact_mut(width).enumerate() {
            let (centred, d_scaled) = (&centred[row(c)], &mut scaled[row(c)]);
            let sums = &mut d_scaled_sums[row(c)];
            let (d_diagonal, d_lower) = d_factor.split_at_mut(d);
            d_alphas[c] += weights[c];
            for i in 0..d {
                d_scaled[i] *= -weights[c];
                sums[i] += d_scaled[i];
                d_diagonal[i] += d_scaled[i] * centred[i];
            }
            add_outer_product(d_scaled, centred, d_lower);
        }
    }
    weights.copy_from_slice(alphas);
    total -= n as f64 * (softmax(&mut weights) + 0.5 * d as f64 * TAU.ln());

    let gamma2 = WISHART_GAMMA * WISHART_GAMMA;
    let mut d_means = vec![0.0; k * d];
    for (c, d_factor) in d_factors.chunks_exact_mut(width).enumerate() {
        let (diagonal, sums) = (&diagonals[row(c)], &d_scaled_sums[row(c)]);
        let frobenius = squared_norm(diagonal) + squared_norm(lower(c));
        total += 0.5 * gamma2 * frobenius - WISHART_M * log_dets[c];
        let d_log_det = d_alphas[c] - WISHART_M;
        d_alphas[c] -= n as f64 * weights[c];
        let (d_diagonal, d_lower) = d_factor.split_at_mut(d);
        let mut columns = lower(c).iter();
        for i in 0..d {
            d_diagonal[i] = (d_diagonal[i] + gamma2 * diagonal[i]) * diagonal[i] + d_log_det;
            let below = sums[i + 1..].iter().zip(&mut columns);
            d_means[c * d + i] = -diagonal[i] * sums[i] - below.map(|(s, l)| s * l).sum::<f64>();
        }
        for (d_l, l) in d_lower.iter_mut().zip(lower(c)) {
            *d_l += gamma2 * l;
        }
    }
    (total, (d_alphas, d_means, d_factors))
}

/// Adds the part of `a bᵀ` below the diagonal to the packed columns `lower`.
fn add_outer_product(a: &[f64], b: &[f64], mut lower: &mut [f64]) {
    for (i, b) in b.iter().enumerate() {
        let below = &a[i + 1..];
        let (column, rest) = lower.split_at_mut(below.len());
        for (out, a) in column.iter_mut().zip(below) {
            *out += a * b;
        }
        lower = rest;
    }
}

/// Returns the log-sum-exp of `v`, and replaces `v` by its gradient.
fn softmax(v: &mut [f64]) -> f64 {
    let max = v.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut sum = 0.0;
    for v in v.iter_mut() {
        *v = (*v - max).exp();
        sum += *v;
    }
    let scale = sum.recip();
    v.iter_mut().for_each(|v| *v *= scale);
    max + sum.ln()
}

//! The log posterior of a Gaussian mixture, with a Wishart prior on its precision matrices.

use crate::Result;
use crate::timing::{Timed, time};
use model::{Mixture, MixtureTangent, log_posterior};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    #[serde(flatten)]
    mixture: Mixture,
    x: Vec<Vec<f64>>,
    m: usize,
    gamma: f64,
}

/// One attribute sees the helpers too, so that the loop over the points runs in lanes.
#[differentiable]
mod model {
    use pullback::prelude::*;
    use serde::{Deserialize, Serialize};
    use std::f64::consts::{PI, SQRT_2, TAU};

    /// Component `k` has the precision `QᵀQ`, where `Q` has `exp(q[k])` on its diagonal and `l[k]`
    /// below it, column by column.
    #[derive(Deserialize, Serialize, Differentiable)]
    pub struct Mixture {
        pub alpha: Vec<f64>,
        pub mu: Vec<Vec<f64>>,
        pub q: Vec<Vec<f64>>,
        pub l: Vec<Vec<f64>>,
    }

    fn log_sum_exp(x: &[f64]) -> f64 {
        let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        largest + x.iter().map(|e| (e - largest).exp()).sum::<f64>().ln()
    }

    fn squared_norm(v: &[f64]) -> f64 {
        v.iter().map(|e| e * e).sum()
    }

    /// Writes `Q (x - mean)` to `out`.
    fn whiten(diagonal: &[f64], lower: &[f64], x: &[f64], mean: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        let mut start = 0;
        for j in 0..x.len() {
            let centred = x[j] - mean[j];
            out[j] += diagonal[j] * centred;
            for (out, entry) in out[j + 1..].iter_mut().zip(&lower[start..]) {
                *out += entry * centred;
            }
            start += x.len() - j - 1;
        }
    }

    /// The logarithm of the constant factor in the Wishart density.
    #[differentiable(skip)]
    fn log_wishart_constant(d: usize, m: usize, gamma: f64) -> f64 {
        let freedom = (d + m + 1) as f64;
        let log_multigamma = (d * (d - 1)) as f64 / 4.0 * PI.ln()
            + (0..d).map(|j| libm::lgamma((freedom - j as f64) / 2.0)).sum::<f64>();
        freedom * d as f64 * (gamma / SQRT_2).ln() - log_multigamma
    }

    #[differentiable(wrt(mixture))]
    pub fn log_posterior(mixture: &Mixture, points: &[Vec<f64>], m: usize, gamma: f64) -> f64 {
        let Mixture { alpha, mu, q, l } = mixture;
        let (components, d) = (alpha.len(), mu[0].len());
        let diagonals: Vec<Vec<f64>> =
            q.iter().map(|q| q.iter().map(|e| e.exp()).collect()).collect();
        let log_dets: Vec<f64> = q.iter().map(|q| q.iter().sum()).collect();

        let mut total = -(points.len() as f64) * (d as f64 / 2.0 * TAU.ln() + log_sum_exp(alpha));
        let (mut whitened, mut beta) = (vec![0.0; d], vec![0.0; components]);
        for x in points {
            for k in 0..components {
                whiten(&diagonals[k], &l[k], x, &mu[k], &mut whitened);
                beta[k] = alpha[k] + log_dets[k] - 0.5 * squared_norm(&whitened);
            }
            total += log_sum_exp(&beta);
        }

        for k in 0..components {
            let frobenius = squared_norm(&diagonals[k]) + squared_norm(&l[k]);
            total += m as f64 * log_dets[k] - 0.5 * gamma * gamma * frobenius;
        }
        total + components as f64 * log_wishart_constant(d, m, gamma)
    }
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "objective" => {
            time(input, |Input { mixture, x, m, gamma }| log_posterior(mixture, x, *m, *gamma))
        }
        "jacobian" => time(input, |Input { mixture, x, m, gamma }| {
            let MixtureTangent { alpha, mu, q, l } = log_posterior::grad(mixture, x, *m, *gamma);
            Mixture { alpha, mu, q, l }
        }),
        _ => super::unknown(function),
    }
}

//! Nonlinear diffusion on a grid, whose rows are updated in parallel.

use pullback::prelude::*;
use rayon::prelude::*;

pub const SIDE: usize = 512;
const STEPS: usize = 20;

/// The flow between two neighbours levels off as they differ more.
#[differentiable]
fn update(u: &[f64], rate: f64, i: usize, row: &mut [f64]) {
    let (above, below) = ((i + SIDE - 1) % SIDE, (i + 1) % SIDE);
    for j in 1..SIDE - 1 {
        let here = u[i * SIDE + j];
        let around =
            u[above * SIDE + j] + u[below * SIDE + j] + u[i * SIDE + j - 1] + u[i * SIDE + j + 1];
        row[j] = here + rate * (around - 4.0 * here).tanh();
    }
}

#[differentiable]
pub fn diffused(start: &[f64], rate: f64, is_parallel: bool) -> f64 {
    let (mut u, mut next) = (start.to_vec(), start.to_vec());
    for _ in 0..STEPS {
        if is_parallel {
            next.par_chunks_mut(SIDE).enumerate().for_each(|(i, row)| update(&u, rate, i, row));
        } else {
            next.chunks_mut(SIDE).enumerate().for_each(|(i, row)| update(&u, rate, i, row));
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().map(|v| v * v).sum()
}

//! Gauss-Seidel sweeps for Poisson's equation on a grid, in place.
//!
//! Each call of the helper borrows the whole grid and writes one cell. A gradient that copied what
//! a call may overwrite would be quadratic here, which the larger size would show.

use crate::support::inputs::uniform;
use crate::timing::{Times, compare};
use pullback::prelude::*;
use std::hint::black_box;

const UNKNOWNS_PER_ROW: usize = 100;
const SWEEPS: usize = 10;

pub fn measure(unknowns: usize) -> Times {
    // A border of fixed cells surrounds the unknowns.
    let (rows, width) = (unknowns / UNKNOWNS_PER_ROW + 2, UNKNOWNS_PER_ROW + 2);
    let start = uniform(1, rows * width, 1.0);
    let source = uniform(2, rows * width, 1.0);
    let inputs = || black_box((&start[..], &source[..], width));
    compare(
        || {
            let (start, source, width) = inputs();
            energy(start, source, width)
        },
        || {
            let (start, source, width) = inputs();
            energy::value_and_grad(start, source, width)
        },
        || {
            let (start, source, width) = inputs();
            by_hand(start, source, width)
        },
        |(start, source)| vec![start, source],
    )
}

/// The sum of squares of the grid after the sweeps.
#[differentiable]
fn energy(start: &[f64], source: &[f64], width: usize) -> f64 {
    let mut u = start.to_vec();
    for _ in 0..SWEEPS {
        sweep(&mut u, source, width);
    }
    let mut total = 0.0;
    for v in &u {
        total += v * v;
    }
    total
}

#[differentiable]
fn sweep(u: &mut [f64], source: &[f64], width: usize) {
    for row in 1..u.len() / width - 1 {
        for column in 1..width - 1 {
            relax(u, source, row * width + column, width);
        }
    }
}

#[differentiable]
fn relax(u: &mut [f64], source: &[f64], i: usize, width: usize) {
    // The cell just written comes last, so that the other additions need not wait for it.
    u[i] = 0.25 * (source[i] + u[i - width] + u[i + width] + u[i + 1] + u[i - 1]);
}

/// A sweep is linear, so its adjoint needs no saved value, and reuses the grid's memory.
fn by_hand(start: &[f64], source: &[f64], width: usize) -> (f64, (Vec<f64>, Vec<f64>)) {
    let mut u = start.to_vec();
    for _ in 0..SWEEPS {
        sweep(&mut u, source, width);
    }
    let mut total = 0.0;
    for v in &mut u {
        total += *v * *v;
        *v *= 2.0;
    }

    let mut d_u = u;
    let mut d_source = vec![0.0; source.len()];
    for _ in 0..SWEEPS {
        for row in (1..d_u.len() / width - 1).rev() {
            let (above, rest) = d_u[(row - 1) * width..].split_at_mut(width);
            let (here, rest) = rest.split_at_mut(width);
            let below = &mut rest[..width];
            let d_source = &mut d_source[row * width..][..width];
            // What a cell passes to its left neighbour stays in a register.
            let mut share = 0.0;
            for i in (1..width - 1).rev() {
                share = 0.25 * (here[i] + share);
                here[i] = 0.0;
                here[i + 1] += share;
                above[i] += share;
                below[i] += share;
                d_source[i] += share;
            }
            here[0] += share;
        }
    }
    (total, (d_u, d_source))
}

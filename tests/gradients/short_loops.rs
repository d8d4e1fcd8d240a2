//! Loops between small literals, whose records are arrays.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn rotated(matrix: &[[f64; 3]; 3], vector: [f64; 3]) -> [f64; 3] {
    let mut result = [0.0; 3];
    for i in 0..3 {
        for j in 0..=2 {
            result[i] += matrix[i][j] * vector[j];
        }
    }
    result
}

#[differentiable(order = 2)]
fn nests(x: &[f64]) -> f64 {
    let matrix = [[x[0], x[1], x[2]], [x[3], x[4], x[0]], [x[1], 2.0, x[2]]];
    let mut total = 0.0;
    for window in x.windows(3) {
        let mut vector = [window[0], window[1], window[2]];
        for _ in 0..2 {
            vector = rotated(&matrix, vector);
        }
        for i in 1..3 {
            for j in 0..3 {
                for k in 0..3 {
                    total += (vector[i] * matrix[j][k]).sin() * x[i + k];
                }
            }
        }
    }
    total
}

#[differentiable(order = 2)]
#[allow(clippy::reversed_empty_ranges)]
fn fewer_turns_than_they_seem(x: &[f64]) -> f64 {
    let mut product = x[0];
    for at in 0..4 {
        if at == 1 {
            continue;
        }
        product *= x[at].cos();
    }
    'outer: for i in 0..3 {
        for j in 0..3 {
            if j > i {
                continue 'outer;
            }
            product *= 1.0 + x[i] * x[j];
        }
    }
    for at in 2..2 {
        product *= x[at];
    }
    for at in 4..1 {
        product *= x[at];
    }
    for at in 0..5 {
        if at == 2 {
            return product * x[at];
        }
        product *= x[at] + product;
    }
    product
}

match_differences!(in_each_mode: nests, fewer_turns_than_they_seem);

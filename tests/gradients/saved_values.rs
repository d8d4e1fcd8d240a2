//! Programs in which the cheap ways to have a value again must not be taken, or not as usual.

use crate::support::match_differences;
use pullback::prelude::*;
use std::collections::{HashMap, LinkedList};
use std::ops::Index;

/// Its items come in another order than its indices.
struct Backwards(Vec<f64>);

impl Backwards {
    fn iter(&self) -> impl Iterator<Item = &f64> {
        self.0.iter().rev()
    }
}

impl Index<usize> for Backwards {
    type Output = f64;
    fn index(&self, at: usize) -> &f64 {
        &self.0[at]
    }
}

#[differentiable(order = 2)]
fn reads_what_is_not_a_slice(x: &[f64]) -> f64 {
    let (knots, weights) = (LinkedList::from([2.0, 5.0]), Backwards(vec![1.0, 2.0, 3.0]));
    let rates = HashMap::from([("a", 0.5), ("b", -1.5)]);
    let last = Some(x[1]);
    let mut total = 0.0;
    for knot in knots.iter() {
        total += knot * x[0];
    }
    for (weight, v) in weights.iter().zip(x) {
        total += weight * v * weights[0];
    }
    for name in ["a", "b"] {
        total += rates[name] * x[4];
    }
    for v in last.iter() {
        total += v * v;
    }
    total
}

#[differentiable(order = 2)]
fn rows_are_not_ranges(x: &[f64]) -> f64 {
    let data = vec![vec![1.0, 2.0], vec![-3.0, 0.5]];
    let grid = [[x[0], x[1]], [x[2], x[3]]];
    let mut total = 0.0;
    for (row, varied) in data.iter().zip(&grid) {
        for ((a, b), c) in row.iter().zip(varied).zip(x) {
            total += a * b * c;
        }
    }
    total
}

#[differentiable(order = 2)]
fn a_slice_outlives_the_name_of_its_whole(x: &[f64]) -> f64 {
    let whole = x.to_vec();
    let part = &whole[1..4];
    let whole = x[5];
    let mut total = 0.0;
    for i in 0..2 {
        for j in 0..3 {
            total += part[j] * x[i] * whole;
        }
    }
    total
}

#[differentiable(order = 2)]
fn an_index_that_is_partly_recomputed(x: &[f64]) -> f64 {
    let k = usize::from(x[0] > 0.0);
    x[k + x.len() / 2] * x[k]
}

#[differentiable(order = 2)]
fn read_on_the_way_out_of_a_borrow(x: &[f64]) -> f64 {
    let mut a = x[1];
    let r = &mut a;
    loop {
        *r += 1.0;
        if *r > 3.0 {
            return a * x[0];
        }
    }
}

#[differentiable(order = 2)]
fn changes_between_two_uses(x: &[f64]) -> f64 {
    let mut a = x[0];
    let first = a * x[1];
    let second = a * {
        a += x[2];
        a * x[3]
    };
    first * second + a * x[4]
}

fn bump(row: &mut [f64]) {
    row[0] += 1.0;
}

#[differentiable(order = 2)]
fn changes_through_a_stored_borrow(x: &[f64]) -> f64 {
    let mut weights = [1.0, 2.0, 3.0, 4.0];
    let mut rows: Vec<&mut [f64]> = weights.chunks_mut(2).collect();
    let mut total = 0.0;
    for i in 0..4 {
        total += x[i] * rows[0][0];
        bump(rows[0]);
    }
    total
}

#[differentiable(order = 2)]
fn changes_through_a_raw_pointer(x: &[f64]) -> f64 {
    let mut weight = 1.0;
    let pointer = &raw mut weight;
    let mut total = 0.0;
    for v in x {
        total += v * weight;
        unsafe { *pointer += 1.0 };
    }
    total
}

match_differences!(in_each_mode:
    changes_through_a_raw_pointer,
    changes_through_a_stored_borrow,
    reads_what_is_not_a_slice,
    rows_are_not_ranges,
    a_slice_outlives_the_name_of_its_whole,
    an_index_that_is_partly_recomputed,
    read_on_the_way_out_of_a_borrow,
    changes_between_two_uses,
);

const SIDE: usize = 4;

#[differentiable]
fn clamped_stencil(x: &[f64]) -> f64 {
    let (weights, grid) = x.split_at(9);
    let mut total = 0.0;
    for row in 0..grid.len() / SIDE {
        for column in 0..SIDE {
            let mut sum = 0.0;
            for down in 0..3 {
                for across in 0..3 {
                    let y = (row + down).saturating_sub(1).min(grid.len() / SIDE - 1);
                    sum += weights[3 * down + across] * grid[y * SIDE + (column + across) % SIDE];
                }
            }
            total += (sum - grid[row / 2]) * (sum - grid[row / 2]);
        }
    }
    total
}

#[test]
fn clamped_and_wrapped_indices_are_computed_again() {
    let x = Vec::from_iter((0..9 + 3 * SIDE).map(|at| (at as f64).sin()));
    clamped_stencil::check(&x).assert_passed();
}

/// Each read gives the next element.
struct Stream(Vec<f64>, std::cell::Cell<usize>);

impl Index<usize> for Stream {
    type Output = f64;
    fn index(&self, _: usize) -> &f64 {
        &self.0[self.1.replace(self.1.get() + 1)]
    }
}

#[differentiable]
fn no_square(x: f64) -> f64 {
    let stream = Stream(vec![2.0, 5.0], 0.into());
    (x - stream[0]) * (x - stream[0])
}

#[test]
fn factors_that_look_alike_may_differ() {
    assert_eq!(no_square::value_and_grad(1.0), (4.0, -5.0));
}

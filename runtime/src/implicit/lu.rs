//! Gaussian elimination with partial pivoting.

use super::vectors::{add_scaled, dot};
use alloc::vec::Vec;

pub struct Lu {
    /// The upper factor, and below its diagonal the lower one, whose own diagonal is 1.
    rows: Vec<Vec<f64>>,
    /// The row that each was exchanged with, in turn.
    pivots: Vec<usize>,
}

impl Lu {
    /// `None` if a pivot is zero, or is not finite.
    pub fn of(mut rows: Vec<Vec<f64>>) -> Option<Lu> {
        let mut pivots = Vec::with_capacity(rows.len());
        for at in 0..rows.len() {
            let size = |row: &usize| rows[*row][at].abs();
            let pivot = (at..rows.len()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
            pivots.push(pivot);
            rows.swap(at, pivot);
            let (first, others) = rows[at..].split_first_mut()?;
            if first[at] == 0.0 || !first[at].is_finite() {
                return None;
            }
            for row in others.iter_mut().filter(|row| row[at] != 0.0) {
                let factor = row[at] / first[at];
                row[at] = factor;
                add_scaled(&mut row[at + 1..], -factor, &first[at + 1..]);
            }
        }
        Some(Lu { rows, pivots })
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut x = right.to_vec();
        self.pivots.iter().enumerate().for_each(|(at, &pivot)| x.swap(at, pivot));
        for (at, row) in self.rows.iter().enumerate() {
            x[at] -= dot(&row[..at], &x);
        }
        for (at, row) in self.rows.iter().enumerate().rev() {
            x[at] = (x[at] - dot(&row[at + 1..], &x[at + 1..])) / row[at];
        }
        x
    }

    pub fn solve_transposed(&self, right: &[f64]) -> Vec<f64> {
        let mut x = right.to_vec();
        for (at, row) in self.rows.iter().enumerate() {
            x[at] /= row[at];
            let known = x[at];
            add_scaled(&mut x[at + 1..], -known, &row[at + 1..]);
        }
        for (at, row) in self.rows.iter().enumerate().rev() {
            let known = x[at];
            add_scaled(&mut x[..at], -known, row);
        }
        self.pivots.iter().enumerate().rev().for_each(|(at, &pivot)| x.swap(at, pivot));
        x
    }
}

//! Gaussian elimination with partial pivoting, in row-major order.

use super::buffer::Buffer;
use super::triangular::{Half, Solver, Triangle, eliminate};
use crate::data::Real;
use crate::kernels::matrix::{Matrix, Order};
use alloc::vec::Vec;

/// `P A = L U`
pub struct Lu<F: 'static> {
    /// `U`, and below it `L` without its diagonal of ones.
    both: Buffer<F>,
    /// The row that each in turn was swapped with.
    swaps: Vec<usize>,
}

fn swap_rows<F>(x: &mut [F], width: usize, a: usize, b: usize) {
    (0..width).for_each(|column| x.swap(a * width + column, b * width + column));
}

impl<F: Real> Lu<F> {
    /// A pivot of zero is left in place.
    pub fn of(mut a: Buffer<F>, side: usize) -> Self {
        let mut swaps = Vec::with_capacity(side);
        for k in 0..side {
            let size = |row: usize| a[row * side + k].abs();
            swaps.push(
                (k..side).fold(k, |best, row| if size(row) > size(best) { row } else { best }),
            );
            swap_rows(&mut a, side, k, swaps[k]);
            let (first, others) = a[k * side..].split_at_mut(side);
            let is_finite = first[k..].iter().all(|entry| entry.is_finite());
            for row in others.chunks_exact_mut(side).filter(|_| !first[k].is_zero()) {
                row[k] = row[k] / first[k];
                // The Jacobian of an equation is mostly zeros.
                if let [by, rest @ ..] = &mut row[k..]
                    && !(by.is_zero() && is_finite)
                {
                    eliminate::<F, true>(rest, *by, &first[k + 1..]);
                }
            }
        }
        Lu { both: a, swaps }
    }

    /// `None` if a pivot is zero, or is not finite.
    pub fn of_rows(side: usize, row: impl Fn(usize) -> Vec<F>) -> Option<Self> {
        let mut matrix = Vec::with_capacity(side * side);
        (0..side).for_each(|at| matrix.extend(row(at)));
        let factors = Lu::of(matrix.into(), side);
        let is_regular = factors.pivots().all(|pivot| pivot.is_finite() && !pivot.is_zero());
        is_regular.then_some(factors)
    }

    /// As [`Solver::divide`], for a vector.
    pub fn divided(&self, is_transposed: bool, right: &[F]) -> Vec<F> {
        let mut solution = right.to_vec();
        self.divide(is_transposed, &mut solution);
        solution
    }

    pub fn pivots(&self) -> impl Iterator<Item = F> {
        self.both.iter().step_by(self.swaps.len() + 1).copied()
    }

    /// For a value, which the zero rule does not apply to.
    pub fn solve_plainly(&self, x: &mut [F]) {
        self.solve::<true>(false, x);
    }

    fn solve<const PLAINLY: bool>(&self, is_transposed: bool, x: &mut [F]) {
        let (side, width) = (self.swaps.len(), x.len() / self.swaps.len().max(1));
        let both = Matrix::of(&self.both, [side; 2], Order::RowMajor);
        let (swaps, mut halves) = (self.swaps.iter().enumerate(), [Half::UnitLower, Half::Upper]);
        match is_transposed {
            true => halves.reverse(),
            false => swaps.clone().for_each(|(k, &with)| swap_rows(x, width, k, with)),
        }
        for half in halves {
            Triangle::of(both, half, is_transposed).substitute::<PLAINLY>(x, Order::RowMajor);
        }
        if is_transposed {
            swaps.rev().for_each(|(k, &with)| swap_rows(x, width, k, with));
        }
    }
}

impl<F: Real> Solver<F> for Lu<F> {
    fn divide(&self, is_transposed: bool, x: &mut [F]) {
        self.solve::<false>(is_transposed, x);
    }
}

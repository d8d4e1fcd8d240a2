//! Arithmetic on lists of entries.

use super::dense::Size;
use crate::data::Real;
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn};

/// Summed in lanes, so that one addition need not wait for the last.
#[inline(always)]
pub fn dot<F: Real>(x: &[F], y: &[F]) -> F {
    let ((x_groups, x_rest), (y_groups, y_rest)) =
        (x.as_chunks::<8>(), y[..x.len()].as_chunks::<8>());
    let mut lanes = [F::lazy_zero(); 8];
    for (x, y) in x_groups.iter().zip(y_groups) {
        (0..8).for_each(|at| lanes[at] += x[at] * y[at]);
    }
    let rest = x_rest.iter().zip(y_rest).fold(F::lazy_zero(), |sum, (&x, &y)| sum + x * y);
    lanes.into_iter().fold(rest, |sum, lane| sum + lane)
}

#[inline(always)]
pub fn add_scaled<F: Real>(sum: &mut [F], factor: F, x: &[F]) {
    sum.iter_mut().zip(x).for_each(|(sum, &x)| *sum += factor * x);
}

/// The entries of a matrix, its size, and whether to take its transpose.
#[derive(Clone, Copy)]
pub struct Factor<'a, F>(pub &'a [F], pub Size, pub bool);

impl<'a, F: Real> Factor<'a, F> {
    /// Of the matrix as it is stored.
    #[inline(always)]
    fn column(self, at: usize) -> &'a [F] {
        &self.0[at * self.1[0]..][..self.1[0]]
    }

    #[inline(always)]
    fn entry(self, i: usize, j: usize) -> F {
        let Factor(entries, [rows, _], is_transposed) = self;
        entries[if is_transposed { j + i * rows } else { i + j * rows }]
    }

    fn view(self) -> DMatrixView<'a, F, Dyn, Dyn> {
        let Factor(entries, [rows, columns], is_transposed) = self;
        match is_transposed {
            true => DMatrixView::from_slice_with_strides(entries, columns, rows, rows, 1),
            false => DMatrixView::from_slice_with_strides(entries, rows, columns, 1, rows),
        }
    }
}

/// From this side on, nalgebra multiplies dynamic sizes by blocks.
const LEAST_BLOCKED: usize = 6;

/// At most one of the factors is transposed.
#[inline(always)]
pub fn add_product<F: Real>(
    sum: &mut [F],
    [rows, columns]: Size,
    [left, right]: [Factor<F>; 2],
    is_dynamic: bool,
) {
    let inner = right.1[usize::from(right.2)];
    if !is_dynamic {
        // The optimiser unrolls these loops, where it would vectorise those below.
        for j in 0..columns {
            for k in 0..inner {
                for i in 0..rows {
                    sum[i + j * rows] += left.entry(i, k) * right.entry(k, j);
                }
            }
        }
        return;
    }
    if rows.min(columns).min(inner) >= LEAST_BLOCKED {
        let mut sum = DMatrixViewMut::from_slice(sum, rows, columns);
        return sum.gemm(F::one(), &left.view(), &right.view(), F::one());
    }
    for j in 0..columns {
        let sum = &mut sum[j * rows..][..rows];
        if left.2 {
            (0..rows).for_each(|i| sum[i] += dot(left.column(i), right.column(j)));
            continue;
        }
        for k in 0..inner {
            add_scaled(sum, right.entry(k, j), left.column(k));
        }
    }
}

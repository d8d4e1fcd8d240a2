//! Arithmetic on lists of entries, by the zero rule.

use super::dense::Size;
use crate::adjoint::cascade::add_pairwise;
use crate::data::Real;
use crate::pool;
use crate::rules::zeros::{add_scaled, dot, over};
use core::hint::cold_path;
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn};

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

/// So many entries are copied on the stack.
const MOST_ON_STACK: usize = 16;

/// At most one of the factors is transposed.
#[inline(always)]
pub fn add_product<F: Real>(sum: &mut [F], size: Size, factors: [Factor<F>; 2], is_dynamic: bool) {
    let ([rows, columns], [left, right]) = (size, factors);
    let inner = right.1[usize::from(right.2)];
    if is_dynamic && rows.min(columns).min(inner) >= LEAST_BLOCKED {
        let mut product = pool::with_capacity(sum.len());
        product.resize(sum.len(), F::zero());
        let mut view = DMatrixViewMut::from_slice(&mut product, rows, columns);
        view.gemm(F::one(), &left.view(), &right.view(), F::zero());
        let is_added = add_unless_nan(sum, &product);
        pool::recycle_list(product);
        if is_added {
            return;
        }
    } else if !is_dynamic && sum.len() <= MOST_ON_STACK {
        let mut product = [F::lazy_zero(); MOST_ON_STACK];
        // The optimiser unrolls these loops, where it would vectorise those of `add_by_lines`.
        for j in 0..columns {
            for k in 0..inner {
                for i in 0..rows {
                    product[i + j * rows] += left.entry(i, k) * right.entry(k, j);
                }
            }
        }
        if add_unless_nan(sum, &product[..rows * columns]) {
            return;
        }
        cold_path();
    }
    add_by_lines(sum, size, factors);
}

#[inline(always)]
fn add_unless_nan<F: Real>(sum: &mut [F], terms: &[F]) -> bool {
    let has_nan = terms.iter().fold(false, |any, term| any | term.is_nan());
    if !has_nan {
        sum.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
    }
    !has_nan
}

#[inline]
fn add_by_lines<F: Real>(sum: &mut [F], [rows, columns]: Size, [left, right]: [Factor<F>; 2]) {
    for j in 0..columns {
        let sum = &mut sum[j * rows..][..rows];
        if left.2 {
            (0..rows).for_each(|i| sum[i] += dot(left.column(i), right.column(j)));
            continue;
        }
        add_pairwise(sum, right.1[usize::from(right.2)], rows, |k, sum| {
            add_scaled(sum, right.entry(k, j), left.column(k));
        });
    }
}

/// The part of a square matrix that is solved with.
#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Lower,
    /// With ones in place of the diagonal.
    UnitLower,
    Upper,
}

/// Multiplies `columns` by the inverse of that half of a matrix, or of its transpose.
#[inline]
pub fn substitute<F: Real>(matrix: Factor<F>, half: Half, columns: &mut [F]) {
    let (Factor(_, [side, _], is_transposed), is_upper) = (matrix, half == Half::Upper);
    for x in columns.chunks_exact_mut(side.max(1)) {
        for turn in 0..side {
            let k = if is_upper == is_transposed { turn } else { side - 1 - turn };
            let (column, rest) = (matrix.column(k), if is_upper { 0..k } else { k + 1..side });
            if is_transposed {
                x[k] = x[k] - dot(&column[rest.clone()], &x[rest.clone()]);
            }
            if half != Half::UnitLower {
                x[k] = over(x[k], column[k]);
            }
            if !is_transposed {
                let known = x[k];
                add_scaled(&mut x[rest.clone()], -known, &column[rest]);
            }
        }
    }
}

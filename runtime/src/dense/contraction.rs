//! The matrix product of derivatives, which keeps the zero rule.
//!
//! It is the plain product unless something is not finite. Whichever is smaller is searched for
//! that: the factors beforehand, or the result afterwards.

use super::buffer::Buffer;
use super::element::Element;
use crate::kernels::matrix::{Cells, Matrix, Order, count};
use crate::kernels::vectorised;
use core::cell::Cell;
use core::hint::cold_path;

/// A longer sum is split in halves, so that it keeps its digits.
const MOST_TERMS: usize = 1 << 14;

/// A product of static sizes is unrolled if it has at most this many entries.
const MOST_UNROLLED: usize = 36;

/// One with longer sums takes room from the pool, so that they keep their digits.
const MOST_STATIC_TERMS: usize = 256;

/// Where a derivative goes.
#[derive(Clone, Copy)]
pub struct Sum<'a, A> {
    pub cells: Cells<'a, A>,
    /// If not, what they hold is overwritten, which spares filling them with zeros.
    pub adds: bool,
}

impl<'a, A: Element> Sum<'a, A> {
    #[inline(always)]
    pub fn adding(cells: Cells<'a, A>) -> Self {
        Sum { cells, adds: true }
    }

    /// The same cells, to add one term after another to.
    #[inline(always)]
    pub fn cleared(self) -> Cells<'a, A> {
        if !self.adds {
            self.cells.for_positions(|i, j| self.cells.at(i, j).set(A::lazy_zero()));
        }
        self.cells
    }

    #[inline(always)]
    pub fn take(self, entry: &Cell<A>, term: A) {
        entry.set(if self.adds { entry.get() + term } else { term });
    }

    #[inline(always)]
    fn take_all(self, terms: Matrix<A>) {
        for order in [Order::RowMajor, Order::ColumnMajor] {
            if let Some((entries, terms)) = self.cells.list(order).zip(terms.list(order)) {
                return entries.iter().zip(terms).for_each(|(entry, &term)| self.take(entry, term));
            }
        }
        self.cells.for_positions(|i, j| self.take(self.cells.at(i, j), *terms.at(i, j)));
    }
}

/// Gives `a b` to `sum`. Where the optimiser knows the sizes, it keeps a small one in registers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn contract<A: Element>(a: Matrix<A>, b: Matrix<A>, sum: Sum<A>, is_static: bool) {
    let size @ [rows, columns] = sum.cells.size();
    if is_static && count(size) <= MOST_UNROLLED && a.columns() <= MOST_UNROLLED {
        let mut product = [A::lazy_zero(); MOST_UNROLLED];
        for j in 0..columns {
            for k in 0..a.columns() {
                for i in 0..rows {
                    product[i + j * rows] = product[i + j * rows] + *a.at(i, k) * *b.at(k, j);
                }
            }
        }
        if are_finite(&product[..count(size)]) {
            for j in 0..columns {
                for i in 0..rows {
                    sum.take(sum.cells.at(i, j), product[i + j * rows]);
                }
            }
            return;
        }
        cold_path();
    }
    if count(a.size()) == 1 {
        add_multiple(*a.at(0, 0), b, sum);
    } else if count(b.size()) == 1 {
        add_multiple(*b.at(0, 0), a, sum);
    } else if is_static && a.columns() <= MOST_STATIC_TERMS {
        by_lines(a, b, sum);
    } else {
        by_blocks(a, b, sum);
    }
}

/// It needs no room of its own.
#[inline]
fn by_lines<A: Element>(a: Matrix<A>, b: Matrix<A>, sum: Sum<A>) {
    let (cells, terms) = (sum.cleared(), a.columns());
    if let Some((rows, columns)) = a.list(Order::RowMajor).zip(b.list(Order::ColumnMajor)) {
        return cells.for_positions(|i, j| {
            let term = A::dot(&rows[i * terms..][..terms], &columns[j * terms..][..terms]);
            cells.at(i, j).update(|sum| sum + term);
        });
    }
    b.for_positions(|k, j| {
        add_multiple(
            *b.at(k, j),
            a.slice_columns(k..k + 1),
            Sum::adding(cells.slice_columns(j..j + 1)),
        );
    });
}

/// For a row or a column, which may be too short to repay a kernel.
#[inline(always)]
fn add_multiple<A: Element>(factor: A, terms: Matrix<A>, sum: Sum<A>) {
    // The zero rule needs no test of the other factor then.
    let is_ordinary = A::IS_REAL && factor.is_finite_scalar() && !factor.is_zero();
    match sum.cells.list(Order::RowMajor).zip(terms.list(Order::RowMajor)) {
        Some((entries, terms)) if is_ordinary => {
            entries.iter().zip(terms).for_each(|(entry, &term)| sum.take(entry, factor * term));
        }
        _ => {
            terms.for_positions(|i, j| sum.take(sum.cells.at(i, j), factor.times(*terms.at(i, j))))
        }
    }
}

fn by_blocks<A: Element>(a: Matrix<A>, b: Matrix<A>, sum: Sum<A>) {
    let (size, terms) = (sum.cells.size(), a.columns());
    if size == [1, 1]
        && let Some((a, b)) = a.list(Order::RowMajor).zip(b.list(Order::RowMajor))
    {
        return sum.take(sum.cells.at(0, 0), A::dot(a, b));
    }
    let factors = count(a.size()) + count(b.size());
    if terms <= MOST_TERMS && factors <= count(size) * (1 + usize::from(sum.adds)) {
        return match is_finite(a) && is_finite(b) {
            true => A::multiply(a, b, sum.cells, sum.adds),
            false => by_parts(a, b, sum),
        };
    }
    let order = if sum.cells.has_contiguous_rows() { Order::RowMajor } else { Order::ColumnMajor };
    if terms > MOST_TERMS {
        let (first, second) = (0..terms / 2, terms / 2..terms);
        let mut rest = Buffer::scratch(count(size));
        let cells = Cells::writing(&mut rest, size, order);
        by_blocks(a.slice_columns(first.clone()), b.slice_rows(first), sum);
        by_blocks(
            a.slice_columns(second.clone()),
            b.slice_rows(second),
            Sum { cells, adds: false },
        );
        return Sum::adding(sum.cells).take_all(Matrix::of(&rest, size, order));
    }
    if !sum.adds
        && let Some(entries) = sum.cells.list(order)
    {
        A::multiply(a, b, sum.cells, false);
        let both = |all: bool, entry: &Cell<A>| all & entry.get().is_finite_scalar();
        if vectorised(
            #[inline(always)]
            || entries.iter().fold(true, both),
        ) {
            return;
        }
    } else {
        let mut product = Buffer::scratch(count(size));
        A::multiply(a, b, Cells::writing(&mut product, size, order), false);
        let product = Matrix::of(&product, size, order);
        if is_finite(product) {
            return sum.take_all(product);
        }
    }
    by_parts(a, b, sum);
}

#[inline(always)]
fn are_finite<A: Element>(entries: &[A]) -> bool {
    let mut all = true;
    for entry in entries {
        all &= entry.is_finite_scalar();
    }
    all
}

fn is_finite<A: Element>(matrix: Matrix<A>) -> bool {
    match matrix.list(Order::RowMajor).or(matrix.list(Order::ColumnMajor)) {
        Some(entries) => vectorised(
            #[inline(always)]
            || are_finite(entries),
        ),
        None => {
            let mut all = true;
            matrix.for_positions(|i, j| all &= matrix.at(i, j).is_finite_scalar());
            all
        }
    }
}

/// The finite entries go through the plain product, and each other one is a pass over a line.
#[cold]
fn by_parts<A: Element>(a: Matrix<A>, b: Matrix<A>, sum: Sum<A>) {
    let finite = |x: &A| if x.is_finite_scalar() { *x } else { A::zero() };
    let [left, right] = [a, b].map(|it| Vec::from_iter(it.iter().map(finite)));
    let finite_a = Matrix::of(&left, a.size(), Order::RowMajor);
    A::multiply(finite_a, Matrix::of(&right, b.size(), Order::RowMajor), sum.cells, sum.adds);
    add_others(a, b, sum.cells);
    add_others(b.transposed(), finite_a.transposed(), sum.cells.transposed());
}

/// Adds the terms of the entries of `a` that are not finite.
fn add_others<A: Element>(a: Matrix<A>, b: Matrix<A>, out: Cells<A>) {
    a.for_positions(|i, k| {
        if !a.at(i, k).is_finite_scalar() {
            add_multiple(
                *a.at(i, k),
                b.slice_rows(k..k + 1),
                Sum::adding(out.slice_rows(i..i + 1)),
            );
        }
    });
}

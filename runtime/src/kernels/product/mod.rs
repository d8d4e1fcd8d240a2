//! Matrix products.
//!
//! All but dot products end in a tile of the output that is summed in registers. A tile takes
//! single elements from `a`, so any strides will do, and whole vectors from the rows of `b`, which
//! is copied if it is large or its rows are not contiguous.

mod blocks;
mod dots;
mod panels;
#[cfg(all(test, feature = "ndarray"))]
mod tests;
#[cfg(feature = "rayon")]
mod threads;
mod tile;

pub use blocks::release;

use super::matrix::{Cells, Matrix, Order};
use super::simd::{InstructionSet, Simd, with_instructions};
use crate::data::Real;
use core::any::TypeId;
use core::ops::Range;

/// `out = a b`, whatever `out` held, or else `out += a b`.
#[inline]
#[track_caller]
pub fn multiply<F: Real>(a: Matrix<F>, b: Matrix<F>, out: Cells<F>, accumulate: bool) {
    if a.columns() != b.rows() || out.size() != [a.rows(), b.columns()] {
        mismatch(a.size(), b.size(), out.size());
    }
    if size_of::<F>() < size_of::<f32>() {
        return multiply_halves(a, b, out, accumulate);
    }
    #[cfg(feature = "rayon")]
    if threads::are_worthwhile(a, b) {
        return threads::multiply(a, b, out, accumulate);
    }
    multiply_with(InstructionSet::best(), a, b, out, accumulate);
}

/// Half precision goes through `f32`.
fn multiply_halves<F: Real>(a: Matrix<F>, b: Matrix<F>, out: Cells<F>, accumulate: bool) {
    let single = |entry: F| entry.widened() as f32;
    let [left, right] = [a, b].map(|it| Vec::from_iter(it.iter().copied().map(single)));
    let mut sums = Vec::from_iter(out.iter().map(|entry| single(entry.get())));
    multiply(
        Matrix::of(&left, a.size(), Order::RowMajor),
        Matrix::of(&right, b.size(), Order::RowMajor),
        Cells::writing(&mut sums, out.size(), Order::RowMajor),
        accumulate,
    );
    out.iter().zip(sums).for_each(|(entry, sum)| entry.set(F::from_widened(sum.into())));
}

#[cold]
#[track_caller]
fn mismatch(a: [usize; 2], b: [usize; 2], out: [usize; 2]) -> ! {
    panic!("cannot multiply matrices of shapes {a:?} and {b:?} into one of shape {out:?}")
}

#[inline]
fn multiply_with<F: Real>(
    set: InstructionSet,
    a: Matrix<F>,
    b: Matrix<F>,
    out: Cells<F>,
    accumulate: bool,
) {
    // Not generic, so that they are compiled here and not in each caller's crate.
    #[inline(never)]
    fn single(set: InstructionSet, product: &Product<f32>) {
        with_instructions!(set, |simd| product.compute(simd))
    }
    #[inline(never)]
    fn double(set: InstructionSet, product: &Product<f64>) {
        with_instructions!(set, |simd| product.compute(simd))
    }

    let product = Product { a, b, out, accumulate }.oriented();
    match product.of_type() {
        Some(product) => single(set, &product),
        None => double(set, &product.of_type().expect("a real is an `f32` or an `f64`")),
    }
}

/// A product that is still to be computed, or a part of one.
#[derive(Clone, Copy)]
struct Product<'a, F> {
    a: Matrix<'a, F>,
    b: Matrix<'a, F>,
    out: Cells<'a, F>,
    accumulate: bool,
}

impl<'a, F: Real> Product<'a, F> {
    #[inline(always)]
    fn of_type<G: Real>(self) -> Option<Product<'a, G>> {
        let Self { a, b, out, accumulate } = self;
        // SAFETY: `G` is `F`.
        let cast = || unsafe { Product { a: a.cast(), b: b.cast(), out: out.cast(), accumulate } };
        (TypeId::of::<F>() == TypeId::of::<G>()).then(cast)
    }

    /// This product or its transpose, so that vectors can run along the rows of the output.
    #[inline(always)]
    fn oriented(self) -> Self {
        let Self { a, b, out, .. } = self;
        let is_column_major = out.has_contiguous_columns() && !out.has_contiguous_rows();
        if out.rows() > 1 && (out.columns() == 1 || is_column_major) {
            Self { a: b.transposed(), b: a.transposed(), out: out.transposed(), ..self }
        } else {
            self
        }
    }

    fn compute<S: Simd<F>>(&self, simd: S) {
        let (rows, depth, columns) = (self.out.rows(), self.a.columns(), self.out.columns());
        if rows == 0 || columns == 0 {
            // Nothing to write.
        } else if depth == 0 {
            self.write_each(|_, _| F::zero());
        } else if rows == 1 && (columns == 1 || depth > 1 && self.b.has_contiguous_columns()) {
            dots::multiply(simd, self);
        } else if !self.out.has_contiguous_rows() {
            blocks::multiply_scattered(simd, self);
        } else if blocks::repay_packing(rows, depth, columns) {
            blocks::multiply_packed(simd, self);
        } else {
            blocks::multiply_in_place(simd, self);
        }
    }

    fn write_each(&self, sum: impl Fn(usize, usize) -> F) {
        for row in 0..self.out.rows() {
            for column in 0..self.out.columns() {
                self.write(row, column, sum(row, column));
            }
        }
    }

    #[inline(always)]
    fn write(&self, row: usize, column: usize, sum: F) {
        let entry = self.out.at(row, column);
        entry.set(if self.accumulate { entry.get() + sum } else { sum });
    }

    #[inline(always)]
    fn rows(self, rows: Range<usize>) -> Self {
        Self { a: self.a.slice_rows(rows.clone()), out: self.out.slice_rows(rows), ..self }
    }

    #[inline(always)]
    fn columns(self, columns: Range<usize>) -> Self {
        let out = self.out.slice_columns(columns.clone());
        Self { b: self.b.slice_columns(columns), out, ..self }
    }

    /// Some terms of each sum. Those before them must have been written.
    #[inline(always)]
    fn terms(self, terms: Range<usize>) -> Self {
        let accumulate = self.accumulate || terms.start > 0;
        let a = self.a.slice_columns(terms.clone());
        Self { a, b: self.b.slice_rows(terms), accumulate, ..self }
    }
}

//! A matrix as its rows or columns, and the way back.

use super::data::{Buffer, Owned, Storage};
use super::dense::{Dense, Size, count};
use super::linear::for_cells;
use super::strided::Strided;
use crate::data::part::Part;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Real, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::twins::call::Call;
use core::convert::Infallible;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, Matrix, MatrixView, OMatrix, RawStorage, U1};
use std::vec::IntoIter;

/// Which way the lines of a matrix run.
#[derive(Clone, Copy)]
pub struct Lining {
    size: Size,
    by_rows: bool,
}

impl Lining {
    #[inline(always)]
    fn count(self) -> usize {
        self.size[usize::from(!self.by_rows)]
    }

    /// Passes each entry of the lines, and that of the matrix.
    #[inline(always)]
    fn pair<F, L: Dense<F>>(self, lines: &mut [L], matrix: &mut [F], visit: fn(&mut F, &mut F)) {
        let Lining { size: size @ [rows, columns], by_rows } = self;
        for_cells(size, |i, j| {
            let in_line = if by_rows {
                &mut lines[i].entries(columns)[j]
            } else {
                &mut lines[j].entries(rows)[i]
            };
            visit(in_line, &mut matrix[i + j * rows]);
        });
    }

    #[inline(always)]
    fn add_to_lines<F: Real, L: Dense<F>>(self, lines: &mut [L], matrix: &mut impl Dense<F>) {
        self.pair(lines, matrix.entries(count(self.size)), |sum, term| *sum += *term);
    }

    #[inline(always)]
    fn add_to_matrix<F: Real, L: Dense<F>>(self, lines: &mut [L], matrix: &mut impl Dense<F>) {
        self.pair(lines, matrix.entries(count(self.size)), |term, sum| *sum += *term);
    }
}

pullback! {
    Joined<F, M, L>(lining: Lining) where [F: Real, M: Dense<F> + Tangent, L: Dense<F> + Tangent]
    |seed: M, lines: [L]| {
        let (mut seed, Some(lines)) = (seed, lines.open(lining.count())) else { return };
        lining.add_to_lines(lines, &mut seed);
        seed.discard_adjoint();
    } forwards {
        let mut result = seed;
        lines.open(lining.count()).into_iter().for_each(|lines| lining.add_to_matrix(lines, &mut result));
        result
    }
}

pullback! {
    Split<F, M, L>(lining: Lining) where [F: Real, M: Dense<F> + Tangent, L: Dense<F> + Tangent]
    |seed: Vec<L>, matrix: M| {
        let (mut seed, Some(matrix)) = (seed, matrix.open(())) else { return };
        lining.add_to_matrix(<[L]>::fit(&mut seed, lining.count()), matrix);
        seed.discard_adjoint();
    } forwards {
        let mut result = seed;
        let lines = <[L]>::fit(&mut result, lining.count());
        matrix.open(()).into_iter().for_each(|matrix| lining.add_to_lines(lines, matrix));
        result
    }
}

macro_rules! lines {
    ($($join_twin:ident = $join:ident, $split_twin:ident = $split:ident: $Rows:ty, $Columns:ty, $by_rows:literal;)*) => {
        extension! {
            Joins<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> for Matrix<F, R, C, S> {$(
                fn $join_twin[S2: Storage<F, $Rows, $Columns>](lines: &[Matrix<F, $Rows, $Columns, S2>], _: Call)
                    -> (Matrix<F, R, C, S>, Joined<F, Matrix<F, R, C, S>, Owned<F, $Rows, $Columns, S2>>)
                    where [DefaultAllocator: Allocator<R, C, Buffer<F> = S>]
                {
                    let value = OMatrix::<F, R, C>::$join(lines);
                    let lining = Lining { size: value.shape().into(), by_rows: $by_rows };
                    (value, Joined::new(lining))
                }
            )*}
        }

        impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> crate::linear::twins::gate::Made<Matrix<F, R, C, S>> {$(
            #[inline]
            #[track_caller]
            #[allow(clippy::type_complexity)]
            pub fn $join_twin<S2: Storage<F, $Rows, $Columns>>(self, lines: &[Matrix<F, $Rows, $Columns, S2>], call: Call)
                -> (Matrix<F, R, C, S>, Joined<F, Matrix<F, R, C, S>, Owned<F, $Rows, $Columns, S2>>)
            where
                DefaultAllocator: Allocator<R, C, Buffer<F> = S>,
            {
                Matrix::<F, R, C, S>::$join_twin(lines, call)
            }
        )*}

        extension! {
            Lines<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {$(
                fn $split_twin['m](&'m self, _: Call) -> (
                    IntoIter<MatrixView<'m, F, $Rows, $Columns, S::RStride, S::CStride>>,
                    Split<F, Owned<F, R, C, S>, TangentOf<MatrixView<'m, F, $Rows, $Columns, S::RStride, S::CStride>>>,
                ) where [MatrixView<'m, F, $Rows, $Columns, S::RStride, S::CStride>: Differentiable] {
                    let lining = Lining { size: self.shape().into(), by_rows: $by_rows };
                    (Vec::from_iter(self.$split()).into_iter(), Split::new(lining))
                }
            )*}
        }
    };
}

lines! {
    differentiable_from_rows = from_rows, differentiable_row_iter = row_iter: U1, C, true;
    differentiable_from_columns = from_columns, differentiable_column_iter = column_iter: R, U1, false;
}

/// The key of a mutable row or column: where it starts, and how many entries its matrix has.
#[derive(Clone, Copy)]
pub struct Line(pub usize, pub usize);

extension! {
    MeasuredLines<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> for Matrix<T, R, C, S> {
        // It runs before `row_iter_mut` or `column_iter_mut`, which the macro follows.
        fn measured_lines(&mut self, by_rows: bool, stride: &mut usize, count: &mut usize) -> &mut Self {
            let (down, across) = self.strides();
            (*stride, *count) = (if by_rows { down } else { across }, self.len());
            self
        }
    }
}

#[inline(always)]
fn line<F>(all: &mut (impl Dense<F> + ?Sized), Line(start, count): Line) -> &mut Strided<F> {
    // A line with no entries may start past the end.
    Strided::of(all.entries(count).get_mut(start..).unwrap_or_default())
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Part<Line> for Matrix<F, R, C, S> {
    type Part = Strided<F>;

    #[inline(always)]
    fn part(&mut self, at: Line) -> &mut Strided<F> {
        line(self, at)
    }
}

impl<F: Real> Part<Line> for Strided<F> {
    type Part = Self;

    #[inline(always)]
    fn part(&mut self, at: Line) -> &mut Self {
        line(self, at)
    }
}

/// No step has this key. With one impl alone, rustc would call any other key a mismatched `Line`.
#[diagnostic::do_not_recommend]
impl<F> Part<Infallible> for Strided<F> {
    type Part = Self;

    fn part(&mut self, never: Infallible) -> &mut Self {
        match never {}
    }
}

//! Substitution.

use crate::data::Real;
use crate::data::zeros::{add_scaled, dot, over};
use crate::kernels::matrix::{Matrix, Order};

/// The part of a square matrix that is solved with. A unit one has ones in place of its diagonal.
#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Lower,
    UnitLower,
    Upper,
}

/// That half of a matrix that has no gaps, or the transpose of that half.
#[derive(Clone, Copy)]
pub struct Triangle<'a, F> {
    matrix: Matrix<'a, F>,
    is_lower: bool,
    is_unit: bool,
}

/// Takes `by` times `from` from `to`. Values are computed `PLAINLY`, and derivatives by the zero rule.
#[inline(always)]
pub(super) fn eliminate<F: Real, const PLAINLY: bool>(to: &mut [F], by: F, from: &[F]) {
    match PLAINLY {
        true => to.iter_mut().zip(from).for_each(|(to, &from)| *to = *to - by * from),
        false => add_scaled(to, -by, from),
    }
}

impl<'a, F: Real> Triangle<'a, F> {
    #[inline(always)]
    pub fn of(matrix: Matrix<'a, F>, half: Half, is_transposed: bool) -> Self {
        Triangle {
            matrix: if is_transposed { matrix.transposed() } else { matrix },
            is_lower: (half == Half::Upper) == is_transposed,
            is_unit: half == Half::UnitLower,
        }
    }

    /// Multiplies a derivative by its inverse. `x` has as many rows as it has.
    #[inline]
    pub fn divide(self, x: &mut [F], order: Order) {
        self.substitute::<false>(x, order);
    }

    #[inline]
    pub(super) fn substitute<const PLAINLY: bool>(self, x: &mut [F], order: Order) {
        let side = self.matrix.rows().max(1);
        // A value's terms are taken one by one, in the same order for any width.
        if order == Order::RowMajor && (PLAINLY || x.len() > side) {
            self.by_rows::<PLAINLY>(x, x.len() / side);
        } else {
            x.chunks_exact_mut(side).for_each(|column| self.column(column));
        }
    }

    /// The rows in the order in which they become known.
    #[inline(always)]
    fn row(self, turn: usize) -> usize {
        if self.is_lower { turn } else { self.matrix.rows() - 1 - turn }
    }

    fn by_rows<const PLAINLY: bool>(self, x: &mut [F], width: usize) {
        let entries = |row: usize| row * width..(row + 1) * width;
        for turn in 0..self.matrix.rows() {
            let (k, pivot) = (self.row(turn), *self.matrix.at(self.row(turn), self.row(turn)));
            for known in (0..turn).map(|turn| self.row(turn)) {
                let [to, from] =
                    x.get_disjoint_mut([entries(k), entries(known)]).expect("they differ");
                eliminate::<F, PLAINLY>(to, *self.matrix.at(k, known), from);
            }
            if !self.is_unit {
                x[entries(k)]
                    .iter_mut()
                    .for_each(|x| *x = if PLAINLY { *x / pivot } else { over(*x, pivot) });
            }
        }
    }

    /// Along the lines of the matrix that are contiguous.
    #[inline]
    fn column(self, x: &mut [F]) {
        let (side, rows) = (x.len(), self.matrix.list(Order::RowMajor));
        let lines = rows.or(self.matrix.list(Order::ColumnMajor)).expect("it has no gaps");
        for turn in 0..side {
            let k = self.row(turn);
            let line = &lines[k * side..][..side];
            let rest = if self.is_lower == rows.is_some() { 0..k } else { k + 1..side };
            if rows.is_some() {
                x[k] = x[k] - dot(&line[rest.clone()], &x[rest.clone()]);
            }
            if !self.is_unit {
                x[k] = over(x[k], line[k]);
            }
            if rows.is_none() {
                let known = x[k];
                eliminate::<F, false>(&mut x[rest.clone()], known, &line[rest]);
            }
        }
    }
}

/// What it takes to solve with a square matrix again.
pub trait Solver<F>: 'static {
    /// Multiplies `x` by the inverse of the matrix, or of its transpose. It lies in the same order.
    fn divide(&self, is_transposed: bool, x: &mut [F]);
}

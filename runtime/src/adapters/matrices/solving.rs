//! Inverses and triangular solves, and what the factorisations share with them.

use super::applied::{Of, applied};
use super::data::{Buffer, Storage};
use super::dense::Operand;
use super::linear::{LowerTriangle, TransposedLower, TransposedUpper, UpperTriangle};
use super::wrappers::Then;
use crate::data::Real;
use crate::dense::contraction::{Sum, contract};
use crate::dense::packed::Packed;
use crate::dense::solution::{Inverse, Solution};
use crate::dense::triangular;
use crate::dense::triangular::{Half, Solver};
use crate::kernels::matrix::{Cells, Matrix as Strided, Order};
use crate::linear::twins::call::{Call, Takes};
use crate::linear::twins::wrappers::Optional;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    DefaultAllocator, Dim, Dyn, IsContiguous, Matrix, MatrixViewMut, OMatrix, RawStorage, RealField,
};

/// A list of entries, as columns of this height.
pub fn as_columns<F: Real, D: Dim>(entries: &mut [F], rows: D) -> MatrixViewMut<'_, F, D, Dyn> {
    let columns = entries.len() / rows.value().max(1);
    MatrixViewMut::from_slice_generic(entries, rows, Dyn(columns))
}

/// As [`Solver::divide`], for one half of `matrix`.
#[inline]
pub fn divide_by<F: Real, D: Dim, S: RawStorage<F, D, D> + IsContiguous>(
    matrix: &Matrix<F, D, D, S>,
    half: Half,
    is_transposed: bool,
    columns: &mut [F],
) {
    triangular::Triangle::of(strided(matrix), half, is_transposed)
        .divide(columns, Order::ColumnMajor);
}

#[inline(always)]
pub fn strided<F: Real, D: Dim, S: RawStorage<F, D, D> + IsContiguous>(
    matrix: &Matrix<F, D, D, S>,
) -> Strided<'_, F> {
    Strided::of(matrix.as_slice(), matrix.shape().into(), Order::ColumnMajor)
}

/// The product by the zero rule. The left factor may be transposed first.
pub fn product<const TRANSPOSES: bool, F: Real, D: Dim>(
    left: &Square<F, D>,
    right: &Square<F, D>,
) -> Square<F, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    let (mut product, size) = (left.clone(), left.shape().into());
    let left = if TRANSPOSES { strided(left).transposed() } else { strided(left) };
    let cells = Cells::writing(product.as_mut_slice(), size, Order::ColumnMajor);
    contract(left, strided(right), Sum { cells, adds: false }, D::try_to_usize().is_some());
    product
}

/// An owned matrix, which generic code has to be told.
pub trait Solvable<F: Real>: Operand<F> + Packed<F> {}

impl<F: Real, M: Operand<F> + Packed<F>> Solvable<F> for M {}

pub type Solved<'t, F, K, X, A, B = ()> = Of<F, Solution<'t, K, X>, X, A, B>;

/// Only the size of `left` matters.
#[inline]
pub fn solved<'t, F: Real, R: Dim, C: Dim, K: 'static, A: Operand<F>, B: Operand<F>, M>(
    (solver, left): (K, &A),
    right: &B,
    solution: &OMatrix<F, R, C>,
    call: Call<'t, M>,
) -> Solved<'t, F, K, OMatrix<F, R, C>, A, B>
where
    DefaultAllocator: Allocator<R, C>,
    OMatrix<F, R, C>: Solvable<F>,
{
    applied(
        Solution::new(solver, solution.clone(), call.wants(0), call.tape),
        solution,
        left,
        right,
    )
}

pub type Inverted<'t, F, D> = Solved<'t, F, Inverse<Square<F, D>>, Square<F, D>, Square<F, D>>;
pub type Square<F, D> = OMatrix<F, D, D>;

#[inline]
pub fn inverted<'t, F: Real, D: Dim, M>(
    inverse: &Square<F, D>,
    call: Call<'t, M>,
) -> Inverted<'t, F, D>
where
    DefaultAllocator: Allocator<D, D>,
    Square<F, D>: Solvable<F>,
{
    solved((Inverse(inverse.clone()), inverse), &(), inverse, call)
}

pub struct Triangle<M, const IS_LOWER: bool>(pub(super) M);

impl<F: Real + RealField, D: Dim, S: Buffer<F, D, D>, const IS_LOWER: bool> Solver<F>
    for Triangle<Matrix<F, D, D, S>, IS_LOWER>
{
    fn divide(&self, is_transposed: bool, columns: &mut [F]) {
        divide_by(
            &self.0,
            if IS_LOWER { Half::Lower } else { Half::Upper },
            is_transposed,
            columns,
        );
    }
}

macro_rules! inversions {
    ($($twin:ident = $method:ident: $Part:ident, $copy:ident, $is_lower:literal;)*) => {
        extension! {
            Inversions<F: Real, D: Dim, S: Storage<F, D, D>> for Matrix<F, D, D, S> {
                fn differentiable_try_inverse['t](self, call: Call<'t, Takes>) -> (Option<Square<F, D>>, Optional<Inverted<'t, F, D>>)
                    where [F: RealField, DefaultAllocator: Allocator<D, D>, Square<F, D>: Solvable<F>]
                {
                    let value = self.try_inverse();
                    let back = Optional(value.as_ref().map(|inverse| inverted(inverse, call)));
                    (value, back)
                }

                $(fn $twin['t, R: Dim, C: Dim, S2: Storage<F, R, C>](&self, b: &Matrix<F, R, C, S2>, call: Call<'t>) -> (
                    Option<OMatrix<F, R, C>>,
                    Optional<Then<
                        Of<F, $Part, Matrix<F, D, D, S>, Matrix<F, D, D, S>>,
                        Solved<'t, F, Triangle<Square<F, D>, $is_lower>, OMatrix<F, R, C>, Matrix<F, D, D, S>, Matrix<F, R, C, S2>>,
                    >>,
                ) where [
                    F: RealField,
                    DefaultAllocator: Allocator<D, D> + Allocator<R, C>,
                    ShapeConstraint: SameNumberOfRows<R, D>,
                    OMatrix<F, R, C>: Solvable<F>,
                ] {
                    let value = self.$method(b);
                    let back = |solution| {
                        let solver = Triangle::<_, $is_lower>(self.$copy());
                        Then(applied($Part, self, self, &()), solved::<F, R, C, _, _, _, _>((solver, self), b, solution, call))
                    };
                    let back = Optional(value.as_ref().map(back));
                    (value, back)
                })*
            }
        }
    };
}

inversions! {
    differentiable_solve_lower_triangular = solve_lower_triangular: LowerTriangle, clone_owned, true;
    differentiable_solve_upper_triangular = solve_upper_triangular: UpperTriangle, clone_owned, false;
    differentiable_tr_solve_lower_triangular = tr_solve_lower_triangular: TransposedLower, transpose, false;
    differentiable_tr_solve_upper_triangular = tr_solve_upper_triangular: TransposedUpper, transpose, true;
}

//! Solutions of linear systems, of which an inverse is the one for the identity.

use super::applied::{Of, applied};
use super::data::{Buffer, Storage};
use super::dense::{Entries, Operand};
use super::forms::{Form, LEFT, Product, RIGHT, VALUE};
use super::linear::{LowerTriangle, TransposedLower, TransposedUpper, UpperTriangle};
use super::lists::{Factor, Half, substitute};
use super::rule::{Rule, Sizes, Sums, Tangents};
use super::wrappers::Then;
use crate::data::Real;
use crate::rules::call::{Call, Takes};
use crate::rules::wrappers::Optional;
use crate::rules::zeros::add_scaled;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    DefaultAllocator, Dim, Dyn, IsContiguous, Matrix, MatrixViewMut, OMatrix, RawStorage, RealField,
};

/// What it takes to solve with a square matrix again.
pub trait Solver<F>: 'static {
    /// Multiplies `columns` by the inverse of the matrix, or of its transpose.
    fn divide(&self, is_transposed: bool, columns: &mut [F]);
}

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
    substitute(Factor(matrix.as_slice(), matrix.shape().into(), is_transposed), half, columns);
}

/// The product by the zero rule. The left factor may be transposed first.
pub fn product<const TRANSPOSES: bool, F: Real, D: Dim>(
    left: &Square<F, D>,
    right: &Square<F, D>,
) -> Square<F, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    let (mut sum, sizes) = (left.map(|_| F::lazy_zero()), [left.shape().into(); 3]);
    let (given, is_dynamic) = ([left.as_slice(), right.as_slice()], D::try_to_usize().is_none());
    Product::<TRANSPOSES>::contract::<VALUE, F>(sizes, is_dynamic, given, sum.as_mut_slice());
    sum
}

/// For `X` with `A X = B`. The left operand is `A`, and the right one, if any, `B`.
pub struct Solution<'t, K, X> {
    solver: &'t K,
    /// `-X`, which spares each formula a sign.
    negated: &'t X,
    curves: bool,
}

impl<K, X> Clone for Solution<'_, K, X> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, X> Copy for Solution<'_, K, X> {}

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
    OMatrix<F, R, C>: Operand<F>,
{
    let (solver, negated) = call.tape.own((solver, solution.map(|entry| -entry)));
    applied(Solution { solver, negated, curves: call.wants(0) }, solution, left, right)
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>, K: Solver<F>>
    Solution<'_, K, Matrix<F, R, C, S>>
{
    /// For the product `A X`.
    fn multiply<const TARGET: usize>([x, a, _]: Sizes, p: &[F], q: &[F], sum: &mut [F]) {
        Product::<false>::contract::<TARGET, F>([x, a, x], S::Kept::IS_DYNAMIC, [p, q], sum);
    }

    /// The solution for the columns that `fill` adds to zeros.
    fn divided(&self, is_transposed: bool, fill: impl FnOnce(&mut [F])) -> Matrix<F, R, C, S> {
        let (rows, columns) = self.negated.shape_generic();
        let mut result = Matrix::from_data(S::filled(rows, columns, F::lazy_zero()));
        fill(result.as_mut_slice());
        self.solver.divide(is_transposed, result.as_mut_slice());
        result
    }

    fn tangent(&self, sizes: Sizes, [da, db]: Tangents<F>) -> Matrix<F, R, C, S> {
        self.divided(false, |sum| {
            add_scaled(sum, F::one(), db.unwrap_or_default());
            da.into_iter()
                .for_each(|da| Self::multiply::<VALUE>(sizes, da, self.negated.as_slice(), sum));
        })
    }

    /// Adds what comes of `y`, which is a seed divided by the transpose.
    fn spread(&self, sizes: Sizes, y: &[F], [left, right]: Sums<F>) {
        left.into_iter()
            .for_each(|sum| Self::multiply::<LEFT>(sizes, y, self.negated.as_slice(), sum));
        right.into_iter().for_each(|sum| add_scaled(sum, F::one(), y));
    }
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>, K: Solver<F>> Rule<F>
    for Solution<'_, K, Matrix<F, R, C, S>>
{
    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>) {
        self.spread(sizes, self.divided(true, |it| it.copy_from_slice(seed)).as_slice(), sums);
    }

    fn push(&self, sizes: Sizes, tangents: Tangents<F>, result: &mut [F]) {
        add_scaled(result, F::one(), self.tangent(sizes, tangents).as_slice());
    }

    fn curves(&self) -> bool {
        self.curves
    }

    fn hvp(&self, sizes: Sizes, seed: &[F], tangents: Tangents<F>, [left, right]: [&mut [F]; 2]) {
        let minus_y = self.divided(true, |sum| add_scaled(sum, -F::one(), seed));
        Self::multiply::<LEFT>(
            sizes,
            minus_y.as_slice(),
            self.tangent(sizes, tangents).as_slice(),
            left,
        );
        if let Some(da) = tangents[0] {
            let dy = self
                .divided(true, |sum| Self::multiply::<RIGHT>(sizes, minus_y.as_slice(), da, sum));
            self.spread(sizes, dy.as_slice(), [Some(left), Some(right)]);
        }
    }
}

/// Divides only matrices of its own size.
pub struct Inverse<M>(pub(super) M);

impl<F: Real, D: Dim, S: Buffer<F, D, D>> Solver<F> for Inverse<Matrix<F, D, D, S>> {
    fn divide(&self, is_transposed: bool, columns: &mut [F]) {
        let (sizes, mut given) = ([self.0.shape().into(); 3], self.0.clone());
        given.as_mut_slice().copy_from_slice(columns);
        columns.fill(F::lazy_zero());
        let given = [self.0.as_slice(), given.as_slice()];
        match is_transposed {
            true => {
                Product::<true>::contract::<VALUE, F>(sizes, S::Kept::IS_DYNAMIC, given, columns)
            }
            false => {
                Product::<false>::contract::<VALUE, F>(sizes, S::Kept::IS_DYNAMIC, given, columns)
            }
        }
    }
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
    Square<F, D>: Operand<F>,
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
                    where [F: RealField, DefaultAllocator: Allocator<D, D>, Square<F, D>: Operand<F>]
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
                    OMatrix<F, R, C>: Operand<F>,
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

//! Determinants. Their derivatives are polynomials, so they are right for a singular matrix too.

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::Operand;
use super::solving::{Square, product};
use crate::data::Real;
use crate::data::zeros::times;
use crate::dense::invariants::{Invariant, Scalar};
use crate::linear::twins::call::Call;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, DimMin, Matrix, RealField};

pub enum Cofactors<M> {
    /// Up to three rows, they are written out.
    Direct(M),
    /// `left * matrix * right` is `diagonal`, and has its determinant. Full pivoting keeps the outer
    /// two well conditioned, however singular the matrix is.
    Reduced { left: M, diagonal: M, right: M },
}

impl<F: RealField + Copy, D: DimMin<D, Output = D>> Cofactors<Square<F, D>>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    #[inline]
    pub(super) fn of(matrix: Square<F, D>) -> Self {
        let (side, _) = matrix.shape_generic();
        if side.value() <= 3 {
            return Cofactors::Direct(matrix);
        }
        let (factors, identity) = (matrix.full_piv_lu(), Square::identity_generic(side, side));
        let (mut upper, mut left, mut columns) = (factors.u(), identity.clone(), identity.clone());
        let (diagonal, mut right) = (Square::from_diagonal(&upper.diagonal()), identity);
        for (k, mut row) in upper.row_iter_mut().enumerate() {
            // The rest of the row of a zero pivot is zero.
            row /= if row[k].is_zero() { F::one() } else { row[k] };
            row[k] = F::one();
        }
        factors.p().permute_rows(&mut left);
        factors.l().solve_lower_triangular_unchecked_mut(&mut left);
        factors.q().permute_columns(&mut columns);
        upper.solve_upper_triangular_unchecked_mut(&mut right);
        let (mut diagonal, sign) =
            (diagonal, factors.p().determinant::<F>() * factors.q().determinant());
        left.row_mut(0).scale_mut(sign);
        diagonal[0] *= sign;
        Cofactors::Reduced { left, diagonal, right: columns * right }
    }
}

/// The product of a diagonal, but for entries `i` and `j`.
fn others<F: RealField + Copy, D: Dim>(diagonal: &Square<F, D>, i: usize, j: usize) -> F
where
    DefaultAllocator: Allocator<D, D>,
{
    let kept = (0..diagonal.nrows()).filter(|&k| k != i && k != j);
    kept.fold(F::one(), |product, k| product * diagonal[(k, k)])
}

/// Cofactor `(i, j)` of a matrix of three rows, with each product's factors from `x` and `y`.
#[inline(always)]
fn crossed<F: Real, D: Dim>(x: &Square<F, D>, y: &Square<F, D>, i: usize, j: usize) -> F
where
    DefaultAllocator: Allocator<D, D>,
{
    let ([p, q], [r, s]) = ([(i + 1) % 3, (i + 2) % 3], [(j + 1) % 3, (j + 2) % 3]);
    times(x[(p, r)], y[(q, s)]) - times(x[(p, s)], y[(q, r)])
}

/// That of a matrix of two rows.
#[inline(always)]
fn opposite<F: RealField + Copy, D: Dim>(x: &Square<F, D>, i: usize, j: usize) -> F
where
    DefaultAllocator: Allocator<D, D>,
{
    if i == j { x[(1 - i, 1 - j)] } else { -x[(1 - i, 1 - j)] }
}

impl<F: Real + RealField, D: Dim> Invariant<F, Square<F, D>> for Cofactors<Square<F, D>>
where
    DefaultAllocator: Allocator<D, D>,
{
    #[inline]
    fn gradient(&self) -> Square<F, D> {
        match self {
            Cofactors::Direct(a) => a.map_with_location(|i, j, _| match a.nrows() {
                3 => crossed(a, a, i, j),
                2 => opposite(a, i, j),
                _ => F::one(),
            }),
            Cofactors::Reduced { left, diagonal, right } => {
                let cofactor = |i, j, _| if i == j { others(diagonal, i, i) } else { F::zero() };
                left.tr_mul(&diagonal.map_with_location(cofactor)) * right.transpose()
            }
        }
    }

    fn hvp(&self, da: Square<F, D>) -> Square<F, D> {
        match self {
            Cofactors::Direct(a) => a.map_with_location(|i, j, _| match a.nrows() {
                3 => crossed(a, &da, i, j) + crossed(&da, a, i, j),
                2 => opposite(&da, i, j),
                _ => F::zero(),
            }),
            Cofactors::Reduced { left, diagonal, right } => {
                let change = product::<false, F, D>(&product::<false, F, D>(left, &da), right);
                let along = |i: usize| {
                    let rest = (0..change.nrows()).filter(|&k| k != i);
                    rest.fold(F::zero(), |sum, k| {
                        sum + times(others(diagonal, i, k), change[(k, k)])
                    })
                };
                let entry = |i, j, _| {
                    if i == j { along(i) } else { -times(others(diagonal, i, j), change[(j, i)]) }
                };
                let inner = product::<true, F, D>(left, &change.map_with_location(entry));
                product::<false, F, D>(&inner, &right.transpose())
            }
        }
    }
}

pub type OfCofactors<'t, F, D> = Scalar<'t, Square<F, D>, Cofactors<Square<F, D>>>;

twins! {
    Determinant<F: Real, D: DimMin<D, Output = D>, S: Storage<F, D, D>> for Matrix<F, D, D, S>, |m, value, call| {
        differentiable_determinant = determinant() -> F
            where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>]
            => OfCofactors<'t, F, D> = Scalar::new(Cofactors::of(m.clone_owned()), call.tape);
    }
}

//! LU and Cholesky factorisations. Each stands for the matrix that it factors, and has its tangent.

use super::applied::{Of, applied};
use super::data::{Owned, Storage};
use super::determinants::{Cofactors, OfCofactors};
use super::linear::Mirrored;
use super::solving::{Inverted, Solvable, Solved, Square, as_columns, divide_by, inverted, solved};
use crate::data::{Differentiable, Real, Shape, Tangent, not_a_number};
use crate::dense::cholesky::Lower;
use crate::dense::invariants::{Logarithm, Scalar};
use crate::dense::triangular::{Half, Solver};
use crate::linear::twins::call::{Call, Takes};
use crate::linear::twins::functions::Identity;
use crate::linear::twins::wrappers::Optional;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Cholesky, DefaultAllocator, Dim, DimMin, FullPivLU, LU, Matrix, OMatrix, RealField,
};

/// The side of a square matrix that can be factored.
pub trait Side: DimMin<Self, Output = Self> {}

impl<D: DimMin<D, Output = D>> Side for D {}

macro_rules! factorisations {
    ($($Factors:ty: |$this:ident| $stored:expr, $product:expr, |$is_transposed:pat_param, $columns:ident| $divide:expr;)*) => {$(
        impl<F: Real + RealField, D: Side> Factored<F, D> for $Factors
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
        {
            fn stored(&self) -> &Square<F, D> {
                let $this = self;
                $stored
            }

            fn product(&self) -> Square<F, D> {
                let $this = self;
                $product
            }
        }

        impl<F: Real + RealField, D: Side> Solver<F> for $Factors
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
        {
            fn divide(&self, $is_transposed: bool, columns: &mut [F]) {
                let ($this, $columns) = (self, columns);
                $divide
            }
        }

        impl<F: Real + RealField, D: Side> Differentiable for $Factors
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
            Square<F, D>: Tangent,
        {
            type Tangent = Square<F, D>;
            not_a_number!();
            const HAS_STANDARD_CLONE: bool = true;

            fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                self.stored().filled_tangent(entry)
            }

            fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
                self.stored().fits_tangent(tangent)
            }

            fn shape_of_floats(&self) -> Shape {
                self.stored().shape_of_floats()
            }

            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                self.product().visit_floats(visitor);
            }
        }
    )*};
}

trait Factored<F: Real, D: Dim>
where
    DefaultAllocator: Allocator<D, D>,
{
    /// A matrix of the size of the one that was factored.
    fn stored(&self) -> &Square<F, D>;
    fn product(&self) -> Square<F, D>;
}

factorisations! {
    Cholesky<F, D>: |factors| factors.l_dirty(), factors.l() * factors.l().transpose(),
        |_, columns| {
            divide_by(factors.l_dirty(), Half::Lower, false, columns);
            divide_by(factors.l_dirty(), Half::Lower, true, columns);
        };
    LU<F, D, D>: |factors| factors.lu_internal(),
        {
            let mut product = factors.l() * factors.u();
            factors.p().inv_permute_rows(&mut product);
            product
        },
        |is_transposed, columns| {
            let (both, side) = (factors.lu_internal(), factors.lu_internal().shape_generic().0);
            if is_transposed {
                divide_by(both, Half::Upper, true, columns);
                divide_by(both, Half::UnitLower, true, columns);
                factors.p().inv_permute_rows(&mut as_columns(columns, side));
            } else {
                factors.p().permute_rows(&mut as_columns(columns, side));
                divide_by(both, Half::UnitLower, false, columns);
                divide_by(both, Half::Upper, false, columns);
            }
        };
    FullPivLU<F, D, D>: |factors| factors.lu_internal(),
        {
            let mut product = factors.l() * factors.u();
            factors.p().inv_permute_rows(&mut product);
            factors.q().inv_permute_columns(&mut product);
            product
        },
        |is_transposed, columns| {
            let (both, side) = (factors.lu_internal(), factors.lu_internal().shape_generic().0);
            let mut steps = [(factors.p(), Half::UnitLower), (factors.q(), Half::Upper)];
            if is_transposed {
                steps.reverse();
            }
            steps[0].0.permute_rows(&mut as_columns(columns, side));
            steps.iter().for_each(|&(_, half)| divide_by(both, half, is_transposed, columns));
            steps[1].0.inv_permute_rows(&mut as_columns(columns, side));
        };
}

type OfSquare<F, R, V, D> = Of<F, R, V, Square<F, D>>;
type Symmetrised<F, D> = Optional<OfSquare<F, Mirrored, Square<F, D>, D>>;

/// nalgebra reads the lower triangle alone.
fn cholesky<F: Real + RealField, D: Side>(
    matrix: Square<F, D>,
) -> (Option<Cholesky<F, D>>, Symmetrised<F, D>)
where
    DefaultAllocator: Allocator<D, D>,
    Square<F, D>: Solvable<F>,
{
    let back = applied(Mirrored, &matrix, &matrix, &());
    let value = Cholesky::new(matrix);
    let back = Optional(value.is_some().then_some(back));
    (value, back)
}

extension! {
    SquareFactors<F: Real, D: Side, S: Storage<F, D, D>> for Matrix<F, D, D, S> {
        fn differentiable_lu(self, _: Call<Takes>) -> (LU<F, D, D>, Identity<Owned<F, D, D, S>>)
            where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>]
        {
            (self.lu(), Identity::new())
        }

        fn differentiable_full_piv_lu(self, _: Call<Takes>) -> (FullPivLU<F, D, D>, Identity<Owned<F, D, D, S>>)
            where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>]
        {
            (self.full_piv_lu(), Identity::new())
        }

        fn differentiable_cholesky(self, _: Call<Takes>) -> (Option<Cholesky<F, D>>, Symmetrised<F, D>)
            where [F: RealField, DefaultAllocator: Allocator<D, D>, Square<F, D>: Solvable<F>]
        {
            cholesky(self.into_owned())
        }
    }
}

/// As `bounded!`, with the bounds that every twin of a factorisation has.
macro_rules! rules {
    ($Rules:ident for $Factors:ty { $($twins:tt)* }) => {
        bounded! {
            $Rules[D: Side][D] for $Factors
            where [DefaultAllocator: Allocator<D, D> + Allocator<D>, Square<F, D>: Solvable<F>] { $($twins)* }
        }
    };
}

pub type SolvedBy<'t, F, K, D, R, C, S> =
    Solved<'t, F, K, OMatrix<F, R, C>, Square<F, D>, Matrix<F, R, C, S>>;

macro_rules! eliminations {
    ($($Rules:ident for $LU:ident),*) => {$(
        rules! {
            $Rules for $LU<F, D, D> {
                fn differentiable_new[](matrix: Square<F, D>, _: Call) -> ($LU<F, D, D>, Identity<Square<F, D>>) {
                    ($LU::new(matrix), Identity::new())
                }

                fn differentiable_solve['t, R: Dim, C: Dim, S: Storage<F, R, C>](&self, b: &Matrix<F, R, C, S>, call: Call<'t>)
                    -> (Option<OMatrix<F, R, C>>, Optional<SolvedBy<'t, F, $LU<F, D, D>, D, R, C, S>>)
                    where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>, OMatrix<F, R, C>: Solvable<F>]
                {
                    let value = self.solve(b);
                    let back = |solution| solved::<F, R, C, _, _, _, _>((self.clone(), self.lu_internal()), b, solution, call);
                    let back = Optional(value.as_ref().map(back));
                    (value, back)
                }

                fn differentiable_try_inverse['t](&self, call: Call<'t>) -> (Option<Square<F, D>>, Optional<Inverted<'t, F, D>>) {
                    let value = self.try_inverse();
                    let back = Optional(value.as_ref().map(|inverse| inverted(inverse, call)));
                    (value, back)
                }

                fn differentiable_determinant['t](&self, call: Call<'t>) -> (F, OfSquare<F, OfCofactors<'t, F, D>, F, D>) {
                    let value = self.determinant();
                    (value, applied(Scalar::new(Cofactors::of(self.product()), call.tape), &value, self.lu_internal(), &()))
                }
            }
        }
    )*};
}

eliminations!(LuRules for LU, FullPivLuRules for FullPivLU);

type OfLower<'t, F, D> = OfSquare<F, Lower<'t, Square<F, D>>, Square<F, D>, D>;
type OfLogarithm<'t, F, D> = Scalar<'t, Square<F, D>, Logarithm<Square<F, D>>>;

rules! {
    CholeskyRules for Cholesky<F, D> {
        fn differentiable_new[](matrix: Square<F, D>, _: Call) -> (Option<Cholesky<F, D>>, Symmetrised<F, D>) {
            cholesky(matrix)
        }

        fn differentiable_solve['t, R: Dim, C: Dim, S: Storage<F, R, C>](&self, b: &Matrix<F, R, C, S>, call: Call<'t>)
            -> (OMatrix<F, R, C>, SolvedBy<'t, F, Cholesky<F, D>, D, R, C, S>)
            where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>, OMatrix<F, R, C>: Solvable<F>]
        {
            let value = self.solve(b);
            let back = solved::<F, R, C, _, _, _, _>((self.clone(), self.l_dirty()), b, &value, call);
            (value, back)
        }

        fn differentiable_inverse['t](&self, call: Call<'t>) -> (Square<F, D>, Inverted<'t, F, D>) {
            let value = self.inverse();
            let back = inverted(&value, call);
            (value, back)
        }

        fn differentiable_determinant['t](&self, call: Call<'t>) -> (F, OfSquare<F, OfCofactors<'t, F, D>, F, D>) {
            let value = self.determinant();
            (value, applied(Scalar::new(Cofactors::of(self.product()), call.tape), &value, self.l_dirty(), &()))
        }

        fn differentiable_ln_determinant['t](&self, call: Call<'t>) -> (F, OfSquare<F, OfLogarithm<'t, F, D>, F, D>) {
            let value = self.ln_determinant();
            (value, applied(Scalar::new(Logarithm(self.inverse()), call.tape), &value, self.l_dirty(), &()))
        }

        fn differentiable_l['t](&self, call: Call<'t>) -> (Square<F, D>, OfLower<'t, F, D>) {
            let value = self.l();
            let back = applied(Lower(call.tape.own(value.clone())), &value, &value, &());
            (value, back)
        }

        fn differentiable_unpack['t](self, call: Call<'t, Takes>) -> (Square<F, D>, OfLower<'t, F, D>) {
            self.differentiable_l(call.on(call.tape))
        }
    }
}

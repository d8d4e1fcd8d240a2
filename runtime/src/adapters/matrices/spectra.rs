//! `SVD` and `SymmetricEigen` as differentiable data.

use super::defined::{Cursor, Parts};
use crate::data::part::{Field, Part, Payload, named};
use crate::data::{Differentiable, Perturb, Real, Shape, Tangent, not_a_number};
use nalgebra::allocator::Allocator;
use nalgebra::{
    DefaultAllocator, Dim, DimMin, DimMinimum, OMatrix, OVector, RealField, SVD, SymmetricEigen,
};

/// The tangent of a decomposition: those of its values, and of the vectors that have been used.
///
/// At repeated singular values the vectors have no derivative, though a solution has. So that of the
/// matrix goes along, for as long as no field is touched, which might be to overwrite it.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum<S, U, V> {
    fields: (S, Option<U>, Option<V>),
    tangent_of_matrix: Vec<f64>,
    adjoint_of_matrix: Vec<f64>,
    /// The tangents of the vectors have a NaN that the zero rule could swallow.
    hides_nan: bool,
}

fn refuse_touched() -> ! {
    panic!(
        "cannot differentiate `solve` or `pseudo_inverse` of an SVD with repeated or zero singular \
         values after a use of its fields; use the fields afterwards, or inside `stop_gradient`"
    )
}

impl<S, U, V> Spectrum<S, U, V> {
    fn of(fields: (S, Option<U>, Option<V>)) -> Self {
        Spectrum {
            fields,
            tangent_of_matrix: Vec::new(),
            adjoint_of_matrix: Vec::new(),
            hides_nan: false,
        }
    }

    fn expect_vectors(&self) {
        assert!(
            !self.hides_nan,
            "cannot differentiate the vectors of a repeated eigenvalue or singular value, or of a \
             singular value that is zero: they have no derivative"
        );
    }

    fn touched(&mut self, uses_vectors: bool) -> &mut (S, Option<U>, Option<V>) {
        if uses_vectors {
            self.expect_vectors();
        }
        if !self.adjoint_of_matrix.is_empty() {
            refuse_touched();
        }
        self.tangent_of_matrix.clear();
        &mut self.fields
    }
}

macro_rules! fields {
    ($($name:ident: $Field:ty, $is_vectors:literal, |$fields:ident| $field:expr;)*) => {$(
        impl<S, U: Tangent, V, const VARIANT: u64> Part<Field<{ named(stringify!($name)) }, VARIANT>> for Spectrum<S, U, V> {
            type Part = $Field;

            fn part(&mut self, _: Field<{ named(stringify!($name)) }, VARIANT>) -> &mut $Field {
                let $fields = self.touched($is_vectors);
                $field
            }
        }
    )*};
}

fields! {
    singular_values: S, false, |fields| &mut fields.0;
    u: Option<U>, true, |fields| &mut fields.1;
    v_t: Option<V>, true, |fields| &mut fields.2;
    eigenvalues: S, false, |fields| &mut fields.0;
    eigenvectors: U, true, |fields| fields.1.part(Payload);
}

impl<S: Parts + Tangent, U: Parts + Tangent, V: Parts + Tangent> Parts for Spectrum<S, U, V> {
    const COUNT: usize = 4;

    fn visit(&mut self, cursor: &mut Cursor) {
        self.hides_nan |= cursor.hides_nan;
        if !cursor.adds && cursor.count() > 0 {
            self.expect_vectors();
        }
        self.fields.0.visit(cursor);
        self.fields.1.visit(cursor);
        self.fields.2.visit(cursor);
        cursor.has_vectors = self.fields.1.is_some() || self.fields.2.is_some();

        let matrix = match cursor.is_forward {
            true => &mut self.tangent_of_matrix,
            false => &mut self.adjoint_of_matrix,
        };
        if cursor.adds {
            matrix.resize(cursor.count().max(matrix.len()), 0.0);
        } else if cursor.is_forward && cursor.count() > matrix.len() {
            self.fields.visit_floats(&mut |entry, _| {
                if entry != 0.0 {
                    refuse_touched();
                }
            });
        }
        cursor.meet(matrix);
    }
}

impl<S: Tangent, U: Tangent, V: Tangent> Differentiable for Spectrum<S, U, V> {
    type Tangent = Self;
    not_a_number!();
    const HAS_STANDARD_CLONE: bool = true;

    fn filled_tangent(&self, entry: f64) -> Self {
        Self::of(self.fields.filled_tangent(entry))
    }

    fn fits_tangent(&self, tangent: &Self) -> bool {
        self.fields.fits_tangent(&tangent.fields)
    }

    fn shape_of_floats(&self) -> Shape {
        self.fields.shape_of_floats()
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        // That adjoint has not met the matrix, if the decomposition was a parameter.
        let is_whole = self.adjoint_of_matrix.is_empty();
        self.fields.visit_floats(&mut |entry, epsilon| {
            visitor(if is_whole { entry } else { f64::NAN }, epsilon);
        });
    }
}

impl<S: Tangent, U: Tangent, V: Tangent> Perturb for Spectrum<S, U, V> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.fields.perturb_floats(change);
    }

    fn step_floats(&mut self, scale: f64, along: &Self) {
        self.fields.step_floats(scale, &along.fields);
    }
}

impl<S: Tangent, U: Tangent, V: Tangent> Tangent for Spectrum<S, U, V> {
    fn lazy_zero() -> Self {
        Self::of(Tangent::lazy_zero())
    }

    fn add_adjoint(&mut self, term: Self) {
        self.fields.add_adjoint(term.fields);
        self.hides_nan |= term.hides_nan;
        self.tangent_of_matrix.add_adjoint(term.tangent_of_matrix);
        self.adjoint_of_matrix.add_adjoint(term.adjoint_of_matrix);
    }

    fn coarsest_epsilon(depth: u8) -> f64 {
        S::coarsest_epsilon(depth)
    }
}

pub type Singular<F, R, C> = Spectrum<
    OVector<F, DimMinimum<R, C>>,
    OMatrix<F, R, DimMinimum<R, C>>,
    OMatrix<F, DimMinimum<R, C>, C>,
>;
pub type Eigen<F, D> = Spectrum<OVector<F, D>, OMatrix<F, D, D>, F>;

macro_rules! decompositions {
    ($([$($generics:tt)*] $Type:ty => $Tangent:ty where [$($bounds:tt)*], |$this:ident| $fields:expr;)*) => {$(
        impl<F: Real + RealField, $($generics)*> Differentiable for $Type where $($bounds)* {
            type Tangent = $Tangent;
            not_a_number!();
            const HAS_STANDARD_CLONE: bool = true;

            fn filled_tangent(&self, entry: f64) -> $Tangent {
                let $this = self;
                Spectrum::of($fields.filled_tangent(entry))
            }

            fn fits_tangent(&self, tangent: &$Tangent) -> bool {
                let $this = self;
                $fields.fits_tangent(&tangent.fields)
            }

            fn shape_of_floats(&self) -> Shape {
                let $this = self;
                $fields.shape_of_floats()
            }

            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                let $this = self;
                $fields.visit_floats(visitor);
            }
        }
    )*};
}

decompositions! {
    [R: DimMin<C>, C: Dim] SVD<F, R, C> => Singular<F, R, C> where [
        DefaultAllocator: Allocator<DimMinimum<R, C>, C> + Allocator<R, DimMinimum<R, C>> + Allocator<DimMinimum<R, C>>,
        OVector<F, DimMinimum<R, C>>: Tangent,
        OMatrix<F, R, DimMinimum<R, C>>: Tangent,
        OMatrix<F, DimMinimum<R, C>, C>: Tangent,
    ], |svd| (&svd.singular_values, svd.u.as_ref(), svd.v_t.as_ref());
    [D: Dim] SymmetricEigen<F, D> => Eigen<F, D> where [
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
        OVector<F, D>: Tangent,
        OMatrix<F, D, D>: Tangent,
    ], |eigen| (&eigen.eigenvalues, Some(&eigen.eigenvectors), None::<F>);
}

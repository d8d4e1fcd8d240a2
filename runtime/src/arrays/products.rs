//! `dot`, with every operand as a matrix.

use super::adjoint::{from_list, into_list, is_wanted, open, shaped, target};
use super::backs::{Back2, record2};
use super::kept::Kept;
use super::{ArraySink, Rank, Scalar, pool};
use crate::adjoint::slot::Sink;
use crate::data::Tangent;
use crate::rules::call::Call;
use crate::tape::Tape;
use ndarray::linalg::Dot;
use ndarray::{
    Array, Array2, ArrayBase, ArrayRef, ArrayView2, Axis, Data, Dimension, Ix1, Ix2, IxDyn,
};

/// The ranks that `dot` takes. `Product` is its result.
pub trait Factors<A: Scalar, E: Rank>: Rank {
    type Product: Tangent;

    fn plain(left: &ArrayRef<A, Self>, right: &ArrayRef<A, E>) -> Self::Product;
    /// `has` says whether the result has the rows of the product, and its columns.
    fn result(product: Array2<A>, has: [bool; 2]) -> Self::Product;
    fn matrix(seed: Self::Product) -> Array2<A>;
}

macro_rules! factors {
    ($($D:ty, $E:ty => $Product:ty, |$product:ident, $has:pat_param| $output:expr, |$seed:ident| $matrix:expr;)*) => {$(
        impl<A: Scalar> Factors<A, $E> for $D {
            type Product = $Product;

            #[track_caller]
            fn plain(left: &ArrayRef<A, $D>, right: &ArrayRef<A, $E>) -> $Product {
                Dot::dot(left, right)
            }

            #[inline]
            fn result($product: Array2<A>, $has: [bool; 2]) -> $Product {
                $output
            }

            #[inline]
            fn matrix($seed: $Product) -> Array2<A> {
                $matrix
            }
        }
    )*};
}

factors! {
    Ix1, Ix1 => A, |product, _| { let value = product[[0, 0]]; pool::recycle(product); value },
        |seed| pool::filled(Ix2(1, 1), seed);
    Ix1, Ix2 => Array<A, Ix1>, |product, _| from_list(into_list(product)), |seed| from_list(into_list(seed));
    Ix2, Ix1 => Array<A, Ix1>, |product, _| from_list(into_list(product)), |seed| from_list(into_list(seed));
    Ix2, Ix2 => Array2<A>, |product, _| product, |seed| seed;
    IxDyn, IxDyn => Array<A, IxDyn>, |product, has| {
        let absent = [1, 0].into_iter().filter(|&axis| !has[axis]);
        absent.fold(product.into_dyn(), |all, axis| all.remove_axis(Axis(axis)))
    }, |seed| from_list(into_list(seed));
}

/// A vector gets the axis `missing`. `None` for any other rank.
#[inline]
fn matrix<S: Data, D: Dimension>(
    array: ArrayBase<S, D>,
    missing: usize,
) -> Option<ArrayBase<S, Ix2>> {
    match array.ndim() {
        1 => Some(array.into_dimensionality::<Ix1>().ok()?.insert_axis(Axis(missing))),
        _ => array.into_dimensionality().ok(),
    }
}

/// What the reverse sweep has of one factor.
pub(super) struct Factor<'t, A, D> {
    shape: &'t D,
    /// The axis that it lacks, if it is a vector.
    missing: usize,
    is_wanted: bool,
    is_transposed: bool,
    kept: Option<Kept<'t, A, D>>,
}

impl<A, D> Clone for Factor<'_, A, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, D> Copy for Factor<'_, A, D> {}

impl<'t, A: Scalar, D: Rank> Factor<'t, A, D> {
    /// `wanted` is for the left factor and the right one, and `side` says which this is.
    pub(super) fn new(
        array: &ArrayRef<A, D>,
        side: usize,
        wanted: [bool; 2],
        tape: &'t Tape,
    ) -> Self {
        let keep = || match A::IS_REAL {
            true => Kept::of(array, tape),
            false => Kept::of(array.mapv(A::conjugate), tape),
        };
        Factor {
            shape: tape.own(array.raw_dim()),
            missing: side,
            is_wanted: wanted[side],
            is_transposed: !array.is_standard_layout() && array.t().is_standard_layout(),
            kept: wanted[1 - side].then(keep),
        }
    }

    fn adjoint(self) -> Option<ArrayView2<'t, A>> {
        Some(matrix(self.kept?.view(), self.missing)?.reversed_axes())
    }

    /// Adds `a b` to its adjoint.
    fn add(self, mut sink: ArraySink<A, D>, a: ArrayView2<A>, b: ArrayView2<A>) {
        // The adjoint of a transpose is turned back before it is added, so it is laid out for that.
        let (sum, adds) = match &mut sink {
            Sink::Lazy(fresh) if fresh.is_empty() && self.is_transposed => {
                let turned = super::views::axes_of(self.shape, |at| self.shape[1 - at]);
                **fresh = pool::scratch(turned).reversed_axes();
                (open(sink, self.shape), false)
            }
            _ => target(sink, self.shape).map_or((None, false), |(sum, adds)| (Some(sum), adds)),
        };
        if let Some(sum) = sum.and_then(|sum| matrix(sum, self.missing)) {
            A::multiply(a, b, sum, adds);
        }
    }
}

pub(super) fn pull_product<A: Scalar, D: Rank, E: Rank>(
    seed: ArrayView2<A>,
    (left, left_sink): (Factor<A, D>, ArraySink<A, D>),
    (right, right_sink): (Factor<A, E>, ArraySink<A, E>),
) {
    if let Some(other) = right.adjoint().filter(|_| left.is_wanted && is_wanted(&left_sink)) {
        left.add(left_sink, seed, other);
    }
    if let Some(other) = left.adjoint().filter(|_| right.is_wanted && is_wanted(&right_sink)) {
        right.add(right_sink, other, seed);
    }
}

type Dotted<'t, A, D, E> = Back2<'t, <D as Factors<A, E>>::Product, ArrayRef<A, D>, ArrayRef<A, E>>;

extension! {
    DotRule<A: Scalar, D: Rank> for ArrayRef<A, D> {
        fn differentiable_dot['t, E: Rank](&self, other: &ArrayRef<A, E>, call: Call<'t>)
            -> (D::Product, Dotted<'t, A, D, E>) where [D: Factors<A, E>]
        {
            let matrices = matrix(self.view(), 0).zip(matrix(other.view(), 1));
            let Some((a, b)) = matrices.filter(|(a, b)| a.ncols() == b.nrows()) else {
                D::plain(self, other);
                unreachable!("ndarray refuses these shapes");
            };
            let (shape, has) = (Ix2(a.nrows(), b.ncols()), [self.ndim() == 2, other.ndim() == 2]);
            // ndarray's own product is in column-major order if both factors are.
            let mut product = match has == [true; 2] && a.strides()[0] == 1 && b.strides()[0] == 1 {
                true => pool::scratch(Ix2(shape[1], shape[0])).reversed_axes(),
                false => pool::scratch(shape),
            };
            A::multiply(a, b, product.view_mut(), false);
            let wanted = [call.wants(0), call.wants(1)];
            let (left, right) = (Factor::new(self, 0, wanted, call.tape), Factor::new(other, 1, wanted, call.tape));
            let back = record2(call.tape, move |seed, (left_sink, right_sink)| {
                if let Some(seed) = shaped(D::matrix(seed), &shape) {
                    pull_product(seed.view(), (left, left_sink), (right, right_sink));
                    pool::recycle(seed);
                }
            });
            (D::result(product, has), back)
        }
    }
}

//! `dot` and `kron`, with every operand as a matrix.

use super::adjoint::{from_list, give, into_list, open, open_unless_zero, shaped, target};
use super::kept::Kept;
use super::tangents::conjugate;
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::Tangent;
use crate::dense::contraction::Sum;
use crate::dense::forms;
use crate::dense::forms::{Form, Kronecker};
use crate::kernels::matrix::{Matrix, Order};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, Way, supports};
use crate::linear::twins::call::Call;
use crate::tape::Tape;
use core::marker::PhantomData;
use ndarray::linalg::Dot;
use ndarray::{
    Array, Array2, ArrayBase, ArrayRef, ArrayRef2, Axis, Data, Dimension, Ix1, Ix2, IxDyn,
};

/// The ranks that `dot` takes. `Product` is its result.
pub trait Factors<A: Scalar, E: Rank>: Rank {
    type Product: Tangent;

    fn plain(left: &ArrayRef<A, Self>, right: &ArrayRef<A, E>) -> Self::Product;
    /// `has` says whether the result has the rows of the product, and its columns.
    fn result(product: Array2<A>, has: [bool; 2]) -> Self::Product;
    fn matrix(seed: Self::Product) -> Array2<A>;
    /// For a product of two vectors, which may be too short to repay being made matrices.
    fn number(_seed: &Self::Product) -> Option<A> {
        None
    }
}

macro_rules! factors {
    ($($D:ty, $E:ty => $Product:ty, |$product:ident, $has:pat_param| $output:expr, |$seed:ident| $matrix:expr $(, $number:ident)?;)*) => {$(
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

            $(#[inline]
            fn $number(seed: &A) -> Option<A> {
                Some(*seed)
            })?
        }
    )*};
}

factors! {
    Ix1, Ix1 => A, |product, _| { let value = product[[0, 0]]; pool::recycle(product); value },
        |seed| pool::filled(Ix2(1, 1), seed), number;
    Ix1, Ix2 => Array<A, Ix1>, |product, _| from_list(into_list(product)), |seed| from_list(into_list(seed));
    Ix2, Ix1 => Array<A, Ix1>, |product, _| from_list(into_list(product)), |seed| from_list(into_list(seed));
    Ix2, Ix2 => Array2<A>, |product, _| product, |seed| seed;
    IxDyn, IxDyn => Array<A, IxDyn>, |product, has| {
        let absent = [1, 0].into_iter().filter(|&axis| !has[axis]);
        absent.fold(product.into_dyn(), |all, axis| all.remove_axis(Axis(axis)))
    }, |seed| from_list(into_list(seed));
}

/// A vector gets the axis `missing`. `None` for any other rank.
#[inline(always)]
fn matrix<S: Data, D: Dimension>(
    array: ArrayBase<S, D>,
    missing: usize,
) -> Option<ArrayBase<S, Ix2>> {
    match array.ndim() {
        1 => {
            // With an axis that the optimiser does not know, `insert_axis` calls `memcpy`.
            let column = array.into_dimensionality::<Ix1>().ok()?.insert_axis(Axis(1));
            Some(if missing == 0 { column.reversed_axes() } else { column })
        }
        _ => array.into_dimensionality().ok(),
    }
}

/// What the sweeps have of one factor.
struct Factor<'t, A, D> {
    shape: &'t D,
    /// The axis that it lacks, if it is a vector.
    missing: u8,
    is_wanted: bool,
    is_transposed: bool,
    /// Its conjugate, if the other factor is varied.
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(array: &ArrayRef<A, D>, side: usize, wanted: [bool; 2], tape: &'t Tape) -> Self {
        let keep = || match A::IS_REAL {
            true => Kept::of(array, tape),
            false => Kept::of(array.mapv(A::conjugate), tape),
        };
        Factor {
            shape: tape.own(array.raw_dim()),
            missing: side as u8,
            is_wanted: wanted[side],
            is_transposed: array.ndim() == 2
                && !array.is_standard_layout()
                && array.t().is_standard_layout(),
            kept: wanted[1 - side].then(keep),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn conjugate(self) -> Option<Matrix<'t, A>> {
        matrix(self.kept?.view(), self.missing.into()).map(Matrix::from)
    }

    /// The conjugate of its tangent, unless that is a lazy zero.
    fn tangent(self, sink: ArraySink<A, D>) -> Option<Array2<A>> {
        let tangent = open_unless_zero(sink, self.shape).filter(|_| self.is_wanted)?;
        let mut tangent = pool::copy(&matrix(tangent, self.missing.into())?);
        conjugate(&mut tangent);
        Some(tangent)
    }

    /// Its adjoint, if it `gains` a term.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sum<'s>(self, mut sink: ArraySink<'s, A, D>, gains: bool) -> Option<Sum<'s, A>> {
        if !gains || !self.is_wanted {
            return None;
        }
        // The adjoint of a transpose is turned back before it is added, so it is laid out for that.
        let (sum, adds) = match &mut sink {
            Sink::Lazy(fresh) if fresh.is_empty() && self.is_transposed => {
                let turned = super::views::axes_of(self.shape, |at| self.shape[1 - at]);
                **fresh = pool::scratch(turned).reversed_axes();
                (open(sink, self.shape)?, false)
            }
            _ => target(sink, self.shape)?,
        };
        Some(Sum { cells: matrix(sum, self.missing.into())?.into(), adds })
    }
}

/// The factors of a product of the form `P`, and its size as a matrix.
pub struct Product<'t, A, D, E, P = forms::Product>(
    Factor<'t, A, D>,
    Factor<'t, A, E>,
    Ix2,
    PhantomData<P>,
);

impl<A, D, E, P> Clone for Product<'_, A, D, E, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, D, E, P> Copy for Product<'_, A, D, E, P> {}

/// The conjugates of the factors' tangents.
type Tangents<A> = [Option<Array2<A>>; 2];

fn matrices<A>(tangents: &Tangents<A>) -> forms::Factors<'_, A> {
    tangents.each_ref().map(|it| it.as_ref().map(|it| it.view().into()))
}

impl<'t, A: Scalar, D: Rank, E: Rank> Product<'t, A, D, E> {
    #[inline]
    pub(super) fn new(
        a: &ArrayRef<A, D>,
        b: &ArrayRef<A, E>,
        wanted: [bool; 2],
        tape: &'t Tape,
    ) -> Self {
        let side = |shape: &[usize], axis: usize| if shape.len() == 2 { shape[axis] } else { 1 };
        Self::of_size(a, b, Ix2(side(a.shape(), 0), side(b.shape(), 1)), wanted, tape)
    }
}

impl<'t, A: Scalar, D: Rank, E: Rank, P: Form> Product<'t, A, D, E, P> {
    #[inline]
    fn of_size(
        a: &ArrayRef<A, D>,
        b: &ArrayRef<A, E>,
        size: Ix2,
        wanted: [bool; 2],
        tape: &'t Tape,
    ) -> Self {
        Product(Factor::new(a, 0, wanted, tape), Factor::new(b, 1, wanted, tape), size, PhantomData)
    }

    /// Whether the result has the rows of the product, and its columns.
    fn has(self) -> [bool; 2] {
        [self.0.shape.ndim() == 2, self.1.shape.ndim() == 2]
    }

    pub(super) fn shape(self) -> Ix2 {
        self.2
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn conjugates(self) -> forms::Factors<'t, A> {
        [self.0.conjugate(), self.1.conjugate()]
    }

    #[inline]
    pub(super) fn pull_matrix(
        self,
        seed: Matrix<A>,
        left: ArraySink<A, D>,
        right: ArraySink<A, E>,
    ) {
        self.pull_by(self.conjugates(), seed, left, right);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_by(
        self,
        [a, b]: forms::Factors<A>,
        seed: Matrix<A>,
        left: ArraySink<A, D>,
        right: ArraySink<A, E>,
    ) {
        P::pull(
            seed,
            [a, b],
            [self.0.sum(left, b.is_some()), self.1.sum(right, a.is_some())],
            false,
        );
    }

    pub(super) fn tangents(self, left: ArraySink<A, D>, right: ArraySink<A, E>) -> Tangents<A> {
        [self.0.tangent(left), self.1.tangent(right)]
    }

    pub(super) fn push_matrix(self, tangents: &Tangents<A>) -> Array2<A> {
        let mut sum = pool::filled(self.shape(), A::lazy_zero());
        P::push(self.conjugates(), matrices(tangents), sum.view_mut().into(), false);
        conjugate(&mut sum);
        sum
    }

    /// Those of second order: what each factor gains through the other's tangent.
    pub(super) fn terms(
        self,
        seed: Array2<A>,
        tangents: &Tangents<A>,
    ) -> (Array<A, D>, Array<A, E>) {
        let (mut left, mut right) = Tangent::lazy_zero();
        if let Some(seed) = shaped(seed, &self.shape()) {
            self.pull_by(
                matrices(tangents),
                seed.view().into(),
                Sink::Lazy(&mut left),
                Sink::Lazy(&mut right),
            );
        }
        (left, right)
    }

    fn sweep(
        self,
        way: Way<D::Product>,
        mut left: ArraySink<A, D>,
        mut right: ArraySink<A, E>,
    ) -> Option<D::Product>
    where
        D: Factors<A, E>,
    {
        let curves = self.0.is_wanted && self.1.is_wanted;
        match way {
            Way::Pull(seed, second_order) => {
                let seed = D::matrix(seed);
                if let Some((first, second)) =
                    second_order.filter(|_| curves).and_then(|it| it.exchange_whole(&seed))
                {
                    give(left.reborrow(), first);
                    give(right.reborrow(), second);
                }
                let seed = shaped(seed, &self.shape())?;
                self.pull_matrix(seed.view().into(), left, right);
                pool::recycle(seed);
                None
            }
            Way::Push(second_order) => {
                let tangents = self.tangents(left, right);
                if let Some(curvature) = second_order.filter(|_| curves) {
                    curvature
                        .make_whole_terms(|seed: &Array2<A>| self.terms(seed.clone(), &tangents));
                }
                let tangent = self.push_matrix(&tangents);
                tangents.into_iter().flatten().for_each(pool::recycle);
                Some(D::result(tangent, self.has()))
            }
        }
    }
}

fn multiplied<A: Scalar, D: Factors<A, E>, E: Rank>(
    left: &ArrayRef<A, D>,
    right: &ArrayRef<A, E>,
) -> D::Product {
    let matrices = matrix(left.view(), 0).zip(matrix(right.view(), 1));
    let Some((a, b)) = matrices.filter(|(a, b)| a.ncols() == b.nrows()) else {
        D::plain(left, right);
        unreachable!("ndarray refuses these shapes");
    };
    let (shape, has) = (Ix2(a.nrows(), b.ncols()), [left.ndim() == 2, right.ndim() == 2]);
    // ndarray's own product is in column-major order if both factors are.
    let mut product = match has == [true; 2] && a.strides()[0] == 1 && b.strides()[0] == 1 {
        true => pool::scratch(Ix2(shape[1], shape[0])).reversed_axes(),
        false => pool::scratch(shape),
    };
    A::multiply(a.into(), b.into(), product.view_mut().into(), false);
    D::result(product, has)
}

type Sinks<'a, A, D, E> = (ArraySink<'a, A, D>, ArraySink<'a, A, E>);

supports!([A, D, E, P] Product<'_, A, D, E, P>);

impl<'a, A: Scalar, D: Factors<A, E>, E: Rank, P: Form> Pullback<D::Product, Sinks<'a, A, D, E>>
    for Product<'_, A, D, E, P>
{
    #[inline]
    fn pull(self, seed: D::Product, (left, right): Sinks<'a, A, D, E>) {
        match D::number(&seed) {
            Some(seed) => self.pull_by(
                self.conjugates(),
                Matrix::of(&[seed], [1, 1], Order::RowMajor),
                left,
                right,
            ),
            None => _ = self.sweep(Way::Pull(seed, None), left, right),
        }
    }

    fn push(
        self,
        blank: D::Product,
        (left, right): Sinks<'a, A, D, E>,
        second_order: SecondOrder,
    ) -> D::Product {
        self.sweep(Way::Push(second_order), left, right).unwrap_or(blank)
    }

    fn pull_curved(
        self,
        seed: D::Product,
        (left, right): Sinks<'a, A, D, E>,
        curvature: &Curvature,
    ) {
        self.sweep(Way::Pull(seed, Some(curvature)), left, right);
    }
}

pub type KroneckerProduct<'t, A> = Product<'t, A, Ix2, Ix2, Kronecker>;

pub(super) fn kronecker<'t, A: Scalar>(
    a: &ArrayRef2<A>,
    b: &ArrayRef2<A>,
    call: Call<'t>,
) -> KroneckerProduct<'t, A> {
    let (size, wanted) =
        (Ix2(a.nrows() * b.nrows(), a.ncols() * b.ncols()), [call.wants(0), call.wants(1)]);
    Product::of_size(a, b, size, wanted, call.tape)
}

extension! {
    DotRule<A: Scalar, D: Rank> for ArrayRef<A, D> {
        fn differentiable_dot['t, E: Rank](&self, other: &ArrayRef<A, E>, call: Call<'t>)
            -> (D::Product, Product<'t, A, D, E>) where [D: Factors<A, E>]
        {
            let value = if D::NDIM == Some(1) && E::NDIM == Some(1) { D::plain(self, other) } else { multiplied(self, other) };
            (value, Product::new(self, other, [call.wants(0), call.wants(1)], call.tape))
        }
    }
}

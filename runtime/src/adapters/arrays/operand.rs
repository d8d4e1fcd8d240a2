//! What the rules of arrays are generic over.

use super::arithmetic::Arithmetic;
use crate::data::{Real, Tangent};
use crate::dense::element::Element;
use crate::scalar::complex_operators::Formula;
use crate::scalar::operators::{Primitive, ZeroTest};
use crate::scalar::{complex_operators, operators};
use core::ops::Rem;
use ndarray::{Array, ArrayBase, ArrayRef, Data, Dimension, LinalgScalar};
use num_complex::Complex;

/// Every dimension type has this, but generic code has to be told.
pub trait Rank: Dimension + 'static {}

impl<D: Dimension + 'static> Rank for D {}

/// An element that ndarray's operators have a derivative for.
pub trait Scalar: Element + LinalgScalar + Rem<Output = Self> {
    /// What each operand of `Op` gains from a seed.
    fn terms<Op: Arithmetic>(seed: Self, left: Self, right: Self) -> [Self; 2];
    /// The tangents of those for a seed that stands still, where `Op` curves.
    fn curved<Op: Arithmetic>(
        seed: Self,
        tangents: [Self; 2],
        left: Self,
        right: Self,
    ) -> [Self; 2];
}

impl<F: Real> Scalar for F {
    #[inline(always)]
    fn terms<Op: Arithmetic>(seed: F, left: F, right: F) -> [F; 2] {
        let ([mut a, mut b], kept) = ([F::lazy_zero(); 2], Primitive::<Op>::keep(left, right));
        let seed = (seed, Some(kept), Some(right), ZeroTest::Mask);
        <F as Primitive<Op>>::pull(seed, Some(&mut a), Some(&mut b));
        [a, b]
    }

    #[inline(always)]
    fn curved<Op: Arithmetic>(seed: F, tangents: [F; 2], left: F, right: F) -> [F; 2] {
        let kept = Primitive::<Op>::keep(left, right);
        <Op as operators::Formula>::curved(seed, tangents, kept, right, ZeroTest::Mask)
    }
}

impl<F: Real> Scalar for Complex<F> {
    #[inline(always)]
    fn terms<Op: Arithmetic>(seed: Self, left: Self, right: Self) -> [Self; 2] {
        let [mut a, mut b] = [Self::lazy_zero(); 2];
        let kept = <Op as Formula>::keep(left, right, Op::apply(left, right));
        complex_operators::pull::<Op, F>(
            seed,
            [Some(kept), Some(right)],
            Some(&mut a),
            Some(&mut b),
            None,
        );
        [a, b]
    }

    #[inline(always)]
    fn curved<Op: Arithmetic>(
        seed: Self,
        tangents: [Self; 2],
        left: Self,
        right: Self,
    ) -> [Self; 2] {
        <Op as Formula>::curved(seed, tangents, left, right)
    }
}

/// An array or a view, or a reference to one. An owned array gives up its memory for reuse.
pub trait Tensor: Sized {
    /// The type of an element.
    type Elem;
    /// The dimension type, such as `Ix2`.
    type Dim: Dimension;

    #[doc(hidden)]
    fn as_array(&self) -> &ArrayRef<Self::Elem, Self::Dim>;

    #[doc(hidden)]
    #[inline]
    fn try_owned(self) -> Result<Array<Self::Elem, Self::Dim>, Self> {
        Err(self)
    }
}

impl<S: Data, D: Dimension> Tensor for ArrayBase<S, D> {
    type Elem = S::Elem;
    type Dim = D;

    #[inline]
    fn as_array(&self) -> &ArrayRef<S::Elem, D> {
        self
    }

    #[inline]
    fn try_owned(self) -> Result<Array<S::Elem, D>, Self> {
        self.try_into_owned_nocopy()
    }
}

impl<A, D: Dimension> Tensor for &ArrayRef<A, D> {
    type Elem = A;
    type Dim = D;

    #[inline]
    fn as_array(&self) -> &ArrayRef<A, D> {
        self
    }
}

impl<T: Tensor> Tensor for &T {
    type Elem = T::Elem;
    type Dim = T::Dim;

    #[inline]
    fn as_array(&self) -> &ArrayRef<T::Elem, T::Dim> {
        T::as_array(self)
    }
}

//! What the rules of arrays are generic over.

use super::arithmetic::Arithmetic;
use crate::data::{Real, Tangent};
use crate::rules::complex_operators::{self, Formula};
use crate::rules::operators::{self, Primitive, ZeroTest};
use crate::rules::{slopes, zeros};
use core::ops::{Neg, Rem};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView2, ArrayViewMut2, Data, Dimension, LinalgScalar,
};
use num_complex::Complex;

/// Every dimension type has this, but generic code has to be told.
pub trait Rank: Dimension + 'static {}

impl<D: Dimension + 'static> Rank for D {}

/// An element that arithmetic on arrays has a derivative for.
pub trait Scalar:
    LinalgScalar + Neg<Output = Self> + Rem<Output = Self> + Default + Tangent<Saved = Self>
{
    const IS_REAL: bool;

    /// What each operand of `Op` gains from a seed.
    fn terms<Op: Arithmetic>(seed: Self, left: Self, right: Self) -> [Self; 2];
    /// The tangent of the slope by each operand, where `Op` curves.
    fn slope_tangents<Op: Arithmetic>(tangents: [Self; 2], left: Self, right: Self) -> [Self; 2];
    /// As `kernels::multiply`.
    fn multiply(a: ArrayView2<Self>, b: ArrayView2<Self>, out: ArrayViewMut2<Self>, adds: bool);
    /// The product by the zero rule.
    fn times(self, other: Self) -> Self;
    fn is_finite_scalar(self) -> bool;
    fn conjugate(self) -> Self;
    fn of_count(count: usize) -> Self;
}

impl<F: Real> Scalar for F {
    const IS_REAL: bool = true;

    #[inline(always)]
    fn terms<Op: Arithmetic>(seed: F, left: F, right: F) -> [F; 2] {
        let ([mut a, mut b], kept) = ([F::lazy_zero(); 2], Primitive::<Op>::keep(left, right));
        let seed = (seed, Some(kept), Some(right), ZeroTest::Mask);
        <F as Primitive<Op>>::pull(seed, Some(&mut a), Some(&mut b));
        [a, b]
    }

    #[inline(always)]
    fn slope_tangents<Op: Arithmetic>(tangents: [F; 2], left: F, right: F) -> [F; 2] {
        <Op as operators::Formula>::slope_tangents(
            tangents,
            Primitive::<Op>::keep(left, right),
            right,
        )
    }

    #[inline]
    fn multiply(a: ArrayView2<F>, b: ArrayView2<F>, out: ArrayViewMut2<F>, adds: bool) {
        crate::kernels::multiply(a, b, out, adds);
    }

    #[inline(always)]
    fn times(self, other: F) -> F {
        zeros::times(self, other)
    }

    #[inline(always)]
    fn is_finite_scalar(self) -> bool {
        self.is_finite()
    }

    #[inline(always)]
    fn conjugate(self) -> F {
        self
    }

    #[inline(always)]
    fn of_count(count: usize) -> F {
        F::from_widened(count as f64)
    }
}

impl<F: Real> Scalar for Complex<F> {
    const IS_REAL: bool = false;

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
    fn slope_tangents<Op: Arithmetic>(tangents: [Self; 2], left: Self, right: Self) -> [Self; 2] {
        <Op as Formula>::slope_tangents(tangents, left, right)
    }

    fn multiply(
        a: ArrayView2<Self>,
        b: ArrayView2<Self>,
        mut out: ArrayViewMut2<Self>,
        adds: bool,
    ) {
        if !adds {
            out.fill(Self::of_count(0));
        }
        ndarray::linalg::general_mat_mul(Self::of_count(1), &a, &b, Self::of_count(1), &mut out);
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        slopes::along(self, other)
    }

    #[inline(always)]
    fn is_finite_scalar(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }

    #[inline(always)]
    fn conjugate(self) -> Self {
        self.conj()
    }

    #[inline(always)]
    fn of_count(count: usize) -> Self {
        F::of_count(count).into()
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

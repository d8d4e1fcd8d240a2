//! What the rules of arrays are generic over.

use super::pool;
use crate::data::{Real, Tangent};
use core::ops::Neg;
use ndarray::{Array, ArrayBase, ArrayRef, Data, Dimension, LinalgScalar};
use num_complex::Complex;

/// Every dimension type has this, but generic code has to be told.
pub trait Rank: Dimension + 'static {}

impl<D: Dimension + 'static> Rank for D {}

/// An element that arithmetic on arrays has a derivative for.
pub trait Scalar: LinalgScalar + Neg<Output = Self> + Tangent<Saved = Self> {
    fn conjugate(self) -> Self;
    fn of_count(count: usize) -> Self;
}

impl<F: Real> Scalar for F {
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

    /// In standard layout. It is copied only if it has to be.
    #[doc(hidden)]
    fn into_standard(self) -> Array<Self::Elem, Self::Dim>
    where
        Self::Elem: Tangent,
    {
        let owned = if self.as_array().is_standard_layout() { self.try_owned() } else { Err(self) };
        owned.unwrap_or_else(|this| pool::copy(this.as_array()))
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

//! The real and complex numbers that arrays hold.

use super::buffer::Buffer;
use crate::data::cascade::total;
use crate::data::{Real, Tangent, zeros};
use crate::kernels::matrix::{Cells, Matrix, Order, count};
use crate::kernels::multiply;
use crate::scalar::slopes;
use core::ops::{Div, Neg, Sub};
use num_complex::Complex;
use num_traits::{One, Zero};

/// An element that arithmetic on arrays has a derivative for.
pub trait Element:
    Copy
    + Zero
    + One
    + Sub<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Default
    + Tangent<Saved = Self>
{
    const IS_REAL: bool;

    /// As `kernels::multiply`.
    fn multiply(a: Matrix<Self>, b: Matrix<Self>, out: Cells<Self>, adds: bool);
    /// These two keep the zero rule.
    fn times(self, other: Self) -> Self;
    #[inline]
    fn dot(x: &[Self], y: &[Self]) -> Self {
        total(x.iter().zip(y).map(|(&x, &y)| x.times(y)))
    }

    fn is_finite_scalar(self) -> bool;
    fn conjugate(self) -> Self;
    fn of_count(count: usize) -> Self;
}

impl<F: Real> Element for F {
    const IS_REAL: bool = true;

    #[inline]
    fn multiply(a: Matrix<F>, b: Matrix<F>, out: Cells<F>, adds: bool) {
        multiply(a, b, out, adds);
    }

    #[inline(always)]
    fn times(self, other: F) -> F {
        zeros::times(self, other)
    }

    #[inline(always)]
    fn dot(x: &[F], y: &[F]) -> F {
        zeros::dot(x, y)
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

impl<F: Real> Element for Complex<F> {
    const IS_REAL: bool = false;

    /// As one real product: each entry of `a` is a row of two floats, and each of `b` a square.
    fn multiply(a: Matrix<Self>, b: Matrix<Self>, out: Cells<Self>, adds: bool) {
        let sizes = [
            [a.rows(), 2 * a.columns()],
            b.size().map(|side| 2 * side),
            [a.rows(), 2 * b.columns()],
        ];
        let [mut left, mut right, mut sums] = sizes.map(|size| Buffer::<F>::scratch(count(size)));
        let pairs = left.as_chunks_mut().0;
        a.for_positions(|i, j| pairs[i * a.columns() + j] = [a.at(i, j).re, a.at(i, j).im]);
        let pairs = right.as_chunks_mut().0;
        b.for_positions(|i, j| {
            let Complex { re, im } = *b.at(i, j);
            pairs[2 * i * b.columns() + j] = [re, im];
            pairs[(2 * i + 1) * b.columns() + j] = [-im, re];
        });
        multiply(
            Matrix::of(&left, sizes[0], Order::RowMajor),
            Matrix::of(&right, sizes[1], Order::RowMajor),
            Cells::writing(&mut sums, sizes[2], Order::RowMajor),
            false,
        );
        for (entry, &[re, im]) in out.iter().zip(sums.as_chunks().0) {
            entry.set(if adds { entry.get() + Complex::new(re, im) } else { Complex::new(re, im) });
        }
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

/// Zero if either is.
#[inline(always)]
pub fn times<A: Element>(factor: A, slope: A) -> A {
    factor.times(slope)
}

/// What a seed gives through a slope, or through the tangent of one.
#[inline(always)]
pub fn times_conjugate<A: Element>(seed: A, slope: A) -> A {
    seed.times(slope.conjugate())
}

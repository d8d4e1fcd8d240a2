//! A number with its first and second derivatives by `N` variables, which differentiates a series
//! term by term. With none it is a plain float.

use crate::data::zeros::times;
use core::array::from_fn;
use core::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Jet<const N: usize> {
    pub value: f64,
    pub first: [f64; N],
    pub second: [[f64; N]; N],
}

impl<const N: usize> Jet<N> {
    pub const NAN: Self = Jet { value: f64::NAN, first: [f64::NAN; N], second: [[f64::NAN; N]; N] };

    /// The derivatives are computed only if there are any. Those past `N` are dropped.
    #[inline]
    pub fn new<const M: usize>(
        value: f64,
        derivatives: impl FnOnce() -> ([f64; M], [[f64; M]; M]),
    ) -> Self {
        if N == 0 {
            return value.into();
        }
        let (first, second) = derivatives();
        Jet { value, first: from_fn(|i| first[i]), second: from_fn(|i| from_fn(|j| second[i][j])) }
    }

    #[inline]
    pub fn linear<const M: usize>(value: f64, slopes: [f64; M]) -> Self {
        Self::new(value, || (slopes, [[0.0; M]; M]))
    }

    #[inline]
    pub fn variable(value: f64, at: usize) -> Self {
        Jet { first: from_fn(|i| f64::from(i == at)), ..value.into() }
    }

    /// The same function of its variables in the opposite order.
    pub fn reversed(mut self) -> Self {
        self.first.reverse();
        self.second.reverse();
        self.second.iter_mut().for_each(|row| row.reverse());
        self
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.value == 0.0 && self.first == [0.0; N]
    }

    /// Whether adding it would leave each part of `sum` as it is, with digits to spare. A subnormal
    /// part may never round to zero.
    #[inline]
    pub fn is_negligible_in(self, sum: Self) -> bool {
        let excess = self.zip(sum, |term, sum| f64::from(term.abs() > 1e-18 * sum.abs() + 1e-321));
        let parts = excess.first.iter().chain(excess.second.as_flattened());
        parts.sum::<f64>() + excess.value == 0.0
    }

    /// The exponential, whose value the caller has.
    #[inline]
    pub fn exp_with_value(self, value: f64) -> Self {
        let first = self.first.map(|slope| times(value, slope));
        let second =
            |i: usize, j: usize| times(first[i], self.first[j]) + times(value, self.second[i][j]);
        Jet { value, first, second: from_fn(|i| from_fn(|j| second(i, j))) }
    }

    #[inline]
    pub fn exp(self) -> Self {
        self.exp_with_value(libm::exp(self.value))
    }

    pub fn ln_1p(self) -> Self {
        let ratio = self * (1.0 + self.value).recip();
        let second = |i: usize, j: usize| ratio.second[i][j] - ratio.first[i] * ratio.first[j];
        Jet {
            value: libm::log1p(self.value),
            second: from_fn(|i| from_fn(|j| second(i, j))),
            ..ratio
        }
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Jet {
            value: join(self.value, other.value),
            first: from_fn(|i| join(self.first[i], other.first[i])),
            second: from_fn(|i| from_fn(|j| join(self.second[i][j], other.second[i][j]))),
        }
    }

    /// The terms of a product's second derivative that have a first derivative of each factor.
    #[inline]
    fn cross(a: [f64; N], b: [f64; N], i: usize, j: usize) -> f64 {
        a[i] * b[j] + a[j] * b[i]
    }
}

impl<const N: usize> From<f64> for Jet<N> {
    #[inline]
    fn from(value: f64) -> Self {
        Jet { value, first: [0.0; N], second: [[0.0; N]; N] }
    }
}

impl<const N: usize> Neg for Jet<N> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl<const N: usize, T: Into<Jet<N>>> Add<T> for Jet<N> {
    type Output = Self;
    #[inline]
    fn add(self, other: T) -> Self {
        self.zip(other.into(), f64::add)
    }
}

impl<const N: usize, T: Into<Jet<N>>> Sub<T> for Jet<N> {
    type Output = Self;
    #[inline]
    fn sub(self, other: T) -> Self {
        self.zip(other.into(), f64::sub)
    }
}

impl<const N: usize> Mul<f64> for Jet<N> {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.zip(self, |part, _| part * factor)
    }
}

impl<const N: usize> Mul for Jet<N> {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let sum = self * other.value + other * self.value;
        let second = |i: usize, j| sum.second[i][j] + Self::cross(self.first, other.first, i, j);
        let second = from_fn(|i| from_fn(|j| second(i, j)));
        Jet { value: self.value * other.value, first: sum.first, second }
    }
}

impl<const N: usize> Div for Jet<N> {
    type Output = Self;
    #[inline]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        let rest = self - other * value;
        let first = rest.first.map(|part| part / other.value);
        let second =
            |i: usize, j| (rest.second[i][j] - Self::cross(first, other.first, i, j)) / other.value;
        Jet { value, first, second: from_fn(|i| from_fn(|j| second(i, j))) }
    }
}

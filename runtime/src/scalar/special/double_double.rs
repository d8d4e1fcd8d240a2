//! Numbers of about 32 digits, for exponents: `exp` turns their absolute error into a relative one.

use core::f64::consts::{LN_2, SQRT_2};
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The sum of two floats, of which `low` is within the rounding of `high`.
#[derive(Clone, Copy)]
pub struct DoubleDouble {
    pub high: f64,
    pub low: f64,
}

const LN_TWO: DoubleDouble = DoubleDouble { high: LN_2, low: 2.3190468138462996e-17 };

impl DoubleDouble {
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let of_b = high - a;
        Self::unless_infinite(high, (a - (high - of_b)) + (b - of_b))
    }

    #[inline]
    pub fn product(a: f64, b: f64) -> Self {
        Self::unless_infinite(a * b, libm::fma(a, b, -(a * b)))
    }

    #[inline]
    fn unless_infinite(high: f64, low: f64) -> Self {
        DoubleDouble { high, low: if high.is_finite() { low } else { 0.0 } }
    }

    #[inline]
    fn corrected(self, by: f64) -> Self {
        if self.high.is_finite() { Self::sum(self.high, self.low + by) } else { self }
    }

    #[inline]
    pub fn exp(self) -> f64 {
        let power = libm::exp(self.high);
        if power == 0.0 || power.is_infinite() { power } else { power + power * self.low }
    }

    /// `ln(self / other)`, for positive and finite numbers whose ratio need not be one.
    pub fn ln_over(self, other: Self) -> Self {
        let ((mut above, up), (below, down)) = (self.split_exponent(), other.split_exponent());
        let ratio = above.high / below.high;
        let shift = i32::from(ratio > SQRT_2) - i32::from(ratio * SQRT_2 < 1.0);
        above = above.scaled(-shift);
        let tanh = (above - below) / (above + below);
        tanh.atanh().scaled(1) + LN_TWO * f64::from(up - down + shift)
    }

    /// `ln(1 + self / other)`, for a ratio of at most a quarter.
    pub fn ln_1p_over(self, other: f64) -> Self {
        let half = self.scaled(-1);
        (half / (half + other)).atanh().scaled(1)
    }

    pub fn ln(self) -> Self {
        self.ln_over(1.0.into())
    }

    /// Below 0.18. The terms after the fourth are under 1e-7 of the sum, so floats do for them.
    fn atanh(self) -> Self {
        let square = self * self;
        let small =
            (4..15).rev().fold(0.0, |sum, k| sum * square.high + 1.0 / f64::from(2 * k + 1));
        // Over their common denominator, the first coefficients are exact.
        let sum =
            [15.0, 21.0, 35.0].iter().fold(Self::from(105.0 * small), |sum, &k| sum * square + k);
        self + self * square * sum / 105.0
    }

    fn split_exponent(self) -> (Self, i32) {
        let exponent = libm::frexp(self.high).1;
        (self.scaled(-exponent), exponent)
    }

    fn scaled(self, exponent: i32) -> Self {
        let [high, low] = [self.high, self.low].map(|part| libm::scalbn(part, exponent));
        DoubleDouble { high, low }
    }
}

impl From<f64> for DoubleDouble {
    #[inline]
    fn from(high: f64) -> Self {
        DoubleDouble { high, low: 0.0 }
    }
}

impl Neg for DoubleDouble {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        DoubleDouble { high: -self.high, low: -self.low }
    }
}

impl<T: Into<DoubleDouble>> Add<T> for DoubleDouble {
    type Output = Self;
    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let low = Self::sum(self.low, other.low);
        Self::sum(self.high, other.high).corrected(low.high).corrected(low.low)
    }
}

impl<T: Into<DoubleDouble>> Sub<T> for DoubleDouble {
    type Output = Self;
    #[inline]
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<DoubleDouble>> Mul<T> for DoubleDouble {
    type Output = Self;
    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self::product(self.high, other.high)
            .corrected(self.high * other.low + self.low * other.high)
    }
}

impl<T: Into<DoubleDouble>> Div<T> for DoubleDouble {
    type Output = Self;
    #[inline]
    fn div(self, other: T) -> Self {
        let other = other.into();
        let first = self.high / other.high;
        Self::sum(first, (self - other * first).high / other.high)
    }
}

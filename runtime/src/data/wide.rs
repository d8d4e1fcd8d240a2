//! Floats with an exponent of their own.
//!
//! A second derivative is often the square of a slope. It then leaves the range of floats long before
//! its product with a seed and a tangent does.

use super::Real;
use super::zeros::over;
use core::ops::{Add, Div, Mul, Neg, Sub};
use num_complex::Complex;

/// `mantissa` times two to the `exponent`, which is 0 until a result has left the range. Products
/// and quotients keep the zero rule.
#[derive(Clone, Copy, Default)]
pub struct Wide {
    pub mantissa: f64,
    pub exponent: i32,
}

/// Whether it is safe to multiply five such numbers as they are.
#[inline(always)]
pub fn is_moderate(x: f64) -> bool {
    (x.abs() < 1e60) & ((x.abs() > 1e-60) | (x == 0.0))
}

/// As the method, in one comparison.
#[inline(always)]
pub fn is_normal(x: f64) -> bool {
    const LEAST: u64 = f64::MIN_POSITIVE.to_bits() << 1;
    (x.to_bits() << 1).wrapping_sub(LEAST) < (f64::INFINITY.to_bits() << 1) - LEAST
}

/// Their product by the zero rule, if that has all its digits.
#[inline(always)]
pub fn checked_product(a: f64, b: f64) -> Option<f64> {
    if is_normal(a * b) { Some(a * b) } else { (a == 0.0 || b == 0.0).then_some(0.0) }
}

#[inline(always)]
pub fn wide(x: impl Into<Wide>) -> Wide {
    x.into()
}

impl<F: Real> From<F> for Wide {
    #[inline(always)]
    fn from(x: F) -> Wide {
        Wide { mantissa: x.widened(), exponent: 0 }
    }
}

impl Wide {
    pub fn narrowed<F: Real>(self) -> F {
        F::from_widened(libm::scalbn(self.mantissa, self.exponent))
    }

    /// With a mantissa near 1.
    fn split(self) -> Wide {
        let (mantissa, exponent) = libm::frexp(self.mantissa);
        Wide { mantissa, exponent: self.exponent + exponent }
    }

    #[cold]
    fn split_product(self, other: Wide) -> Wide {
        let (a, b) = (self.split(), other.split());
        Wide { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent }
    }

    #[cold]
    fn split_quotient(self, other: Wide) -> Wide {
        let (a, b) = (self.split(), other.split());
        Wide { mantissa: over(a.mantissa, b.mantissa), exponent: a.exponent - b.exponent }
    }

    #[cold]
    fn split_sum(self, other: Wide) -> Wide {
        let terms = [self.split(), other.split()];
        let exponents = terms.iter().filter(|it| it.mantissa != 0.0).map(|it| it.exponent);
        let exponent = exponents.max().unwrap_or(0);
        let [a, b] = terms.map(|it| libm::scalbn(it.mantissa, it.exponent - exponent));
        Wide { mantissa: a + b, exponent }
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Wide;

    #[inline]
    #[allow(clippy::suspicious_arithmetic_impl)] // Exponents add.
    fn mul(self, other: T) -> Wide {
        let other = other.into();
        match checked_product(self.mantissa, other.mantissa) {
            Some(mantissa) => Wide { mantissa, exponent: self.exponent + other.exponent },
            None => self.split_product(other),
        }
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Wide;

    #[inline]
    fn div(self, other: T) -> Wide {
        let other = other.into();
        match self.mantissa / other.mantissa {
            mantissa if is_normal(mantissa) => {
                Wide { mantissa, exponent: self.exponent - other.exponent }
            }
            _ if self.mantissa == 0.0 => Wide::default(),
            _ => self.split_quotient(other),
        }
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Wide;

    #[inline]
    fn add(self, other: T) -> Wide {
        let other = other.into();
        match self.mantissa + other.mantissa {
            mantissa if self.exponent == other.exponent && mantissa.is_finite() => {
                Wide { mantissa, ..self }
            }
            _ => self.split_sum(other),
        }
    }
}

impl Neg for Wide {
    type Output = Wide;

    #[inline]
    fn neg(self) -> Wide {
        Wide { mantissa: -self.mantissa, ..self }
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Wide;

    #[inline]
    fn sub(self, other: T) -> Wide {
        self + -other.into()
    }
}

#[derive(Clone, Copy, Default)]
pub struct WideComplex {
    pub re: Wide,
    pub im: Wide,
}

#[inline(always)]
pub fn wide_complex(z: impl Into<WideComplex>) -> WideComplex {
    z.into()
}

impl<F: Real> From<Complex<F>> for WideComplex {
    #[inline(always)]
    fn from(z: Complex<F>) -> Self {
        WideComplex { re: wide(z.re), im: wide(z.im) }
    }
}

impl<F: Real> From<F> for WideComplex {
    #[inline(always)]
    fn from(x: F) -> Self {
        WideComplex { re: wide(x), im: Wide::default() }
    }
}

impl WideComplex {
    pub fn narrowed<F: Real>(self) -> Complex<F> {
        Complex::new(self.re.narrowed(), self.im.narrowed())
    }

    pub fn conj(self) -> Self {
        WideComplex { im: -self.im, ..self }
    }
}

impl<T: Into<WideComplex>> Mul<T> for WideComplex {
    type Output = Self;

    #[inline]
    fn mul(self, other: T) -> Self {
        let WideComplex { re, im } = other.into();
        WideComplex { re: self.re * re - self.im * im, im: self.re * im + self.im * re }
    }
}

impl<F: Real> Div<F> for WideComplex {
    type Output = Self;

    #[inline]
    fn div(self, other: F) -> Self {
        WideComplex { re: self.re / other, im: self.im / other }
    }
}

impl<T: Into<WideComplex>> Add<T> for WideComplex {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let WideComplex { re, im } = other.into();
        WideComplex { re: self.re + re, im: self.im + im }
    }
}

impl Neg for WideComplex {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        WideComplex { re: -self.re, im: -self.im }
    }
}

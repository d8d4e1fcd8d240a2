//! The operations in which the formulas are written, once for both precisions.

use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};
use crate::kernels::simd::{Arithmetic, Table};
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The methods that [`Bits`](crate::kernels::simd::Bits) has too mean the same here.
pub trait Vector:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const DOUBLE: bool;
    const FUSED: bool;
    const ALL: Mask;
    const FRACTION_BITS: u32 = if Self::DOUBLE { 52 } else { 23 };
    const SIGN_BIT: u32 = if Self::DOUBLE { 63 } else { 31 };
    /// From this float up to its double, the last bit is worth 1.
    const INTEGRAL: f64 = (1_u64 << Self::FRACTION_BITS) as f64;
    const EPSILON: f64 = 1.0 / Self::INTEGRAL;
    const BIAS: f64 = if Self::DOUBLE { 1023.0 } else { 127.0 };

    /// `value` in every lane. `self` only proves that the processor has the instructions.
    fn all(self, value: f64) -> Self;
    fn abs(self) -> Self;
    fn times_plus(self, a: Self, b: Self) -> Self;
    fn less(self, other: Self) -> Mask;
    fn equal(self, other: Self) -> Mask;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add_bits(self, other: Self) -> Self;
    fn sub_bits(self, other: Self) -> Self;
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    fn shift_left(self, count: u32) -> Self;
    fn shift_right(self, count: u32) -> Self;
    fn look_up<const N: usize>(self, table: &Table<N>) -> Self;
    fn scale(self, exponent: Self) -> Option<Self>;
    /// Calls `function` out of line.
    fn apart(self, function: impl FnOnce(Self) -> Self) -> Self;

    /// The constant for this precision in every lane.
    #[inline(always)]
    fn either(self, [single, double]: [f64; 2]) -> Self {
        self.all(if Self::DOUBLE { double } else { single })
    }

    /// The integer `2^bit` in every lane.
    #[inline(always)]
    fn bit(self, bit: u32) -> Self {
        self.all(-0.0).shift_right(Self::SIGN_BIT - bit)
    }

    #[inline(always)]
    fn sign(self) -> Self {
        self.and(self.all(-0.0))
    }

    /// The lanes that are positive, normal and finite.
    #[inline(always)]
    fn ordinary(self) -> Mask {
        let subnormal = [f32::MIN_POSITIVE.next_down().into(), f64::MIN_POSITIVE.next_down()];
        self.either(subnormal).less(self) & self.less(self.all(f64::INFINITY))
    }

    /// `self * a + b` where `b` cancels most of the product, whose rounding error so matters.
    #[inline(always)]
    fn residual(self, a: Self, b: Self) -> Self {
        if Self::FUSED {
            return self.times_plus(a, b);
        }
        // Dekker's product: those of halves are exact.
        let (product, [p, q], [r, s]) = (self * a, halves(self), halves(a));
        (product + b) + (p * r - product + p * s + q * r + q * s)
    }
}

#[inline(always)]
fn halves<V: Vector>(x: V) -> [V; 2] {
    let dropped = V::FRACTION_BITS / 2 + 1;
    let high = x.add_bits(x.bit(dropped - 1)).shift_right(dropped).shift_left(dropped);
    [high, x - high]
}

macro_rules! by_register {
    ($($name:ident($($operand:ident),* $(; $count:ident)?)),*) => {$(
        #[inline(always)]
        fn $name(mut self $(, $operand: Self)* $(, $count: u32)?) -> Self {
            for at in 0..R {
                self.vectors[at] =
                    self.simd.$name(self.vectors[at] $(, $operand.vectors[at])* $(, $count)?);
            }
            self
        }
    )*};
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Vector for Lanes<F, S, R> {
    const DOUBLE: bool = size_of::<F>() == 8;
    const FUSED: bool = S::FUSED;
    const ALL: Mask = Self::ALL;

    by_register!(abs(), and(a), xor(a), add_bits(a), sub_bits(a), lesser(a), greater(a));
    by_register!(if_less(a, b, c), shift_left(; count), shift_right(; count));

    #[inline(always)]
    fn all(self, value: f64) -> Self {
        Self::splat(self.simd, F::from_widened(value))
    }
    #[inline(always)]
    fn times_plus(self, a: Self, b: Self) -> Self {
        Lanes::times_plus(self, a, b)
    }
    #[inline(always)]
    fn less(self, other: Self) -> Mask {
        Lanes::less(self, other)
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Mask {
        Lanes::equal(self, other)
    }
    #[inline(always)]
    fn look_up<const N: usize>(mut self, table: &Table<N>) -> Self {
        for at in 0..R {
            self.vectors[at] = self.simd.look_up(table, self.vectors[at]);
        }
        self
    }
    #[inline(always)]
    fn scale(mut self, exponent: Self) -> Option<Self> {
        for at in 0..R {
            self.vectors[at] = self.simd.scale(self.vectors[at], exponent.vectors[at])?;
        }
        Some(self)
    }
    #[inline(always)]
    fn apart(self, function: impl FnOnce(Self) -> Self) -> Self {
        self.simd.run_apart(
            #[inline(always)]
            || function(self),
        )
    }
}

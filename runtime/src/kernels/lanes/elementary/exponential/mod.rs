//! `exp`, and the functions that are made from it.
//!
//! The order of the operands of `lesser` and `greater` lets a NaN through.

#[cfg(feature = "ndarray")]
pub mod quick;

use super::libm;
use super::pair::{Attempt, Pair};
use super::series::{Series, TERMS, factorial, taylor};
use super::tables::{LN_2_NEAREST, LN_2_SHORT, ROOT, ROOT_ERROR};
use super::vector::Vector;
use core::f64::consts::LOG2_E;

/// `(e^r - 1 - r) / r²`, for `r` up to `ln 2 / 16`.
const TAYLOR: [f64; TERMS] = taylor!(|i| 1.0 / factorial(i + 2));
const INTERVAL: [f64; 2] = [-0.0434, 0.0434];
const SHORT: Series<3, 6> = Series::new(TAYLOR, INTERVAL);
const LONG: Series<4, 7> = Series::new(TAYLOR, INTERVAL);

/// A bound on the error of [`Reduced::precise`], in ulps of 1. It is the sum of six roundings of
/// terms under 2^-9, and the error of the series.
pub const PRECISE_ERROR: f64 = 0.005;

/// Outside these, `exp` rounds to zero or overflows.
const LEAST: [f64; 2] = [-104.0, -746.0];
const MOST: [f64; 2] = [89.0, 710.0];
/// Above this, `exp` is normal.
const NORMAL: [f64; 2] = [-87.3, -708.3];
/// `e` to minus this is lost against 1 in either precision.
const SATURATION: f64 = 40.0;

/// `e^x` as `2^floor(eighths) * root * e^(high + low)`, where `root` is from 1 to 2.
#[derive(Clone, Copy)]
pub struct Reduced<V> {
    eighths: V,
    /// Its last bits count the eighths, from twice the bias of an exponent.
    counter: V,
    root: V,
    high: V,
    low: V,
}

impl<V: Vector> Reduced<V> {
    /// Adding this rounds to eighths, and makes a counter of them.
    const SHIFT: f64 = 1.5 * V::INTEGRAL / 8.0 + 2.0 * V::BIAS;

    /// For `x` from [`LEAST`] to [`MOST`].
    #[inline(always)]
    pub fn new(x: V) -> Self {
        let shift = x.all(Self::SHIFT);
        let counter = x.times_plus(x.all(LOG2_E), shift);
        let eighths = counter - shift;
        // Either way, `high` is exact.
        let [most, rest] = if V::FUSED { LN_2_NEAREST } else { LN_2_SHORT };
        let high = eighths.times_plus(-x.either(most), x);
        let low = eighths.times_plus(-x.either(rest), counter.look_up(&ROOT_ERROR));
        Reduced { eighths, counter, root: counter.look_up(&ROOT), high, low }
    }

    /// Adds something of the size of a rounding error to `x`.
    #[inline(always)]
    pub fn plus(self, small: V) -> Self {
        Reduced { low: self.low + small, ..self }
    }

    /// `e^(high + low) - 1 - high`.
    #[inline(always)]
    fn remainder<const S: usize, const D: usize>(self, series: &Series<S, D>) -> V {
        let r = self.high + self.low;
        (r * r).times_plus(series.at(r), self.low)
    }

    /// `root * e^(high + low)`.
    #[inline(always)]
    pub fn precise(self) -> Pair<V> {
        let (root, small) = (self.root, self.remainder(&LONG));
        let high = root.times_plus(self.high, root);
        Pair { high, low: root.times_plus(small, root.residual(self.high, root - high)) }
    }

    /// `value * 2^floor(eighths)`.
    #[inline(always)]
    fn scaled(self, value: V) -> V {
        if let Some(scaled) = value.scale(self.eighths) {
            return scaled;
        }
        // Each factor is normal even where their product is not.
        let first = self.counter.shift_right(4).shift_left(V::FRACTION_BITS);
        let both = self.counter.shift_right(3).shift_left(V::FRACTION_BITS);
        value * first * both.sub_bits(first)
    }

    /// The same in fewer steps, where the power of two is normal.
    #[inline(always)]
    pub fn scaled_normally(self, value: V) -> V {
        if let Some(scaled) = value.scale(self.eighths) {
            return scaled;
        }
        value * self.counter.shift_right(3).shift_left(V::FRACTION_BITS).sub_bits(value.all(1.0))
    }
}

/// Zero where `exp` vanishes: some processors underflow slowly, and minus infinity is common.
#[inline(always)]
fn unless_vanishing<V: Vector>(x: V, value: V) -> V {
    x.if_less(x.either(LEAST), x.all(0.0), value)
}

#[inline(always)]
fn bounded<V: Vector>(x: V) -> V {
    unless_vanishing(x, x.either(MOST).lesser(x))
}

#[inline(always)]
pub fn exp<V: Vector>(x: V) -> V {
    let reduced = Reduced::new(bounded(x));
    let r = reduced.high + reduced.low;
    let value = reduced.root.times_plus((r * r).times_plus(SHORT.at(r), r), reduced.root);
    unless_vanishing(x, reduced.scaled(value))
}

#[inline(always)]
pub fn checked_exp<V: Vector>(x: V) -> Attempt<V> {
    let reduced = Reduced::new(bounded(x));
    let margin = (x.either(libm::EXP) + x.all(PRECISE_ERROR)) * x.all(V::EPSILON);
    let (value, sure) = reduced.precise().checked(margin);
    // A subnormal result is rounded a second time.
    (unless_vanishing(x, reduced.scaled(value)), sure & x.either(NORMAL).less(bounded(x)))
}

/// Beyond this, [`exp_m1`] and [`exp`] agree, and the power of two need not be normal.
const LARGE: f64 = 80.0;

#[inline(always)]
pub fn exp_m1<V: Vector>(x: V) -> V {
    let reduced = Reduced::new(x.all(-SATURATION).greater(x.all(LARGE).lesser(x)));
    let Pair { high, low } = reduced.precise();
    let (high, low, one) =
        (reduced.scaled_normally(high), reduced.scaled_normally(low), x.all(1.0));
    // Knuth's sum, since either term may be the larger.
    let difference = high - one;
    let taken = high - difference;
    let lost = (high - (difference + taken)) + (taken - one);
    finish_exp_m1(x, difference + (lost + low))
}

/// Mends zeros and large arguments.
#[inline(always)]
fn finish_exp_m1<V: Vector>(x: V, value: V) -> V {
    let value = value.abs().xor(x.sign());
    if x.all(LARGE).less(x) == 0 {
        return value;
    }
    x.all(LARGE).if_less(
        x,
        x.apart(
            #[inline(always)]
            |x| exp(x),
        ),
        value,
    )
}

#[inline(always)]
pub fn tanh<V: Vector>(x: V) -> V {
    let (one, two, half) = (x.all(1.0), x.all(2.0), x.all(0.5));
    let reduced = Reduced::new(x.all(-SATURATION).greater(x.abs() * -two));
    let Pair { high, low } = reduced.precise();
    // With `above = 1 - e^-2|x|`, the result is `above / (2 - above)`.
    let first = Pair::sum(one, -reduced.scaled_normally(high));
    let above = Pair::sum(first.high, first.low - reduced.scaled_normally(low));
    let below = Pair::sum(two, -above.high);
    let quotient = above.high / below.high;
    let remainder = (-quotient).residual(below.high, above.high)
        + quotient.times_plus(above.low - below.low, above.low);
    // The reciprocal of the divisor is `(1 + quotient) / 2`.
    remainder.times_plus(quotient.times_plus(half, half), quotient).abs().xor(x.sign())
}

//! The forms for arrays, which leave out the corrections and so are off by a few ulps.

use super::{LARGE, LN_2_SHORT, LOG2_E, LONG, SATURATION, TAYLOR};
use super::{Reduced, Series, Vector, bounded, finish_exp_m1, unless_vanishing};

/// For `r` up to `ln 2 / 2`.
const WIDE: Series<5, 11> = Series::new(TAYLOR, [-0.347, 0.347]);

/// Portable vectors look up one lane at a time. In `f32`, a longer series costs less.
const fn shuns_tables<V: Vector>() -> bool {
    !V::FUSED && !V::DOUBLE
}

/// `x` reduced, and `e^(high + low) - 1`.
#[inline(always)]
fn reduce<V: Vector>(x: V) -> (Reduced<V>, V) {
    if !shuns_tables::<V>() {
        let reduced = Reduced::new(x);
        return (reduced, reduced.high + reduced.remainder(&LONG));
    }
    let (shift, [most, rest]) = (x.all(1.5 * V::INTEGRAL), LN_2_SHORT);
    let whole = x.times_plus(x.all(LOG2_E), shift) - shift;
    let reduced = Reduced {
        eighths: whole,
        counter: whole + x.all(Reduced::<V>::SHIFT),
        root: x.all(1.0),
        high: whole.times_plus(-x.either(most), x),
        low: whole * -x.either(rest),
    };
    (reduced, reduced.high + reduced.remainder(&WIDE))
}

#[inline(always)]
pub fn exp<V: Vector>(x: V) -> V {
    if !shuns_tables::<V>() {
        return super::exp(x);
    }
    let (reduced, excess) = reduce(bounded(x));
    unless_vanishing(x, reduced.scaled(excess + x.all(1.0)))
}

#[inline(always)]
fn moderate_exp_m1<V: Vector>(x: V) -> V {
    let (reduced, excess) = reduce(x);
    let power = reduced.scaled_normally(reduced.root);
    power.times_plus(excess, power - x.all(1.0))
}

#[inline(always)]
pub fn exp_m1<V: Vector>(x: V) -> V {
    finish_exp_m1(x, moderate_exp_m1(x.all(-SATURATION).greater(x.all(LARGE).lesser(x))))
}

#[inline(always)]
pub fn tanh<V: Vector>(x: V) -> V {
    let grown = moderate_exp_m1(x.all(SATURATION).lesser(x.abs() + x.abs()));
    (grown / (grown + x.all(2.0))).xor(x.sign())
}

#[inline(always)]
pub fn sigmoid<V: Vector>(x: V) -> V {
    let (small, one) = (exp(-x.abs()), x.all(1.0));
    x.if_less(x.all(0.0), small, one) / (one + small)
}

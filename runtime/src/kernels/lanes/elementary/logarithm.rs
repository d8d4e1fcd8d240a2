//! Logarithms: within an ulp by a division, and far within by a table.

use super::libm;
use super::pair::{Attempt, Pair};
use super::series::{Series, alternating, taylor};
use super::tables::{INVERSE, LN_2_COARSE, LOGARITHM_HIGH, LOGARITHM_LOW};
use super::vector::Vector;
use core::f64::consts::FRAC_1_SQRT_2;

/// `(2 atanh(s) - 2s) / s³`, in powers of `s²`.
const ATANH: Series<3, 7> = Series::new(taylor!(|i| 2.0 / (2 * i + 3) as f64), [0.0, 0.029_44]);
/// `(ln(1 + r) - r + r² / 2) / r³`.
const CUBIC: Series<4, 9> =
    Series::new(taylor!(|i| alternating(i) / (i + 3) as f64), [-0.0342, 0.0342]);

/// A bound on the relative error of [`precise`], in units of `EPSILON / 2`, and so in ulps. It is
/// the sum of six roundings of a term under 1/2500 of the whole, and the error of the series.
pub const PRECISE_ERROR: f64 = 0.003;

#[inline(always)]
pub fn ln<V: Vector>(x: V) -> V {
    if x.ordinary() == V::ALL {
        return offset_ln(x, x.all(0.0), None);
    }
    x.apart(
        #[inline(always)]
        |x| {
            let least = x.bit(V::FRACTION_BITS);
            let normal = x * x.if_less(least, x.all(V::INTEGRAL), x.all(1.0));
            let scaling = x.if_less(least, x.all(V::FRACTION_BITS.into()), x.all(0.0));
            in_domain(x, offset_ln(normal, scaling, None))
        },
    )
}

#[inline(always)]
pub fn ln_1p<V: Vector>(x: V) -> V {
    let one = x.all(1.0);
    let sum = Pair::sum(one.greater(x), one.lesser(x));
    let value = offset_ln(sum.high, x.all(0.0), Some(sum.low / sum.high));
    // Halving a subnormal is inexact, and a zero would lose its sign.
    let value = x.abs().if_less(x.all(V::EPSILON / 4.0), x, value);
    if sum.high.ordinary() == V::ALL { value } else { in_domain(sum.high, value) }
}

/// `ln(x / 2^scaling) + correction` for an ordinary `x`, adding the small terms first.
#[inline(always)]
fn offset_ln<V: Vector>(x: V, scaling: V, correction: Option<V>) -> V {
    let (mantissa, exponent, _) = split(x, FRAC_1_SQRT_2);
    let (exponent, [most, rest]) = (exponent - scaling, LN_2_COARSE);
    // ln(1 + f) = 2 atanh(s), and 2s = f - f²/2 + s f²/2, whose leading term is exact.
    let f = mantissa - x.all(1.0);
    let s = f / (mantissa + x.all(1.0));
    let half_square = x.all(0.5) * f * f;
    let low = match correction {
        Some(correction) => exponent.times_plus(x.either(rest), correction),
        None => exponent * x.either(rest),
    };
    let small = s.times_plus((s * s).times_plus(ATANH.at(s * s), half_square), low);
    exponent.times_plus(x.either(most), f - (half_square - small))
}

/// `logarithm` if `x` is positive and finite, and otherwise the special value that is due.
#[inline(always)]
fn in_domain<V: Vector>(x: V, logarithm: V) -> V {
    let (zero, infinity) = (x.all(0.0), x.all(f64::INFINITY));
    let value = x.if_less(infinity, zero.if_less(x, logarithm, -infinity), x);
    x.if_less(zero, x.all(f64::NAN), value)
}

/// For an ordinary `x`, the `m` from `least` to `2 least` and the `e` such that it is `m 2^e`.
/// The last has the bits of `m` less those of `least` as its fraction.
#[inline(always)]
fn split<V: Vector>(x: V, least: f64) -> (V, V, V) {
    let (least, integral) = (x.all(least), x.all(V::INTEGRAL));
    let moved = x.add_bits(x.all(1.0).sub_bits(least));
    let fraction = moved.and(x.bit(V::FRACTION_BITS).sub_bits(x.bit(0)));
    // AVX2 cannot convert 64-bit integers, so the exponent becomes a float's low bits.
    let exponent = moved.shift_right(V::FRACTION_BITS).xor(integral);
    (fraction.add_bits(least), exponent - x.all(V::INTEGRAL + V::BIAS), moved)
}

/// As [`split`], with the row of the tables: the mantissa rounds to `1 + row / 16`.
/// The first row surrounds 1, where nothing may cancel.
#[inline(always)]
fn split_by_rows<V: Vector>(x: V) -> (V, V, V) {
    let (mantissa, exponent, moved) = split(x, 63.0 / 64.0);
    (mantissa, exponent, moved.shift_right(V::FRACTION_BITS - 4))
}

/// The logarithm of an ordinary `x`.
#[inline(always)]
pub fn precise<V: Vector>(x: V) -> Pair<V> {
    let ((mantissa, exponent, row), [most, rest]) = (split_by_rows(x), LN_2_COARSE);
    let r = mantissa.residual(row.look_up(&INVERSE), x.all(-1.0));
    let whole = exponent.times_plus(x.either(most), row.look_up(&LOGARITHM_HIGH));
    let low = exponent.times_plus(x.either(rest), row.look_up(&LOGARITHM_LOW));
    let half = r * x.all(-0.5);
    let quadratic = half.times_plus(r, r);
    let sum = Pair::sum(whole, quadratic);
    let low = low + half.residual(r, r - quadratic) + sum.low;
    Pair { high: sum.high, low: (r * r * r).times_plus(CUBIC.at(r), low) }
}

#[inline(always)]
pub fn checked_ln<V: Vector>(x: V) -> Attempt<V> {
    let logarithm = precise(x);
    let margin = if V::DOUBLE {
        let binade = logarithm.rounded().and(x.all(f64::INFINITY));
        binade * x.all((libm::LN + PRECISE_ERROR) * V::EPSILON)
    } else {
        let size = logarithm.rounded().abs();
        let absolute = split_by_rows(x).2.look_up(&libm::LN_SINGLE_ABSOLUTE);
        let theirs = absolute.lesser(size * x.all(libm::LN_SINGLE_RELATIVE));
        size.times_plus(x.all(PRECISE_ERROR * V::EPSILON / 2.0), theirs)
    };
    let (value, sure) = logarithm.checked(margin);
    (value, sure & x.ordinary())
}

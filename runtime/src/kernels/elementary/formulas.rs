//! Each function of one float, in arithmetic and selections alone, so that a loop vectorises.
//!
//! Comparisons are written so that a NaN passes through them.

use super::format::Format;
use crate::kernels::simd::Instructions;

/// `(e^r - 1 - r) / r²` is the sum of `r^i / (i + 2)!`.
const EXP_SERIES: [f64; 12] = {
    let (mut series, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
    while i < series.len() {
        factorial *= (i + 2) as f64;
        series[i] = 1.0 / factorial;
        i += 1;
    }
    series
};

/// `(2 atanh(s) - 2s) / s³` is the sum of `2 s^2i / (2i + 3)`.
const LN_SERIES: [f64; 10] = {
    let (mut series, mut i) = ([0.0; 10], 0);
    while i < series.len() {
        series[i] = 2.0 / (2 * i + 3) as f64;
        i += 1;
    }
    series
};

/// `e` to minus this is lost against 1 in either precision.
const SATURATION: f64 = 40.0;

#[inline(always)]
pub fn exp<F: Format, I: Instructions>(x: F) -> F {
    let [least, most] = F::EXP_LIMITS;
    // Some processors underflow slowly, and a mask of minus infinity is common.
    let vanishes = x < least;
    let (excess, [first, second]) = reduce::<F, I>(if vanishes { F::zero() } else { cap(x, most) });
    if vanishes { F::zero() } else { mul_add::<F, I>(excess, first, first) * second }
}

#[inline(always)]
pub fn exp_m1<F: Format, I: Instructions>(x: F) -> F {
    let bounded = -cap(-cap(x, F::EXP_LIMITS[1]), F::from_widened(SATURATION));
    let (excess, [first, second]) = reduce::<F, I>(bounded);
    // The whole power may overflow where the result does not.
    let (down, up) = if x > F::one() { (0.5, 2.0) } else { (1.0, 1.0) };
    let (down, up) = (F::from_widened(down), F::from_widened(up));
    let power = first * down * second;
    if x == F::zero() { x } else { mul_add::<F, I>(excess, power, power - down) * up }
}

#[inline(always)]
pub fn tanh<F: Format, I: Instructions>(x: F) -> F {
    let doubled = cap(x.abs() + x.abs(), F::from_widened(SATURATION));
    let (excess, [first, second]) = reduce::<F, I>(doubled);
    let power = first * second;
    let grown = mul_add::<F, I>(excess, power, power - F::one());
    (grown / (grown + F::from_widened(2.0))).copysign(x)
}

#[inline(always)]
pub fn sigmoid<F: Format, I: Instructions>(x: F) -> F {
    let small = exp::<F, I>(-x.abs());
    (if x < F::zero() { small } else { F::one() }) / (F::one() + small)
}

#[inline(always)]
pub fn ln<F: Format, I: Instructions>(x: F) -> F {
    let is_subnormal = x < F::min_positive_value();
    let (mantissa, exponent) = if is_subnormal { x / F::epsilon() } else { x }.split_exponent();
    let scaling = if is_subnormal { F::from_widened(F::FRACTION_BITS.into()) } else { F::zero() };
    in_domain(x, ln_of_parts::<F, I>(mantissa, exponent - scaling, F::zero()))
}

#[inline(always)]
pub fn ln_1p<F: Format, I: Instructions>(x: F) -> F {
    let sum = F::one() + x;
    let lost = if x > F::one() { F::one() - (sum - x) } else { x - (sum - F::one()) };
    let (mantissa, exponent) = sum.split_exponent();
    let value = in_domain(sum, ln_of_parts::<F, I>(mantissa, exponent, lost / sum));
    if sum == F::one() { x } else { value }
}

/// `(p, [s, t])` such that `e^x = (1 + p) s t`, for `x` within the limits of `exp`.
#[inline(always)]
fn reduce<F: Format, I: Instructions>(x: F) -> (F, [F; 2]) {
    let (n, powers) = (x * F::LOG2_E()).round_to_powers();
    let r = mul_add::<F, I>(n, -F::LN_2_LOW, mul_add::<F, I>(n, -F::LN_2_HIGH, x));
    (mul_add::<F, I>(r * r, polynomial::<F, I>(&EXP_SERIES[..F::EXP_TERMS], r), r), powers)
}

/// `ln(mantissa 2^exponent) + correction`, adding the small terms first.
#[inline(always)]
fn ln_of_parts<F: Format, I: Instructions>(mantissa: F, exponent: F, correction: F) -> F {
    // ln(1 + f) = 2 atanh(s), and 2s = f - f²/2 + s f²/2, whose leading term is exact.
    let f = mantissa - F::one();
    let s = f / (mantissa + F::one());
    let half_square = F::from_widened(0.5) * f * f;
    let series = polynomial::<F, I>(&LN_SERIES[..F::LN_TERMS], s * s);
    let low = mul_add::<F, I>(exponent, F::LN_2_LOW, correction);
    let small = mul_add::<F, I>(s, mul_add::<F, I>(s * s, series, half_square), low);
    mul_add::<F, I>(exponent, F::LN_2_HIGH, f - (half_square - small))
}

/// `logarithm` if `x` is positive and finite, and otherwise the special value that is due.
#[inline(always)]
fn in_domain<F: Format>(x: F, logarithm: F) -> F {
    let value = if x < F::infinity() { logarithm } else { x };
    let value = if x < F::zero() { F::nan() } else { value };
    if x == F::zero() { F::neg_infinity() } else { value }
}

#[inline(always)]
fn cap<F: Format>(x: F, most: F) -> F {
    if x > most { most } else { x }
}

#[inline(always)]
fn polynomial<F: Format, I: Instructions>(coefficients: &[f64], x: F) -> F {
    let last = coefficients.len() - 1;
    let mut sum = F::from_widened(coefficients[last]);
    for i in (0..last).rev() {
        sum = mul_add::<F, I>(sum, x, F::from_widened(coefficients[i]));
    }
    sum
}

#[inline(always)]
fn mul_add<F: Format, I: Instructions>(a: F, b: F, c: F) -> F {
    if I::FUSED { a.mul_add(b, c) } else { a * b + c }
}

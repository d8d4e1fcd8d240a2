//! The derivatives of `ln Γ`, and differences of them that do not cancel.
//!
//! Each recurs up to [`LARGE`], and there sums Stirling's series.

use crate::data::wide::{Wide, wide};
use core::f64::consts::{PI, TAU};

const LARGE: f64 = 10.0;

/// Beyond this and its reciprocal, one power of `x` has all the digits of a derivative.
const HUGE: f64 = 1e50;

/// `B₂`, `B₄` and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// The positive zero of `ψ`, as a sum of two floats.
const ZERO: [f64; 2] = [1.4616321449683622, 9.549995429965697e-17];

pub const LN_SQRT_TAU: f64 = 0.9189385332046728;

/// The size of a derivative of `ln Γ(x) - (x - ½) ln x + x - ½ ln 2π`. Its sign alternates.
struct Remainder {
    order: i32,
    /// Of `x⁻ᵒʳᵈᵉʳ⁻¹`, and of each second power after that.
    coefficients: [f64; BERNOULLI.len()],
}

const REMAINDERS: [Remainder; 4] =
    [Remainder::new(0), Remainder::new(1), Remainder::new(2), Remainder::new(3)];

impl Remainder {
    const fn new(order: i32) -> Self {
        let (mut coefficients, mut at) = (BERNOULLI, 0);
        while at < coefficients.len() {
            let k = 2.0 * (at + 1) as f64;
            coefficients[at] *= [1.0 / (k * (k - 1.0)), 1.0 / k, 1.0, k + 1.0][order as usize];
            at += 1;
        }
        Remainder { order, coefficients }
    }

    fn at(&self, x: f64) -> f64 {
        let t = x.recip();
        let sum = self.coefficients.iter().rev().fold(0.0, |sum, next| sum * t * t + next);
        (0..=self.order).fold(sum, |sum, _| sum * t)
    }

    /// Its fall from `a` to `b`, over that of `1 / x`: Horner's rule for a divided difference.
    fn divided_difference(&self, a: f64, b: f64) -> f64 {
        let (s, t) = (a.recip(), b.recip());
        let raise = |(sum, difference): (f64, f64)| (sum * s, difference * t + sum);
        let even = self.coefficients.iter().rev().fold((0.0, 0.0), |so_far, next| {
            let (sum, difference) = raise(raise(so_far));
            (sum + next, difference)
        });
        (0..=self.order).fold(even, |so_far, _| raise(so_far)).1
    }
}

/// `last(n)` plus each `term(k)` for `k` below `n`, the first whole number that makes `x + n` large.
#[inline]
fn recur(x: f64, term: impl Fn(f64) -> f64, last: impl FnOnce(f64) -> f64) -> f64 {
    let count = libm::ceil(LARGE - x) as u8;
    (0..count).rev().fold(last(count.into()), |sum, k| sum + term(k.into()))
}

/// `1 / a - 1 / b`, where `gap` is `b - a`.
#[inline]
fn reciprocal_fall(a: f64, b: f64, gap: f64) -> f64 {
    gap / a.max(b) / a.min(b)
}

/// `π / sin(πx)` and `cos(πx)`, both negated where `x` is nearest an odd number.
fn reflection(x: f64) -> (f64, f64) {
    let rest = x - libm::round(x);
    let cosecant = if rest.abs() < 1e-9 { rest.recip() } else { PI / libm::sin(PI * rest) };
    (cosecant, libm::sin(PI * (0.5 - rest.abs())))
}

pub fn digamma(x: f64) -> f64 {
    if x < 0.0 {
        let (cosecant, cosine) = reflection(x);
        if x == libm::round(x) { f64::NAN } else { digamma(1.0 - x) - cosecant * cosine }
    } else if x < LARGE {
        // Measured from its zero, it keeps its digits there.
        digamma_difference(ZERO[0], x, x - ZERO[0] - ZERO[1])
    } else {
        libm::log(x) - ln_minus_digamma(x)
    }
}

pub fn trigamma(x: f64) -> f64 {
    if x < 0.0 {
        let (cosecant, _) = reflection(x);
        return cosecant * cosecant - trigamma(1.0 - x);
    }
    let last = |x: f64| (1.0 + 0.5 / x) / x + REMAINDERS[2].at(x);
    recur(x, |k| (x + k).recip() / (x + k), |n| last(x + n))
}

fn tetragamma(x: f64) -> f64 {
    if x < 0.0 {
        let (cosecant, cosine) = reflection(x);
        let pole = 2.0 * cosine * cosecant * cosecant * cosecant;
        return if x == libm::round(x) { f64::NAN } else { tetragamma(1.0 - x) - pole };
    }
    let last = |x: f64| (1.0 + 1.0 / x) / x / x + REMAINDERS[3].at(x);
    -recur(x, |k| 2.0 / (x + k) / (x + k) / (x + k), |n| last(x + n))
}

pub fn wide_trigamma(x: f64) -> Wide {
    if x.abs() < 1.0 / HUGE { wide(1.0) / x / x } else { wide(trigamma(x)) }
}

pub fn wide_tetragamma(x: f64) -> Wide {
    if x.abs() < 1.0 / HUGE {
        wide_trigamma(x) * -2.0 / x
    } else if x > HUGE {
        wide(-1.0) / x / x
    } else {
        wide(tetragamma(x))
    }
}

/// `ln x - ψ(x)`
pub fn ln_minus_digamma(x: f64) -> f64 {
    if x < LARGE { libm::log(x) - digamma(x) } else { 0.5 / x + REMAINDERS[1].at(x) }
}

/// `xˣ e⁻ˣ / Γ(x)`, which neither overflows nor underflows.
pub fn power_over_gamma(x: f64) -> f64 {
    if x < f64::EPSILON * f64::EPSILON {
        x
    } else if x < LARGE {
        libm::pow(x, x) * libm::exp(-x) / libm::tgamma(x)
    } else {
        libm::sqrt(x / TAU) * libm::exp(-REMAINDERS[0].at(x))
    }
}

/// `ln Γ(a + gap) - ln Γ(a)`
pub fn lgamma_rise(a: f64, gap: f64) -> f64 {
    let last = |a: f64| {
        let b = a + gap;
        let remainder = reciprocal_fall(a, b, gap) * REMAINDERS[0].divided_difference(a, b);
        (a - 0.5) * libm::log1p(gap / a) - gap + gap * libm::log(b) - remainder
    };
    recur(a, |k| -ln_1p_of_ratio(gap, a + k), |n| last(a + n))
}

fn ln_1p_of_ratio(above: f64, below: f64) -> f64 {
    let ratio = above / below;
    if ratio.is_finite() { libm::log1p(ratio) } else { libm::log(above) - libm::log(below) }
}

/// `ψ(a + gap) - ψ(a)`, or NaN if either argument is negative.
pub fn digamma_rise(a: f64, gap: f64) -> f64 {
    match a >= 0.0 && gap >= 0.0 {
        true if (a + gap).is_infinite() => ln_1p_of_ratio(gap, a),
        true => digamma_difference(a, a + gap, gap),
        false => f64::NAN,
    }
}

fn digamma_difference(a: f64, b: f64, gap: f64) -> f64 {
    let fall = |k| reciprocal_fall(a + k, b + k, gap);
    recur(a.min(b), fall, |n| {
        libm::log1p(gap / (a + n))
            + fall(n) * (0.5 + REMAINDERS[1].divided_difference(a + n, b + n))
    })
}

/// `ψ′(a) - ψ′(a + gap)`, or NaN if either argument is negative.
pub fn trigamma_fall(a: f64, gap: f64) -> f64 {
    let b = a + gap;
    let (fall, sum) = (|k| reciprocal_fall(a + k, b + k, gap), |k| 1.0 / (a + k) + 1.0 / (b + k));
    let last = |n| fall(n) * (1.0 + 0.5 * sum(n) + REMAINDERS[2].divided_difference(a + n, b + n));
    match a >= 0.0 && gap >= 0.0 {
        true if b.is_infinite() => trigamma(a),
        true => recur(a, |k| fall(k) * sum(k), last),
        false => f64::NAN,
    }
}

pub fn wide_trigamma_fall(a: f64, gap: f64) -> Wide {
    let b = a + gap;
    if !(a > 0.0 && gap > 0.0 && b.is_finite()) {
        wide(trigamma_fall(a, gap))
    } else if a < 1.0 / HUGE {
        wide(gap) / a / b * (wide(1.0) / a + wide(1.0) / b)
    } else if a > HUGE {
        wide(gap) / a / b
    } else {
        wide(trigamma_fall(a, gap))
    }
}

pub fn lbeta(a: f64, b: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    if !(a >= 0.0 && b >= 0.0) {
        f64::NAN
    } else if small == 0.0 {
        f64::INFINITY
    } else if large.is_infinite() {
        f64::NEG_INFINITY
    } else if large < LARGE && small > 1e-100 {
        libm::log(libm::tgamma(large) / libm::tgamma(a + b) * libm::tgamma(small))
    } else if small < LARGE {
        libm::lgamma(small) - lgamma_rise(large, small)
    } else {
        let remainder = REMAINDERS[0].at(a) + REMAINDERS[0].at(b) - REMAINDERS[0].at(a + b);
        let entropy =
            (small - 0.5) * libm::log1p(large / small) + large * libm::log1p(small / large);
        LN_SQRT_TAU - 0.5 * libm::log(large) + remainder - entropy
    }
}

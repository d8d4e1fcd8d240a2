//! The standard normal distribution.

use super::double_double::DoubleDouble;
use super::gamma::LN_SQRT_TAU;
use crate::data::zeros::times;
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

const DENSITY_AT_ZERO: f64 = 0.3989422804014327;
const SQRT_HALF: DoubleDouble = DoubleDouble { high: FRAC_1_SQRT_2, low: -4.833646656726457e-17 };

/// Below this, a continued fraction of a few terms replaces `Φ`, which is soon to underflow.
const FAR_TAIL: f64 = -8.0;

#[inline]
pub fn erf_slope(x: f64) -> f64 {
    FRAC_2_SQRT_PI * DoubleDouble::product(x, -x).exp()
}

#[inline]
pub fn density(x: f64) -> f64 {
    DENSITY_AT_ZERO * DoubleDouble::product(x, -0.5 * x).exp()
}

pub fn cdf(x: f64) -> f64 {
    let z = SQRT_HALF * -x;
    // In the lower tail, `erfc` magnifies the rounding of its argument.
    let lost = if z.high > 0.5 { z.low * erf_slope(z.high) } else { 0.0 };
    0.5 * (libm::erfc(z.high) - lost)
}

pub fn log_cdf(x: f64) -> f64 {
    if x > 0.0 {
        libm::log1p(-cdf(-x))
    } else if x > FAR_TAIL {
        libm::log(cdf(x))
    } else {
        -0.5 * x * x - (LN_SQRT_TAU + libm::log(log_cdf_slope(x)))
    }
}

/// `2 / (t + 3 / (t + ..))`, for `t >= 1`. By Laplace's continued fraction, `φ(t) / Φ(-t)` is
/// `t + 1 / (t + this)`.
fn laplace_tail(t: f64) -> f64 {
    let depth = 14 + (480.0 / (t * t)) as u16;
    (2..depth).rev().fold(0.0, |rest, k| f64::from(k) / (t + rest))
}

pub fn log_cdf_slope(x: f64) -> f64 {
    if x > FAR_TAIL { density(x) / cdf(x) } else { (laplace_tail(-x) - x).recip() - x }
}

pub fn log_cdf_curvature(x: f64, slope: f64) -> f64 {
    if x > -1.0 {
        return -times(slope, x + slope);
    }
    // Here `x + slope` would cancel.
    let rest = laplace_tail(-x);
    let excess = (rest - x).recip();
    excess * (rest - excess) - 1.0
}

pub fn quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -quantile(1.0 - p);
    } else if p == 0.0 {
        return f64::NEG_INFINITY;
    }
    // Each of Halley's steps triples the digits.
    let halley = |x: f64, step: f64, bend: f64| x - step / (1.0 - 0.5 * step * bend);
    if p > 0.25 {
        return (0..3).fold((p - 0.5) / DENSITY_AT_ZERO, |x, _| {
            halley(x, (0.5 * libm::erf(x * FRAC_1_SQRT_2) - (p - 0.5)) / density(x), -x)
        });
    }
    let log = libm::log(p);
    // Hastings' approximation, within 0.003.
    let t = libm::sqrt(-2.0 * log);
    let start = (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t)) - t;
    (0..2).fold(start, |x, _| {
        let slope = log_cdf_slope(x);
        let excess = if x > FAR_TAIL { libm::log1p((cdf(x) - p) / p) } else { log_cdf(x) - log };
        halley(x, excess / slope, -(x + slope))
    })
}

/// `1 / φ(x)` would magnify the rounding of `x`, the quantile of `p`.
pub fn quantile_slope(p: f64, x: f64) -> f64 {
    if x.abs() < 1.0 || x.is_infinite() {
        density(x).recip()
    } else {
        log_cdf_slope(-x.abs()).recip() / p.min(1.0 - p)
    }
}

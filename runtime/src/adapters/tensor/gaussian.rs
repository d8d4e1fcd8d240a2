//! The error function and the normal distribution, on slices and without branches.
//!
//! The coefficients are Chebyshev interpolants, highest power first, within 2e-17 and 2e-7.

use super::activations::through;
use super::primitive::n;
use crate::data::Real;
use crate::kernels;

/// `erf(x) / x` by `x²`, for `|x| <= 1`.
const NEAR_DOUBLE: [f64; 12] = [
    -7.795898827002142e-10,
    1.3720064546777686e-08,
    -1.6208483801871705e-07,
    1.6447424703317362e-06,
    -1.492473690741966e-05,
    0.00012055294904839707,
    -0.0008548325975389692,
    0.0052239776071164225,
    -0.02686617064323777,
    0.11283791670945006,
    -0.37612638903183543,
    core::f64::consts::FRAC_2_SQRT_PI,
];
const NEAR_SINGLE: [f64; 7] = [
    7.875875062685488e-05,
    -0.000801686428716587,
    0.005189087423433974,
    -0.026854212010626412,
    0.11283594715160218,
    -0.37612626666720334,
    core::f64::consts::FRAC_2_SQRT_PI,
];

/// `(1 + 2z) exp(z²) erfc(z)` by `(z - 4) / (z + 4)`, for `0 <= z <= 28`.
const FAR_DOUBLE: [f64; 23] = [
    -1.8206098680308682e-09,
    -1.3670989863347383e-08,
    -7.71541861441783e-09,
    1.1534943745754157e-07,
    6.270727157198311e-08,
    -8.351619688696847e-07,
    3.0135049944875397e-07,
    5.7178872846321855e-06,
    -1.1224789135154701e-05,
    -2.4403169244974074e-05,
    0.000150622243948303,
    -0.00019925550755614952,
    -0.00075777334141333,
    0.005031969755895426,
    -0.016197734059115006,
    0.03716751556249286,
    -0.06633036581152939,
    0.09373283499679412,
    -0.10103906603635213,
    0.06809705425473732,
    0.01537965210262074,
    -0.1396211168405629,
    1.2329951186255526,
];
const FAR_SINGLE: [f64; 11] = [
    -1.2681211513911772e-05,
    0.004806003096164424,
    -0.017114382928276224,
    0.03722990055521074,
    -0.06587418281834666,
    0.09373394430819011,
    -0.10113657860421181,
    0.06809568802734212,
    0.015387137659048573,
    -0.1396210797240105,
    1.232995025817354,
];

/// Past this, `exp(-x² / 2)` is zero.
const FARTHEST: f64 = 39.0;

#[inline(always)]
fn polynomial<F: Real>(x: F, single: &[f64], double: &[f64]) -> F {
    let coefficients = if size_of::<F>() <= 4 { single } else { double };
    coefficients[1..].iter().fold(n(coefficients[0]), |sum: F, &next| sum * x + n(next))
}

/// `exp(z²) erfc(z)`
#[inline(always)]
fn scaled_complement<F: Real>(z: F) -> F {
    polynomial((z - n(4.0)) / (z + n(4.0)), &FAR_SINGLE, &FAR_DOUBLE) / (z + z + n(1.0))
}

/// Replaces each `x` by `finish(x, size, exp(-rate * size²))`, where `size` is `|x|` or, if that
/// makes no difference, less. `rate` is a power of two.
#[inline(always)]
fn with_bell<F: Real>(values: &mut [F], rate: f64, finish: impl Fn(F, F, F) -> F) {
    let size = |x: F| if x.abs() > n(FARTHEST) { n(FARTHEST) } else { x.abs() };
    let exponent = |x: F| size(x) * size(x) * n(-rate);
    through(
        values,
        exponent,
        kernels::exp,
        #[inline(always)]
        |x, bell| {
            // The exponential magnifies the rounding of the square, so that is put back.
            let size = size(x);
            let lost = size.mul_add(size, -(size * size));
            finish(x, size, bell - bell * lost * n(rate))
        },
    );
}

pub fn erf<F: Real>(values: &mut [F]) {
    with_bell(
        values,
        1.0,
        #[inline(always)]
        |x, size, bell| {
            let near = x * polynomial(x * x, &NEAR_SINGLE, &NEAR_DOUBLE);
            let far = (F::one() - bell * scaled_complement(size)).copysign(x);
            if size < n(1.0) { near } else { far }
        },
    );
}

pub fn erf_slope<F: Real>(values: &mut [F]) {
    with_bell(values, 1.0, |_, _, bell| bell * F::FRAC_2_SQRT_PI());
}

pub fn erf_second<F: Real>(values: &mut [F]) {
    with_bell(values, 1.0, |x, size, bell| size.copysign(x) * bell * F::FRAC_2_SQRT_PI() * n(-2.0));
}

#[inline(always)]
fn density_at_zero<F: Real>() -> F {
    F::FRAC_2_SQRT_PI() * F::FRAC_1_SQRT_2() * n(0.5)
}

/// The chance of a normal variable above `size`, over `exp(-size² / 2)`.
#[inline(always)]
fn scaled_tail<F: Real>(size: F) -> F {
    scaled_complement(size * F::FRAC_1_SQRT_2()) * n(0.5)
}

pub fn gelu<F: Real>(values: &mut [F]) {
    with_bell(
        values,
        0.5,
        #[inline(always)]
        |x, size, bell| {
            let mirrored = -size * scaled_tail(size) * bell;
            if x < n(0.0) { mirrored } else { x + mirrored }
        },
    );
}

pub fn gelu_slope<F: Real>(values: &mut [F]) {
    with_bell(
        values,
        0.5,
        #[inline(always)]
        |x, size, bell| {
            let mirrored = (scaled_tail(size) - size * density_at_zero()) * bell;
            if x < n(0.0) { mirrored } else { F::one() - mirrored }
        },
    );
}

pub fn gelu_second<F: Real>(values: &mut [F]) {
    with_bell(values, 0.5, |_, size, bell| {
        (-size).mul_add(size, n(2.0)) * density_at_zero() * bell
    });
}

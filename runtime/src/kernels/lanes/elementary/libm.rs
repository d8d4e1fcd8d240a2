//! What is known about the C library that the standard library calls.
//!
//! glibc since 2.29 and musl since 1.2 take `exp`, `log` and `pow` from Arm's Optimized Routines.
//! Unless noted, the bounds are from the comments in that source, and hold with and without FMA.

use super::exponential::checked_exp;
use super::logarithm::checked_ln;
use super::pair::Attempt;
use super::power::powf;
use crate::data::Real;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::{Arithmetic, Portable, Table};
use std::hint::black_box;
use std::sync::LazyLock;

/// The ulps of error beyond one half, in `f32` and in `f64`. `powf` starts from these too.
pub const EXP: [f64; 2] = [0.002, 0.011];
/// What `powf` adds for each unit of `y ln x`: its logarithm is off by 1.83 / 2^33 or 1.5 / 2^68.
pub const POWF_GROWTH: [f64; 2] = [0.0036, 0.000_05];
/// The ulps beyond one half in `f64`, rounded up.
pub const LN: f64 = 0.021;
/// In `f32`, the relative error before the last rounding is 1.957 / 2^26.
pub const LN_SINGLE_RELATIVE: f64 = 2.92e-8;
/// That bound is far too wide away from 1. The error is that of a polynomial of the mantissa, and
/// these are its greatest sizes over the mantissas that round to `1 + i / 16`. They were measured,
/// and `survey_of_bits` confirms them on every `f32`.
pub const LN_SINGLE_ABSOLUTE: Table<16> = {
    let mut single = [3.85e-10; 16];
    (single[0], single[1], single[2], single[3]) = (6.05e-10, 2.41e-9, 1e-9, 5.25e-10);
    Table { single, double: [f64::NAN; 16] }
};

/// Whether the bounds hold in this process.
#[inline]
pub fn is_known() -> bool {
    static KNOWN: LazyLock<bool> =
        LazyLock::new(|| has_known_version() && agrees::<f32>() && agrees::<f64>());
    *KNOWN
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
#[allow(unsafe_code)]
pub fn has_known_version() -> bool {
    use core::ffi::{CStr, c_char};
    unsafe extern "C" {
        fn gnu_get_libc_version() -> *const c_char;
    }
    // SAFETY: every glibc has this function, which returns a static C string.
    let version = unsafe { CStr::from_ptr(gnu_get_libc_version()) };
    let mut numbers = version.to_str().unwrap_or("").split('.').map(|it| it.parse::<u32>().ok());
    (numbers.next().flatten(), numbers.next().flatten()) >= (Some(2), Some(29))
}

/// musl does not tell its version, but Rust's targets require 1.2.
#[cfg(not(all(target_os = "linux", target_env = "gnu", not(miri))))]
pub fn has_known_version() -> bool {
    cfg!(all(target_os = "linux", target_env = "musl", not(miri)))
}

/// A program may link or preload another library's functions. A sample exposes those that are only
/// accurate to about an ulp.
fn agrees<F: Real>() -> bool
where
    Portable: Arithmetic<F>,
{
    agrees_with::<F>(F::exp, F::ln, F::powf)
}

pub fn agrees_with<F: Real>(exp: fn(F) -> F, ln: fn(F) -> F, pow: fn(F, F) -> F) -> bool
where
    Portable: Arithmetic<F>,
{
    let (exp, ln, pow) = black_box((exp, ln, pow));
    let same = |(values, sure): Attempt<Lanes<F, Portable, 1>>, theirs: F| {
        sure & 1 == 0 || values.lane(0) == theirs
    };
    (1..=256).all(|step| {
        let x = F::from_widened(f64::from(step) * 0.0123);
        let lanes = Lanes::splat(Portable, x);
        same(checked_exp(lanes), exp(x))
            && same(checked_ln(lanes), ln(x))
            && same(powf::<_, false>(lanes, lanes), pow(x, x))
    })
}

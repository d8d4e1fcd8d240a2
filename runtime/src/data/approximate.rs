//! What a derived tangent's impls of `approx`'s traits call.
//!
//! A tangent may mix precisions, but `approx` asks its type for one default tolerance. So that
//! default, `f64::EPSILON`, stands for the epsilon of each float.

use super::{Tangent, fits};
use alloc::vec::Vec;
use approx::{AbsDiffEq, RelativeEq, UlpsEq};

pub fn abs_diff_eq<A: Tangent>(a: &A, b: &A, epsilon: f64) -> bool {
    all_floats(a, b, |a, b, own| a.abs_diff_eq(&b, or_own(epsilon, own)))
}

pub fn relative_eq<A: Tangent>(a: &A, b: &A, epsilon: f64, relative: f64) -> bool {
    all_floats(a, b, |a, b, own| a.relative_eq(&b, or_own(epsilon, own), or_own(relative, own)))
}

pub fn ulps_eq<A: Tangent>(a: &A, b: &A, epsilon: f64, ulps: u32) -> bool {
    all_floats(a, b, |a, b, own| {
        if own == f64::EPSILON {
            return a.ulps_eq(&b, epsilon, ulps);
        }
        // Widening left zeros at the end of the bits.
        let apart = a.to_bits().abs_diff(b.to_bits()) / (own / f64::EPSILON) as u64;
        a.abs_diff_eq(&b, or_own(epsilon, own))
            || !(a.is_nan() || b.is_nan()) && apart <= ulps.into()
    })
}

fn or_own(tolerance: f64, own: f64) -> f64 {
    if tolerance == f64::EPSILON { own } else { tolerance }
}

/// False for tangents of different shapes.
fn all_floats<A: Tangent>(a: &A, b: &A, agree: impl Fn(f64, f64, f64) -> bool) -> bool {
    let mut others = Vec::new();
    b.visit_floats(&mut |float, _| others.push(float));
    let (mut others, mut all) = (others.into_iter(), fits(a, b));
    a.visit_floats(&mut |a, epsilon| all &= others.next().is_some_and(|b| agree(a, b, epsilon)));
    all
}

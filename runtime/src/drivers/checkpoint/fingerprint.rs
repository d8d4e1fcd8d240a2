//! Telling whether a second run gave the floats of the first, without keeping them.
//!
//! They may differ by rounding: a `HashMap` or a parallel sum has another order each time.

use crate::data::Differentiable;
use crate::linear::adjoint::probe::Probe;
use crate::linear::sweep::is_auditing;
use num_traits::Float;

/// Floats, projected on a direction that looks random.
#[derive(Clone, Copy, Default)]
pub struct Fingerprint {
    projection: f64,
    largest: f64,
    epsilon: f64,
    count: u64,
    /// A hash of those that are not finite.
    others: u64,
}

/// A number between 1/2 and 1 of either sign, for each position.
#[inline]
pub(super) fn weight(position: u64) -> f64 {
    let bits = (position + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    f64::from_bits(bits & 1 << 63 | 0.5_f64.to_bits() | bits << 1 >> 12)
}

impl Fingerprint {
    pub(super) fn with<T: Differentiable + ?Sized>(mut self, value: &T) -> Self {
        value.visit_floats(&mut |float, epsilon| {
            let weight = weight(self.count);
            self.count += 1;
            if float.is_finite() {
                self.projection += weight * float;
                self.largest = self.largest.max(float.abs());
                self.epsilon = self.epsilon.max(epsilon);
            } else {
                // Rust leaves the bits of a NaN open.
                let bits = if float.is_nan() { u64::MAX } else { float.to_bits() };
                self.others = self.others.wrapping_add(weight.to_bits() ^ bits);
            }
        });
        self
    }

    /// `sources` are what the floats were computed from. Where those cancel, they set the rounding.
    #[track_caller]
    pub fn expect_again(self, again: Self, what: &str, sources: impl FnOnce() -> Self) {
        let is_near = || {
            let size = self.largest * Float::sqrt(self.count as f64) + sources().largest;
            let tolerance = Float::cbrt(self.epsilon * self.epsilon) * size;
            (self.projection - again.projection).abs() <= tolerance
        };
        let is_same =
            self.others == again.others && (self.projection == again.projection || is_near());
        // The audit of an outer checkpoint leaves it to the user's own sweep.
        assert!(
            is_same || is_auditing(),
            "cannot differentiate: {what} when it was run again; checkpointed code must depend on \
             nothing but its arguments"
        );
    }
}

impl<T: Differentiable + ?Sized> Probe<T> {
    #[inline]
    pub fn fingerprint(self, value: &T, so_far: Fingerprint) -> Fingerprint {
        so_far.with(value)
    }
}

/// The probe's answer for a type with no derivative.
pub trait NoFingerprint<T: ?Sized>: Sized {
    #[inline]
    fn fingerprint(self, _: &T, so_far: Fingerprint) -> Fingerprint {
        so_far
    }
}

impl<T: ?Sized> NoFingerprint<T> for Probe<T> {}

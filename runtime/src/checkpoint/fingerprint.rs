//! Telling whether a second run gave the bits of the first, without keeping them.

use crate::adjoint::probe::Probe;
use crate::data::Differentiable;

/// A hash of floats. A change to any one of them changes it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn with<T: Differentiable + ?Sized>(mut self, value: &T) -> Self {
        value.visit_floats(&mut |float, _| {
            // Rust leaves the bits of a NaN open.
            let bits = if float.is_nan() { u64::MAX } else { float.to_bits() };
            self.0 = (self.0.rotate_left(29) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ 1;
        });
        self
    }

    #[track_caller]
    pub fn expect_again(self, again: Self, what: &str) {
        assert!(
            self == again,
            "cannot differentiate: {what} gave another result when it was run again; \
             checkpointed code must depend on nothing but its arguments"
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

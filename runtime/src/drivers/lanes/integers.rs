//! Integers that differ between lanes. A kernel keeps every integer as an `i64`, and checks it
//! against the range of the user's type.

use crate::data::Real;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::Arithmetic;

/// What has a value in each lane.
pub trait At<T> {
    fn at(&self, lane: usize) -> T;
}

impl<F: Real, S: Arithmetic<F>, const R: usize> At<F> for Lanes<F, S, R> {
    #[inline(always)]
    fn at(&self, lane: usize) -> F {
        self.lane(lane)
    }
}

/// `first + lane * step`, which cannot overflow.
#[derive(Clone, Copy)]
pub struct Stride {
    pub(super) first: i64,
    pub(super) step: i64,
}

impl From<i64> for Stride {
    #[inline(always)]
    fn from(first: i64) -> Self {
        Stride { first, step: 0 }
    }
}

impl At<i64> for Stride {
    #[inline(always)]
    fn at(&self, lane: usize) -> i64 {
        self.first + lane as i64 * self.step
    }
}

impl Stride {
    #[inline(always)]
    fn new(first: i64, step: i64) -> Option<Self> {
        (first.unsigned_abs().max(step.unsigned_abs()) < 1 << 55).then_some(Stride { first, step })
    }

    #[inline(always)]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        Stride::new(self.first.checked_add(other.first)?, self.step + other.step)
    }

    #[inline(always)]
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        Stride::new(self.first.checked_sub(other.first)?, self.step - other.step)
    }

    /// One of the two has no step.
    #[inline(always)]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let step = self.step.checked_mul(other.first)? + other.step.checked_mul(self.first)?;
        Stride::new(self.first.checked_mul(other.first)?, step)
    }

    /// The positions from that of the first lane to that of the last, if they ascend.
    #[inline(always)]
    pub(super) fn span(self, lanes: usize) -> Option<(core::ops::Range<usize>, usize)> {
        let (first, step) = (usize::try_from(self.first).ok()?, usize::try_from(self.step).ok()?);
        Some((first..first.checked_add(step.checked_mul(lanes - 1)?.checked_add(1)?)?, step))
    }
}

/// Any integers.
pub struct Integers<F: Real, S: Arithmetic<F>, const R: usize>(pub(super) [S::Each<i64>; R]);

impl<F: Real, S: Arithmetic<F>, const R: usize> Clone for Integers<F, S, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Copy for Integers<F, S, R> {}

impl<F: Real, S: Arithmetic<F>, const R: usize> At<i64> for Integers<F, S, R> {
    #[inline(always)]
    fn at(&self, lane: usize) -> i64 {
        self.0[lane / S::LANES].as_ref()[lane % S::LANES]
    }
}

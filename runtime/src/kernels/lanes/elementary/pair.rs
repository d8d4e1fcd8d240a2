//! Numbers with more precision than a float has, and the test of how they round.

use super::vector::Vector;
use crate::kernels::lanes::Mask;

/// The unrounded sum of two floats, of which `low` is the smaller.
#[derive(Clone, Copy)]
pub struct Pair<V> {
    pub high: V,
    pub low: V,
}

/// A function's values, and the lanes in which they stand. The others need the scalar function.
pub type Attempt<V> = (V, Mask);

impl<V: Vector> Pair<V> {
    /// Exactly `large + small`, if `large` is a multiple of the ulp of `small`.
    #[inline(always)]
    pub fn sum(large: V, small: V) -> Self {
        let high = large + small;
        Pair { high, low: large - high + small }
    }

    #[inline(always)]
    pub fn rounded(self) -> V {
        self.high + self.low
    }

    /// The nearest float, and the lanes in which no rounding tie is within `margin`.
    ///
    /// If `margin` covers our error and all of libm's beyond half an ulp, then in those lanes no
    /// other float is near enough to the true value to be libm's result.
    #[inline(always)]
    pub fn checked(self, margin: V) -> Attempt<V> {
        let above = self.high + (self.low + margin);
        (above, above.equal(self.high + (self.low - margin)))
    }
}

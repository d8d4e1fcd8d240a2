//! A second copy of a sweep, for processors with AVX2. Rust fuses and reorders no arithmetic, so
//! both copies give the same bits.

use super::{Curvature, Pullback, SecondOrder, delegate_defaults};
use crate::linear::twins::order::after;

/// A pullback whose reverse sweep of first order has that copy.
#[derive(Clone, Copy)]
pub struct Multiversioned<P>(pub P);

impl<Seed, Sinks, P: Pullback<Seed, Sinks>> Pullback<Seed, Sinks> for Multiversioned<P> {
    const ORDER: u8 = P::ORDER;

    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        let sweep = after(
            #[inline(always)]
            |seed, sinks| self.0.pull(seed, sinks),
            (),
        );
        multiversioned(&sweep, seed, sinks);
    }

    #[inline(always)]
    fn push(self, blank: Seed, sinks: Sinks, second_order: SecondOrder) -> Seed {
        self.0.push(blank, sinks, second_order)
    }

    #[inline(always)]
    fn pull_curved(self, seed: Seed, sinks: Sinks, curvature: &Curvature) {
        self.0.pull_curved(seed, sinks, curvature);
    }

    /// The entry points that may go either way have no second copy.
    #[inline(always)]
    fn pull_with(self, seed: Seed, sinks: Sinks, second_order: SecondOrder) {
        self.0.pull_with(seed, sinks, second_order);
    }

    delegate_defaults!(Seed, Sinks => P: Seed, Sinks; |this, seed, sinks| this.0, seed, sinks; |tangent| tangent);
}

/// As [`multiversioned`], for a closure that learns its types from the arguments.
#[inline(always)]
pub fn multiversioned_on<A, B, R>(first: A, second: B, sweep: impl Fn(A, B) -> R) -> R {
    multiversioned(&sweep, first, second)
}

/// Only what is inlined into `sweep` gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn multiversioned<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
    // An unoptimised build would compile each sweep twice for nothing.
    #[cfg(all(
        feature = "std",
        target_arch = "x86_64",
        not(target_feature = "avx2"),
        not(debug_assertions)
    ))]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
            sweep(first, second)
        }
        #[inline(never)]
        fn without<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
            sweep(first, second)
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been found to have AVX2.
            unsafe { with_avx2(sweep, first, second) }
        } else {
            without(sweep, first, second)
        }
    }
    #[cfg(not(all(
        feature = "std",
        target_arch = "x86_64",
        not(target_feature = "avx2"),
        not(debug_assertions)
    )))]
    sweep(first, second)
}

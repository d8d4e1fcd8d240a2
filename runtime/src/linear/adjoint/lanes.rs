//! Sums over the turns of a loop, split so that one addition need not wait for the last.
//!
//! The order of an adjoint's sum is ours to choose, but the optimiser may not choose it for us.

use super::transfer::{Carry, carry};
pub use crate::data::cascade::Cascade;
use crate::data::slot::Slot;
use alloc::borrow::ToOwned;
use core::mem;

const LANES: usize = 4;

/// Zeros, to add to in place of `place`.
#[inline(always)]
pub fn lanes<A: Slot + ?Sized>(_place: Option<&mut A>) -> [A::Owned; LANES] {
    [A::zero(), A::zero(), A::zero(), A::zero()]
}

#[inline(always)]
pub fn carry_lanes<A, G: Carry<G>>(place: Option<&mut A>, [mut a, mut b, c, d]: [G; LANES])
where
    A: Carry<G> + ?Sized,
{
    a.carry(c);
    b.carry(d);
    a.carry(b);
    carry(place, a);
}

/// As [`Cascade::end_turn`], for the few turns from `first` on.
#[inline(always)]
pub fn end_lanes<G: Slot<Owned = G>>(
    cascade: &mut Cascade<G>,
    first: usize,
    lanes: &mut [G; LANES],
) {
    if cascade.is_due(first) {
        let [mut a, mut b, c, d] =
            mem::replace(lanes, [G::zero(), G::zero(), G::zero(), G::zero()]);
        a.absorb(c);
        b.absorb(d);
        a.absorb(b);
        cascade.settle(first, &mut a);
        lanes[0] = a;
    }
}

/// Covers the turns below `count` with calls of `run(first, width)`, each at most a lane per turn.
#[inline(always)]
pub fn in_lanes(count: usize, mut run: impl FnMut(usize, usize)) {
    // Downwards, as the loops around it go, so that memory is one stream that can be prefetched.
    let mut first = count;
    while first >= LANES {
        first -= LANES;
        // The optimiser learns from it that no slice of `count` elements needs a check.
        run(first.min(count - LANES), LANES);
    }
    for rest in (0..first).rev() {
        run(rest.min(count - 1), 1);
    }
}

/// A copy of an adjoint, for a pass that must leave it as it is.
#[inline(always)]
pub fn peek<A>(place: Option<&mut A>) -> <A as Slot>::Owned
where
    A: Slot + ToOwned<Owned = <A as Slot>::Owned> + ?Sized,
{
    place.map_or_else(A::zero, |adjoint| A::to_owned(adjoint))
}

//! Sums over the turns of a loop, split so that one addition need not wait for the last.
//!
//! The order of an adjoint's sum is ours to choose, but the optimiser may not choose it for us.

use super::slot::Slot;
use super::transfer::{Carry, carry};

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

/// Calls `turn` with each number below `count`, and a lane for it.
#[inline(always)]
pub fn in_lanes(count: usize, mut turn: impl FnMut(usize, usize)) {
    let whole = count - count % LANES;
    let mut first = 0;
    while first < whole {
        for lane in 0..LANES {
            // SAFETY: `first` and `whole` are multiples of `LANES`. The optimiser does not see
            // that, and would keep a bounds check for each lane.
            unsafe { core::hint::assert_unchecked(first + lane < count) };
            turn(first + lane, lane);
        }
        first += LANES;
    }
    for rest in whole..count {
        turn(rest, 0);
    }
}

/// A copy of an adjoint, for a pass that must leave it as it is.
#[inline(always)]
pub fn peek<A: Slot<Owned = A> + Clone>(place: Option<&mut A>) -> A {
    place.map_or_else(A::zero, |adjoint| adjoint.clone())
}

//! Long sums in `f32` and half precision.
//!
//! A term that is added to a much larger total loses its digits, and in the end adds nothing. So
//! terms are added up in blocks, and the blocks in pairs. Sums in `f64` are left as they are.

use super::Tangent;
use super::slot::Slot;
use crate::tape::aside::rarely;
use crate::tape::pool;
use alloc::vec::Vec;
use core::hint::cold_path;
use core::mem;

const HALF_RUN: usize = 8;
/// A block is long enough to pay for a pass over its sum: it has a run of steps for so many floats.
const PACE: usize = 128;
/// How far into nested structs to look for a narrow float.
pub(crate) const DEPTH: u8 = 4;

/// How many terms may be added one after another, to floats of this precision.
#[inline(always)]
fn longest_run(epsilon: f64) -> usize {
    match epsilon {
        1e-4.. => HALF_RUN,
        1e-10.. => 256,
        _ => usize::MAX,
    }
}

#[inline(always)]
pub(crate) fn longest_run_of<G: Tangent>() -> usize {
    longest_run(G::coarsest_epsilon(DEPTH))
}

/// Calls `add` for each number below `count` in turn, which adds to `width` entries of the list
/// that it is given. All of that ends up in `sum`.
#[cfg(any(feature = "ndarray", feature = "nalgebra"))]
#[inline]
pub(crate) fn add_pairwise<G: Tangent>(
    sum: &mut [G],
    count: usize,
    width: usize,
    mut add: impl FnMut(usize, &mut [G]),
) {
    let mut cascade = Cascade::with_width(count, width);
    for at in 0..count {
        add(at, sum);
        cascade.end_turn(count - 1 - at, Some(&mut *sum));
    }
}

/// The epsilon of the least precise float that any `G` has, if it is small enough to look.
#[inline(always)]
pub(crate) fn epsilon_of_zero<G: Tangent>() -> f64 {
    let mut epsilon = 0.0_f64;
    if size_of::<G>() <= 256 {
        G::lazy_zero().visit_floats(&mut |_, own| epsilon = epsilon.max(own));
    }
    epsilon
}

/// [`Tangent::has_at_most`] for a list.
#[inline]
pub(crate) fn have_at_most<'a, G: Tangent>(
    mut items: impl ExactSizeIterator<Item = &'a G>,
    floats: usize,
) -> bool {
    let length = items.len();
    if !mem::needs_drop::<G>() {
        return length == 0
            || items.take(1).all(|item| Tangent::has_at_most(item, floats / length));
    }
    // A smaller share at each level bounds the depth of a search through a tree.
    length <= floats && items.all(|item| Tangent::has_at_most(item, floats / (length + 1)))
}

/// What a loop has set aside of an adjoint that it only adds to.
pub struct Cascade<A: Slot + ?Sized> {
    /// `usize::MAX` if the loop needs none.
    run: usize,
    /// How many floats a turn is known to add to.
    width: usize,
    /// The turns in a block, and those that are left of this one.
    block: usize,
    left: usize,
    blocks: usize,
    /// A sum for each bit of `blocks` that is set.
    sums: Vec<A::Owned>,
}

impl<A: Slot + ?Sized> Cascade<A> {
    #[inline]
    pub fn new(turns: usize) -> Self {
        Self::with_width(turns, 1)
    }

    #[inline]
    pub(crate) fn with_width(turns: usize, width: usize) -> Self {
        let run = if turns > HALF_RUN { longest_run(A::epsilon()) } else { usize::MAX };
        let run = if turns > run { run } else { usize::MAX };
        Cascade { run, width, block: run, left: run, blocks: 0, sums: Vec::new() }
    }

    /// The turns count down. Turn 0 is the last, and leaves the whole sum in `place`.
    #[inline]
    pub fn end_turn(&mut self, turn: usize, place: Option<&mut A>) {
        if let (true, Some(place)) = (self.is_due(turn), place) {
            self.settle(turn, place);
        }
    }

    #[inline(always)]
    pub(crate) fn is_due(&mut self, turn: usize) -> bool {
        if self.run == usize::MAX {
            return false;
        }
        self.left = self.left.saturating_sub(1);
        self.left == 0 || turn == 0
    }

    /// Everything goes by value, so that the loop can keep the rest in registers.
    #[inline]
    pub(crate) fn settle(&mut self, turn: usize, place: &mut A) {
        cold_path();
        if turn == 0 {
            let sums = mem::take(&mut self.sums);
            if let Some(total) = rarely(move || total_of::<A::Owned>(sums)) {
                place.absorb(total);
            }
        } else if place.is_within((self.block / self.run * PACE).saturating_mul(self.width)) {
            let (sums, sum, pairs) =
                (mem::take(&mut self.sums), place.take(), self.blocks.trailing_ones());
            self.sums = rarely(move || with_block(sums, sum, pairs));
            (self.blocks, self.left) = (self.blocks + 1, self.block);
        } else {
            (self.left, self.block) = (self.block, self.block.saturating_mul(2));
        }
    }
}

fn with_block<G: Slot<Owned = G>>(mut sums: Vec<G>, mut sum: G, pairs: u32) -> Vec<G> {
    if sums.capacity() == 0 {
        sums = pool::with_capacity(32);
    }
    sums.drain(sums.len() - pairs as usize..).rev().for_each(|other| sum.absorb(other));
    sums.push(sum);
    sums
}

fn total_of<G: Slot<Owned = G>>(mut sums: Vec<G>) -> Option<G> {
    let total = sums.drain(..).rev().reduce(|mut total, sum| {
        total.absorb(sum);
        total
    });
    pool::recycle_list(sums);
    total
}

#[inline]
pub fn total<A: Tangent>(copies: impl IntoIterator<Item = A>) -> A {
    let (copies, mut sum) = (copies.into_iter(), A::lazy_zero());
    let mut cascade = Cascade::new(copies.size_hint().1.unwrap_or(usize::MAX));
    copies.for_each(|term| {
        sum.add_adjoint(term);
        cascade.end_turn(1, Some(&mut sum));
    });
    cascade.end_turn(0, Some(&mut sum));
    sum
}

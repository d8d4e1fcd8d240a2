//! The values that a loop reads from a sequence which it does not change.

use crate::data::Differentiable;
use crate::data::slot::Opaque;
use crate::tape::aside::aside;
use crate::tape::{Tape, Turns};

/// A copy of the whole sequence is worth it once it is at most this many elements per read.
pub(super) const ELEMENTS_PER_READ: usize = 32;

/// Saves each read, until there have been enough to pay for one copy of the whole sequence. So a
/// nest of loops saves an array once, and a few reads of a large one cost no more than they are.
pub struct Hold<'t, S> {
    tape: &'t Tape,
    whole: Option<&'t [S]>,
    reads: Turns<'t, S>,
    expected: usize,
}

impl<'t, S: Copy> Hold<'t, S> {
    /// `expected` is the least number of turns that the loop will take.
    #[inline]
    pub fn new(tape: &'t Tape, expected: usize) -> Self {
        Hold { tape, whole: None, reads: Turns::new(tape, 0), expected }
    }

    #[inline]
    pub(crate) fn note_element<T: Differentiable<Saved = S>>(&mut self, items: &[T], value: S) {
        if self.whole.is_none() {
            core::hint::cold_path();
            if items.len() / ELEMENTS_PER_READ <= self.reads.count() + self.expected {
                let tape = self.tape;
                self.whole = aside(move || T::snapshot_items(items, tape));
            }
            if self.whole.is_none() {
                self.note(value);
            }
        }
    }

    #[inline]
    pub(crate) fn note(&mut self, value: S) {
        self.reads.push(value);
    }

    #[inline]
    pub fn finish(self) -> Held<'t, S> {
        Held { whole: self.whole.unwrap_or_default(), reads: self.reads.finish() }
    }
}

#[derive(Clone, Copy)]
pub struct Held<'t, S> {
    /// Empty unless it was copied, so that one test does for that and for the index.
    whole: &'t [S],
    reads: &'t [S],
}

impl<S: Copy> Held<'_, S> {
    /// The value of the latest read that has not been asked for, which was of element `at`.
    #[inline(always)]
    pub fn reload(&mut self, at: impl ElementKey) -> S {
        let at = at.place();
        if at < self.whole.len() {
            return self.whole[at];
        }
        core::hint::cold_path();
        *self.reads.split_off_last().expect("each read was noted")
    }

    /// As [`Self::reload`], for the earliest read.
    #[inline(always)]
    pub fn reload_forwards(&mut self, at: impl ElementKey) -> S {
        let at = at.place();
        if at < self.whole.len() {
            return self.whole[at];
        }
        core::hint::cold_path();
        *self.reads.split_off_first().expect("each read was noted")
    }
}

/// The key of a read. Only a sequence is held whole, and its keys are numbers.
pub trait ElementKey {
    fn place(self) -> usize;
}

impl ElementKey for usize {
    #[inline(always)]
    fn place(self) -> usize {
        self
    }
}

impl ElementKey for Opaque {
    #[inline(always)]
    fn place(self) -> usize {
        usize::MAX
    }
}

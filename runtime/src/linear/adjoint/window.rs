//! The elements that a loop read one after another, saved in one piece once it is over.

use super::hold::ELEMENTS_PER_READ;
use crate::data::{Differentiable, Sequence};
use crate::tape::aside::aside;
use crate::tape::{Tape, Turns};
use core::hint::cold_path;

/// Where windows come from: a [`Windows`], or `()` if each is simply copied.
pub trait WindowSource<'t, T: Differentiable> {
    #[inline]
    fn find(&mut self, _window: &[T], _tape: &'t Tape) -> Option<&'t [T::Saved]> {
        None
    }
}

impl<T: Differentiable> WindowSource<'_, T> for () {}

/// A sequence that an outer loop does not change. Once its windows have paid for it, it is copied
/// as a whole, and the later ones are parts of that copy.
pub struct Windows<'a, 't, T: Differentiable> {
    items: &'a [T],
    whole: Option<&'t [T::Saved]>,
    reads: usize,
}

impl<'a, T: Differentiable> Windows<'a, '_, T> {
    #[inline]
    pub(crate) fn new(items: &'a [T]) -> Self {
        Windows { items, whole: None, reads: 0 }
    }
}

impl<'t, T: Differentiable> WindowSource<'t, T> for Windows<'_, 't, T> {
    #[inline(always)]
    fn find(&mut self, window: &[T], tape: &'t Tape) -> Option<&'t [T::Saved]> {
        if self.whole.is_none() {
            cold_path();
            self.reads += window.len();
            if self.items.len() / elements_per_read(tape) <= self.reads {
                let items = self.items;
                self.whole = aside(move || T::snapshot_items(items, tape));
            }
        }
        // The address says where the window lies, and also that it does lie in these items.
        let offset = window.as_ptr().addr().wrapping_sub(self.items.as_ptr().addr());
        let at = offset / size_of::<T>().max(1);
        let found = self.whole.and_then(|whole| whole.get(at..)?.get(..window.len()));
        if found.is_none() {
            cold_path();
        }
        found
    }
}

#[inline(always)]
fn elements_per_read(_tape: &Tape) -> usize {
    // Each block of a parallel loop would copy or compare the whole.
    #[cfg(feature = "rayon")]
    if _tape.reads_a_part.get() {
        return 1;
    }
    ELEMENTS_PER_READ
}

/// The `count` elements of `sequence` from `start` on.
#[inline(always)]
pub fn run_of<'t, S: Sequence + ?Sized>(
    sequence: &S,
    start: usize,
    count: usize,
    source: &mut impl WindowSource<'t, S::Item>,
    tape: &'t Tape,
) -> &'t [<S::Item as Differentiable>::Saved] {
    window(&sequence.items()[start..start + count], source, tape)
}

#[inline(always)]
pub(crate) fn window<'t, T: Differentiable>(
    items: &[T],
    source: &mut impl WindowSource<'t, T>,
    tape: &'t Tape,
) -> &'t [T::Saved] {
    // Not by `or_else`, whose closure the optimiser would leave as a call.
    if let Some(found) = source.find(items, tape) {
        return found;
    }
    match T::snapshot_items(items, tape) {
        Some(copy) => copy,
        None => gathered(items.iter().map(T::saved_operand), tape),
    }
}

pub(crate) fn gathered<S: Copy>(values: impl ExactSizeIterator<Item = S>, tape: &Tape) -> &[S] {
    let mut saved = Turns::new(tape, values.len());
    values.for_each(|value| saved.push(value));
    saved.finish()
}

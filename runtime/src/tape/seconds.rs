//! The second derivatives of the functions of floats. They lie beside the records, which so stay as
//! small as a gradient needs them.

use super::Tape;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Seconds {
    all: RefCell<Vec<f64>>,
    is_wanted: Cell<bool>,
    /// How many of the calls in progress will have their pullbacks dropped.
    pauses: Cell<usize>,
}

/// What an enclosing gradient had noted, while an inner one notes its own.
pub struct Noting<'t> {
    seconds: &'t Seconds,
    outer: (Vec<f64>, bool, usize),
}

impl Noting<'_> {
    #[inline]
    pub fn finish(self) -> Vec<f64> {
        let (all, is_wanted, pauses) = self.outer;
        self.seconds.is_wanted.set(is_wanted);
        self.seconds.pauses.set(pauses);
        self.seconds.all.replace(all)
    }
}

thread_local! {
    static SPARE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// An empty list, in the memory of the last that was recycled.
#[inline]
pub fn spare_seconds() -> Vec<f64> {
    let mut spare = SPARE.try_with(Cell::take).unwrap_or_default();
    spare.clear();
    spare
}

#[inline]
pub fn recycle_seconds(seconds: Vec<f64>) {
    let _ = SPARE.try_with(|spare| spare.set(seconds));
}

impl Tape {
    #[inline]
    pub fn start_seconds(&self) -> Noting<'_> {
        let seconds @ Seconds { all, is_wanted, pauses } = &self.seconds;
        Noting {
            seconds,
            outer: (all.replace(spare_seconds()), is_wanted.replace(true), pauses.take()),
        }
    }

    #[inline]
    pub fn pause_seconds(&self) {
        self.seconds.pauses.update(|count| count + 1);
    }

    #[inline]
    pub fn resume_seconds(&self) {
        self.seconds.pauses.update(|count| count - 1);
    }

    #[inline]
    pub(crate) fn wants_seconds(&self) -> bool {
        self.seconds.is_wanted.get() && self.seconds.pauses.get() == 0
    }

    #[inline]
    pub(crate) fn note_seconds(&self, seconds: impl IntoIterator<Item = f64>) {
        self.seconds.all.borrow_mut().extend(seconds);
    }
}

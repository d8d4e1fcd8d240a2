//! The second derivatives of the functions of floats. They lie beside the records, which so stay as
//! small as a gradient needs them.

use super::Tape;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

#[derive(Default)]
pub struct SecondPartials {
    all: RefCell<Vec<f64>>,
    is_wanted: Cell<bool>,
    /// How many of the calls in progress will have their pullbacks dropped.
    pauses: Cell<usize>,
}

/// What an enclosing gradient had noted, while an inner one notes its own.
pub struct Noting<'t> {
    second_partials: &'t SecondPartials,
    outer: (Vec<f64>, bool, usize),
}

impl Noting<'_> {
    #[inline]
    pub fn finish(self) -> Vec<f64> {
        let (all, is_wanted, pauses) = self.outer;
        self.second_partials.is_wanted.set(is_wanted);
        self.second_partials.pauses.set(pauses);
        self.second_partials.all.replace(all)
    }
}

thread_local! {
    static SPARE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// An empty list, in the memory of the last that was recycled.
#[inline]
pub fn spare_second_partials() -> Vec<f64> {
    let mut spare = SPARE.try_with(Cell::take).unwrap_or_default();
    spare.clear();
    spare
}

#[inline]
pub fn recycle_second_partials(second_partials: Vec<f64>) {
    let _ = SPARE.try_with(|spare| spare.set(second_partials));
}

impl Tape {
    #[inline]
    pub fn start_second_partials(&self) -> Noting<'_> {
        let second_partials @ SecondPartials { all, is_wanted, pauses } = &self.second_partials;
        Noting {
            second_partials,
            outer: (all.replace(spare_second_partials()), is_wanted.replace(true), pauses.take()),
        }
    }

    #[inline]
    pub fn pause_second_partials(&self) {
        self.second_partials.pauses.update(|count| count + 1);
    }

    #[inline]
    pub fn resume_second_partials(&self) {
        self.second_partials.pauses.update(|count| count - 1);
    }

    /// Those of one call lie between the counts before and after its twin.
    #[inline]
    pub fn count_second_partials(&self) -> usize {
        self.second_partials.all.borrow().len()
    }

    #[inline]
    pub(crate) fn wants_second_partials(&self) -> bool {
        self.second_partials.is_wanted.get() && self.second_partials.pauses.get() == 0
    }

    #[inline(always)]
    pub(crate) fn note_second_partials(&self, second_partials: impl IntoIterator<Item = f64>) {
        self.second_partials.all.borrow_mut().extend(second_partials);
    }
}

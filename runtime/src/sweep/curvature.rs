//! Second order, by three sweeps over one record.
//!
//! The derivative of a reverse sweep along a direction is the same sweep, but that each call which
//! is not linear adds a *term*: its second derivative, times its seed and its arguments' tangents.
//! So a reverse sweep notes the seeds, a forward sweep makes the terms, and a reverse sweep from a
//! zero seed adds them. Each meets the calls in the opposite order to the last, so stacks will do.

use crate::data::Real;
use core::any::Any;
use core::array;
use core::cell::{Cell, RefCell};

/// `None` in a sweep of first order.
pub type Bend<'c> = Option<&'c Curvature>;

#[derive(Default)]
pub struct Curvature {
    /// The second derivatives of the functions of floats, in the order of their calls.
    seconds: Vec<f64>,
    seconds_read: Cell<usize>,
    floats: Stacks<f64>,
    values: Stacks<Box<dyn Any>>,
    has_seeds: Cell<bool>,
}

struct Stacks<T> {
    /// They serve every direction, so they are read and not removed.
    seeds: RefCell<Vec<T>>,
    seeds_left: Cell<usize>,
    terms: RefCell<Vec<T>>,
}

thread_local! {
    /// On a large record, page faults would cost more than the sweeps.
    static POOL: Cell<[Vec<f64>; 2]> = Cell::default();
}

impl<T> Default for Stacks<T> {
    fn default() -> Self {
        Stacks { seeds: RefCell::default(), seeds_left: Cell::new(0), terms: RefCell::default() }
    }
}

impl<T> Stacks<T> {
    fn restart(&self) {
        self.seeds_left.set(self.seeds.borrow().len());
        self.terms.borrow_mut().clear();
    }

    #[inline(always)]
    fn next_seeds(&self, count: usize) -> usize {
        self.seeds_left.update(|left| left.wrapping_sub(count));
        self.seeds_left.get()
    }
}

impl Curvature {
    pub fn new(seconds: Vec<f64>) -> Self {
        let mut curvature = Curvature::default();
        let [seeds, terms] = POOL.try_with(Cell::take).unwrap_or_default().map(RefCell::new);
        (curvature.seconds, curvature.floats.seeds, curvature.floats.terms) =
            (seconds, seeds, terms);
        curvature
    }

    /// Runs the forward sweep of one direction. The first reverse sweep has run.
    pub fn along<R>(&self, push: impl FnOnce() -> R) -> R {
        self.has_seeds.set(true);
        self.seconds_read.set(0);
        self.floats.restart();
        self.values.restart();
        let pushed = push();
        let left = self.floats.seeds_left.get() | self.values.seeds_left.get();
        assert!(
            left == 0 && self.seconds_read.get() == self.seconds.len(),
            "each sweep of second order meets the same calls"
        );
        pushed
    }

    /// What the twin of this call gave to `Call::note_seconds`.
    #[inline(always)]
    pub(crate) fn seconds(&self, count: usize) -> &[f64] {
        let start = self.seconds_read.replace(self.seconds_read.get() + count);
        &self.seconds[start..start + count]
    }

    /// For a reverse sweep: notes the seed the first time, and later gives the terms.
    #[inline(always)]
    pub(crate) fn exchange<F: Real, const S: usize, const N: usize>(&self, seed: [F; S]) -> [F; N] {
        if !self.has_seeds.get() {
            self.floats.seeds.borrow_mut().extend(seed.map(F::widened));
            return [F::lazy_zero(); N];
        }
        let terms = &mut *self.floats.terms.borrow_mut();
        let last: [f64; N] = *terms.last_chunk().expect("the forward sweep made them");
        terms.truncate(terms.len() - N);
        last.map(F::from_widened)
    }

    /// For the forward sweep: makes the terms from the seed.
    #[inline(always)]
    pub(crate) fn bend<F: Real, const S: usize, const N: usize>(
        &self,
        terms: impl FnOnce([F; S]) -> [F; N],
    ) {
        let start = self.floats.next_seeds(S);
        let seed = array::from_fn(|at| F::from_widened(self.floats.seeds.borrow()[start + at]));
        self.floats.terms.borrow_mut().extend(terms(seed).map(F::widened));
    }

    /// As [`Self::exchange`], for a seed and terms of any type.
    pub(crate) fn exchange_whole<G: Clone + 'static, T: 'static>(&self, seed: &G) -> Option<T> {
        if !self.has_seeds.get() {
            self.values.seeds.borrow_mut().push(Box::new(seed.clone()));
            return None;
        }
        let terms = self.values.terms.borrow_mut().pop().and_then(|terms| terms.downcast().ok());
        Some(*terms.expect("the forward sweep made them"))
    }

    /// As [`Self::bend`], for a seed and terms of any type.
    pub(crate) fn bend_whole<G: 'static, T: 'static>(&self, terms: impl FnOnce(&G) -> T) {
        let seed = &self.values.seeds.borrow()[self.values.next_seeds(1)];
        let terms = terms(seed.downcast_ref().expect("the reverse sweep noted it"));
        self.values.terms.borrow_mut().push(Box::new(terms));
    }
}

impl Drop for Curvature {
    fn drop(&mut self) {
        let mut stacks = [self.floats.seeds.take(), self.floats.terms.take()];
        stacks.iter_mut().for_each(Vec::clear);
        // Without a pool the memory is simply freed.
        let _ = POOL.try_with(|pool| pool.set(stacks));
    }
}

//! Second order, by three sweeps over one record.
//!
//! The derivative of a reverse sweep along a direction is the same sweep, but that each call which
//! is not linear adds a *term*: its second derivative, times its seed and its arguments' tangents.
//! So a reverse sweep notes the seeds, a forward sweep makes the terms, and a reverse sweep from a
//! zero seed adds them. Each meets the calls in the opposite order to the last, so stacks will do.

use super::pieces::Pieces;
use super::runs::Runs;
use super::second_partials::{SecondPartials, has_kink};
use super::stack::Stack;
use crate::data::Real;
use crate::tape::{Tape, recycle_second_partials};
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, RefMut};
use core::mem;
use core::ops::Deref;

/// So many floats are quicker to copy to the tape and back than to keep in allocations.
const MOST_COPIED: usize = 1024;

/// `None` in a sweep of first order.
pub type SecondOrder<'c> = Option<&'c Curvature>;

#[derive(Default)]
pub struct Curvature {
    /// The second derivatives of the functions of floats, in the order of their calls.
    second_partials: Vec<f64>,
    second_partials_read: Cell<usize>,
    /// Seeds serve every direction, so they are read and not removed.
    seeds: Stack,
    seeds_left: Cell<usize>,
    terms: Stack,
    /// The same, for what is not a few floats.
    whole_seeds: RefCell<Vec<Box<dyn Any>>>,
    whole_seeds_left: Cell<usize>,
    whole_terms: RefCell<Vec<Box<dyn Any>>>,
    runs: RefCell<Runs>,
    has_seeds: Cell<bool>,
    has_kinks: Cell<bool>,
    /// The sweeps take the slopes of `pieces` at the kinks.
    follows: Cell<bool>,
    pieces: Pieces,
}

impl Curvature {
    /// Runs the forward sweep of one direction. The first reverse sweep has run.
    #[inline]
    pub fn along<R>(&self, push: impl FnOnce() -> R) -> R {
        self.has_seeds.set(true);
        self.second_partials_read.set(0);
        self.seeds_left.set(self.seeds.len());
        self.whole_seeds_left.set(self.whole_seeds.borrow().len());
        // A sweep that panicked may have left some.
        self.terms.clear();
        self.runs().start_direction();
        self.whole_terms.borrow_mut().clear();
        let pushed = push();
        let left = self.seeds_left.get() | self.whole_seeds_left.get();
        assert!(
            left == 0 && self.second_partials_read.get() == self.second_partials.len(),
            "each sweep of second order meets the same calls"
        );
        pushed
    }

    #[inline]
    pub fn runs(&self) -> RefMut<'_, Runs> {
        self.runs.borrow_mut()
    }

    /// What the twin of this call gave to `note_second_partials`.
    #[inline(always)]
    pub(crate) fn second_partials(&self, count: usize) -> SecondPartials<'_> {
        let start = self.second_partials_read.get();
        let noted = SecondPartials::first_of(&self.second_partials[start..], count);
        self.second_partials_read.set(start + noted.length());
        noted
    }

    /// The next reverse sweep notes them anew.
    #[inline]
    pub(crate) fn forget_seeds(&self) {
        self.seeds.clear();
        self.whole_seeds.borrow_mut().clear();
        self.whole_terms.borrow_mut().clear();
        self.runs().clear();
        self.has_seeds.set(false);
    }

    /// For the reverse sweep of a call that has not noted its kink with its second partials.
    #[inline(always)]
    pub(crate) fn meet_kink(&self, is_at_kink: impl FnOnce() -> bool) {
        if !self.has_seeds.get() && !self.has_kinks.get() {
            self.has_kinks.set(is_at_kink());
        }
    }

    /// It is known after the first reverse sweep.
    #[inline]
    pub(crate) fn has_kinks(&self) -> bool {
        self.has_kinks.get()
    }

    /// Has all later sweeps report to the pieces.
    pub(crate) fn follow(&self) -> &Pieces {
        self.follows.set(true);
        &self.pieces
    }

    /// For that of a part of `outer`'s record: does a sweep that reports to `outer`'s pieces.
    #[cfg(feature = "rayon")]
    pub(crate) fn following<R>(&self, outer: &Curvature, sweep: impl FnOnce() -> R) -> R {
        self.follow().swap(&outer.pieces);
        let swept = sweep();
        self.pieces.swap(&outer.pieces);
        swept
    }

    /// A call that reports to them in one sweep has to in all.
    #[inline(always)]
    pub(crate) fn pieces(&self) -> Option<&Pieces> {
        self.follows.get().then_some(&self.pieces)
    }

    /// For a reverse sweep: notes the seed the first time, and later gives the terms.
    #[inline(always)]
    pub(crate) fn exchange<F: Real, const S: usize, const N: usize>(&self, seed: [F; S]) -> [F; N] {
        if !self.has_seeds.get() {
            self.seeds.push(each(seed, F::widened));
            return [F::lazy_zero(); N];
        }
        each(self.terms.pop(), F::from_widened)
    }

    /// For the forward sweep: makes the terms from the seed.
    #[inline(always)]
    pub(crate) fn make_terms<F: Real, const S: usize, const N: usize>(
        &self,
        terms: impl FnOnce([F; S]) -> [F; N],
    ) {
        let end = self.seeds_left.get();
        let seed = each(self.seeds.before(end), F::from_widened);
        self.seeds_left.set(end - S);
        self.terms.push(each(terms(seed), F::widened));
    }

    /// As [`Self::exchange`], for a seed and terms of any type.
    pub(crate) fn exchange_whole<G: Clone + 'static, T: 'static>(&self, seed: &G) -> Option<T> {
        if !self.has_seeds.get() {
            self.whole_seeds.borrow_mut().push(Box::new(seed.clone()));
            return None;
        }
        let terms = self.whole_terms.borrow_mut().pop().and_then(|terms| terms.downcast().ok());
        Some(*terms.expect("the forward sweep made them"))
    }

    /// As [`Self::make_terms`], for a seed and terms of any type.
    pub(crate) fn make_whole_terms<G: 'static, T: 'static>(&self, terms: impl FnOnce(&G) -> T) {
        self.whole_seeds_left.update(|left| left - 1);
        let seed = &self.whole_seeds.borrow()[self.whole_seeds_left.get()];
        let terms = terms(seed.downcast_ref().expect("the reverse sweep noted it"));
        self.whole_terms.borrow_mut().push(Box::new(terms));
    }
}

/// As `map`, which is not always inlined.
#[inline(always)]
fn each<A: Copy, B: Copy + Default, const N: usize>(all: [A; N], convert: fn(A) -> B) -> [B; N] {
    let mut converted = [B::default(); N];
    (0..N).for_each(|at| converted[at] = convert(all[at]));
    converted
}

thread_local! {
    /// On a large record, page faults would cost more than the sweeps, and on a small one, `malloc`.
    static POOL: Cell<Option<Box<Curvature>>> = const { Cell::new(None) };
}

pub fn release() {
    drop(POOL.try_with(Cell::take));
}

/// A [`Curvature`] that goes back to the pool.
pub struct Borrowed(Option<Box<Curvature>>);

/// One whose first reverse sweep has run, for as long as the tape lasts.
#[derive(Clone, Copy)]
pub enum Parked<'t> {
    Copied { second_partials: &'t [f64], seeds: &'t [f64] },
    Moved(&'t Borrowed),
}

impl Borrowed {
    #[inline]
    pub fn new(second_partials: Vec<f64>) -> Self {
        Borrowed::with(|curvature| {
            curvature.has_kinks.set(has_kink(&second_partials));
            recycle_second_partials(mem::replace(&mut curvature.second_partials, second_partials))
        })
    }

    #[inline]
    pub fn copied(second_partials: &[f64]) -> Self {
        Borrowed::with(|curvature| second_partials.clone_into(&mut curvature.second_partials))
    }

    #[inline]
    fn with(fill: impl FnOnce(&mut Curvature)) -> Self {
        let mut curvature = POOL.try_with(Cell::take).ok().flatten().unwrap_or_default();
        fill(&mut curvature);
        Borrowed(Some(curvature))
    }

    #[inline]
    pub fn park(self, tape: &Tape) -> Parked<'_> {
        let is_small = self.second_partials.len() + self.seeds.len() <= MOST_COPIED;
        if !is_small || !self.whole_seeds.borrow().is_empty() || !self.runs().is_empty() {
            return Parked::Moved(tape.own(self));
        }
        let seeds = self.seeds.replace(Vec::new());
        let parked = Parked::Copied {
            second_partials: tape.copy(&self.second_partials),
            seeds: tape.copy(&seeds),
        };
        self.seeds.replace(seeds);
        parked
    }
}

impl Parked<'_> {
    #[inline]
    pub fn with<R>(self, sweep: impl FnOnce(&Curvature) -> R) -> R {
        let restored;
        sweep(match self {
            Parked::Moved(curvature) => curvature,
            Parked::Copied { second_partials, seeds } => {
                restored = Borrowed::copied(second_partials);
                restored.seeds.extend(seeds);
                &restored
            }
        })
    }
}

impl Deref for Borrowed {
    type Target = Curvature;

    #[inline(always)]
    fn deref(&self) -> &Curvature {
        self.0.as_deref().expect("only `drop` takes it")
    }
}

impl Drop for Borrowed {
    #[inline]
    fn drop(&mut self) {
        let Some(mut curvature) = self.0.take() else { return };
        curvature.forget_seeds();
        curvature.has_kinks.set(false);
        if curvature.follows.take() {
            curvature.pieces.clear();
        }
        // Without a pool the memory is simply freed.
        let _ = POOL.try_with(|pool| pool.set(Some(curvature)));
    }
}

//! Second order for a loop that only does `sum += left * right`, as one call.
//!
//! Its terms are products of the sum's seeds with the factors' tangents. Those are noted a run at a
//! time, and not again while they stay the same, so that a matrix's tangent is kept once.

use crate::data::Tangent;
use crate::data::part::{Part, Span};
use crate::data::slot::Opaque;
use crate::data::zeros::{dot, is_ordinary, times};
use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::Range;

/// A shorter run is quicker to copy than to look for.
const SHORTEST_REMEMBERED: usize = 12;
/// All of a sequence is copied if it has at most this many elements for each in the run.
const ELEMENTS_PER_READ: usize = 64;
const REMEMBERED: usize = 256;

/// What a loop reaches of an adjoint: one element in all its turns, or a slice with one for each.
pub trait Run {
    fn is_floats() -> bool {
        false
    }

    fn floats(&self) -> impl ExactSizeIterator<Item = f64> {
        core::iter::empty()
    }

    /// `terms` has one for each turn.
    fn add(&mut self, _terms: Terms) {}
}

fn is_float<A: Tangent>() -> bool {
    [TypeId::of::<f64>(), TypeId::of::<f32>()].contains(&TypeId::of::<A>())
}

#[inline(always)]
fn float_in(element: &impl Tangent) -> f64 {
    let mut last = 0.0;
    element.visit_floats(&mut |float, _| last = float);
    last
}

impl Run for Opaque {}

impl<A: Tangent> Run for A {
    fn is_floats() -> bool {
        is_float::<A>()
    }

    #[inline]
    fn floats(&self) -> impl ExactSizeIterator<Item = f64> {
        core::iter::once(float_in(self))
    }

    #[inline]
    fn add(&mut self, terms: Terms) {
        let total = terms.total();
        self.perturb_floats(&mut |sum| sum + total);
    }
}

impl<A: Tangent> Run for [A] {
    fn is_floats() -> bool {
        is_float::<A>()
    }

    #[inline]
    fn floats(&self) -> impl ExactSizeIterator<Item = f64> {
        self.iter().map(float_in)
    }

    #[inline]
    fn add(&mut self, terms: Terms) {
        let add = |(sum, term): (&mut A, f64)| sum.perturb_floats(&mut |sum| sum + term);
        match terms.factors {
            [&[a], &[b]] => self.iter_mut().for_each(|sum| add((sum, times(a, b)))),
            [&[one], all] | [all, &[one]] if is_ordinary(one) => {
                self.iter_mut().zip(all.iter().map(|it| it * one)).for_each(add)
            }
            [&[one], all] | [all, &[one]] => {
                self.iter_mut().zip(all.iter().map(|&it| times(it, one))).for_each(add)
            }
            [a, b] => {
                self.iter_mut().zip(a.iter().zip(b).map(|(&a, &b)| times(a, b))).for_each(add)
            }
        }
    }
}

#[inline(always)]
pub fn is_floats<R: Run + ?Sized>(_: Option<&mut R>) -> bool {
    R::is_floats()
}

/// The product of two runs, in which one float stands for every turn.
#[derive(Clone, Copy)]
pub struct Terms<'r> {
    factors: [&'r [f64]; 2],
    turns: usize,
}

impl Terms<'_> {
    #[inline]
    fn total(self) -> f64 {
        match self.factors {
            [&[a], &[b]] => times(a, b) * self.turns as f64,
            [&[one], all] | [all, &[one]] => times(one, all.iter().sum()),
            [a, b] => dot(a, b),
        }
    }
}

#[derive(Default)]
struct Notes {
    floats: Vec<f64>,
    runs: Vec<Range<usize>>,
    /// By a sequence's address: that, and where its latest copy lies.
    latest: Vec<(usize, Range<usize>)>,
}

/// The addresses of a run, for `Runs::note_within`.
#[inline(always)]
pub fn addresses<R: ?Sized>(run: Option<&mut R>) -> Range<usize> {
    run.map_or(0..0, |run| {
        let start = core::ptr::from_mut(run).addr();
        start..start + size_of_val(run)
    })
}

impl Notes {
    #[inline]
    fn copy(&mut self, run: &(impl Run + ?Sized)) -> Range<usize> {
        let start = self.floats.len();
        self.floats.extend(run.floats());
        start..self.floats.len()
    }

    #[inline]
    fn clear(&mut self) {
        self.floats.clear();
        self.runs.clear();
        self.latest.clear();
    }
}

#[derive(Default)]
pub struct Runs {
    seeds: Notes,
    seeds_read: usize,
    tangents: Notes,
    has_seeds: bool,
}

impl Runs {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.seeds.clear();
        self.tangents.clear();
        self.has_seeds = false;
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.seeds.runs.is_empty()
    }

    #[inline]
    pub(super) fn start_direction(&mut self) {
        self.tangents.clear();
        (self.seeds_read, self.has_seeds) = (0, true);
    }

    /// False in the first reverse sweep, which notes the sum. The forward sweep notes both factors.
    #[inline]
    pub fn has_seeds(&self) -> bool {
        self.has_seeds
    }

    #[inline]
    fn notes(&mut self) -> &mut Notes {
        if self.has_seeds { &mut self.tangents } else { &mut self.seeds }
    }

    #[inline]
    pub fn note(&mut self, run: Option<&mut (impl Run + ?Sized)>) {
        let notes = self.notes();
        let copy = run.map_or(0..0, |run| notes.copy(run));
        notes.runs.push(copy);
    }

    /// Notes the run at these addresses in `whole`, unless it returns false.
    #[inline]
    pub fn note_within<W: Part<Span, Part: Run> + ?Sized>(
        &mut self,
        whole: Option<&mut W>,
        run: Range<usize>,
        turns: usize,
    ) -> bool {
        let Some(all) =
            whole.filter(|_| turns >= SHORTEST_REMEMBERED).and_then(|whole| whole.all())
        else {
            return false;
        };
        let (notes, length, address) =
            (self.notes(), all.floats().len(), core::ptr::from_ref(all).addr());
        let first = (run.start - address) / (run.len() / turns);
        notes.latest.resize(REMEMBERED, (0, 0..0));
        let entry = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) as usize
            >> (usize::BITS - REMEMBERED.ilog2());
        let (known, mut copy) = notes.latest[entry].clone();
        let differs = |copy: &[f64]| {
            let pairs = copy[first..first + turns].iter().zip(all.floats().skip(first));
            pairs.fold(0, |bits, (old, new)| bits | (old.to_bits() ^ new.to_bits())) != 0
        };
        if known != address || copy.len() != length {
            if length / ELEMENTS_PER_READ > turns {
                return false;
            }
        } else if differs(&notes.floats[copy.clone()]) {
            if length / 2 > turns {
                return false;
            }
        } else {
            notes.runs.push(copy.start + first..copy.start + first + turns);
            return true;
        }
        copy = notes.copy(all);
        notes.runs.push(copy.start + first..copy.start + first + turns);
        notes.latest[entry] = (address, copy);
        true
    }

    /// For the last sweep: what the adjoint of each factor gains, unless that is nothing.
    #[inline(always)]
    pub fn terms(&mut self, turns: usize) -> [Option<Terms<'_>>; 2] {
        self.seeds_read += 1;
        let seeds = &self.seeds.floats[self.seeds.runs[self.seeds_read - 1].clone()];
        let mut pop = || self.tangents.runs.pop().expect("the forward sweep noted them");
        let (right, left) = (pop(), pop());
        let terms = |other: Range<usize>| {
            let factors = [seeds, &self.tangents.floats[other]];
            factors.iter().all(|run| !matches!(run, [] | [0.0])).then_some(Terms { factors, turns })
        };
        [terms(right), terms(left)]
    }
}

#[inline(always)]
pub fn add_terms(run: Option<&mut (impl Run + ?Sized)>, terms: Option<Terms>) {
    if let Some((run, terms)) = run.zip(terms) {
        run.add(terms);
    }
}

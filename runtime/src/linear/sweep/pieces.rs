//! The piece that each kink of a record is on, while second order follows a direction.
//!
//! Every call that may have a kink reports here in each sweep, so its number names its kinks.

use super::kink::{Kink, KinkInput, Shape};
use crate::data::Real;
use crate::data::zeros::times;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;

/// What a sweep does at the kinks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    /// Either way, it only takes the slopes of their pieces.
    #[default]
    Follow,
    /// Forwards, its tangents choose among the pieces that are still open.
    Lead,
    /// As `Lead`, and each flat root has a tangent of 1.
    Nudge,
    /// Backwards, for the seeds. A flat root and a probe have seeds of their own.
    Seed,
    /// Backwards after `Nudge`. Each flat root keeps the tangent of its seed.
    Measure,
}

/// A root is *flat* if its argument has no tangent, as a sum of squares has none at zero. A function
/// that is smooth there depends on the root only through its square, which is that argument.
struct Piece {
    call: usize,
    kink: Kink,
    /// By the arguments. It is empty while the rule's own slopes hold.
    slopes: Vec<f64>,
    /// No tangent can change it any more. A root is then not flat.
    is_settled: bool,
    /// For two pieces that no tangent tells apart: positive if second order leads into the first.
    leaning: f64,
    /// The seed of the gap between those two.
    probe: f64,
    /// For a flat root, the second derivative of the function by it.
    bend: f64,
}

impl Piece {
    fn is_flat_root(&self) -> bool {
        self.kink.shape == Shape::Root && !self.is_settled
    }

    /// If it has just two pieces, the sum of arguments that is positive on the first.
    fn gap(&self) -> Option<&'static [f64]> {
        match (self.kink.shape, self.kink.count()) {
            (Shape::Largest, 2) => Some(&[1.0, -1.0]),
            (Shape::Length, 1) => Some(&[1.0]),
            _ => None,
        }
    }

    fn lead(&mut self, rates: &[f64]) {
        match self.kink.shape {
            _ if self.is_settled => {}
            Shape::Largest => {
                let is_open = |at: &usize| self.slopes.get(*at).is_none_or(|&share| share > 0.0);
                let open = || (0..rates.len()).filter(is_open);
                let best = open().map(|at| rates[at]).fold(f64::NAN, f64::max);
                let winners = Vec::from_iter(open().filter(|&at| rates[at] == best));
                if (1..open().count().max(2)).contains(&winners.len()) {
                    (self.slopes, self.is_settled) = (vec![0.0; rates.len()], winners.len() == 1);
                    winners.iter().for_each(|&at| self.slopes[at] = 1.0 / winners.len() as f64);
                }
            }
            Shape::Length => {
                let length = rates.iter().fold(0.0, |length, &rate| libm::hypot(length, rate));
                if length > 0.0 && length.is_finite() {
                    self.slopes = rates.iter().map(|rate| rate / length).collect();
                    self.is_settled = true;
                }
            }
            Shape::Root => self.is_settled = rates[0] != 0.0,
        }
    }

    fn push(&mut self, task: Task, tangent: impl Fn(KinkInput) -> f64, own: f64) -> f64 {
        let rates = self.kink.rates(tangent);
        if task != Task::Follow {
            self.lead(&rates);
        }
        let along: f64 = rates.iter().zip(&self.slopes).map(|(&a, &b)| times(a, b)).sum();
        match self.kink.shape {
            Shape::Root if !self.is_settled => self.kink.factor * f64::from(task == Task::Nudge),
            _ if self.slopes.is_empty() => own,
            Shape::Length => own + self.kink.factor * along,
            _ => self.kink.factor * along,
        }
    }

    /// Returns what is left of the seed for the rule.
    fn pull(&mut self, task: Task, seed: f64, mut add: impl FnMut(KinkInput, f64)) -> f64 {
        if self.is_flat_root() {
            match task {
                Task::Seed => self.kink.spread(self.bend, &[0.5], add),
                Task::Measure => self.bend = self.kink.factor * seed,
                _ => {}
            }
            return 0.0;
        }
        if let Some(gap) = self.gap().filter(|_| task == Task::Seed && self.probe != 0.0) {
            self.kink.spread(self.probe, gap, &mut add);
        }
        if self.slopes.is_empty() {
            return seed;
        }
        self.kink.spread(self.kink.factor * seed, &self.slopes, add);
        if self.kink.shape == Shape::Length { seed } else { 0.0 }
    }
}

#[derive(Default)]
struct State {
    all: Vec<Piece>,
    /// How many calls report, once a forward sweep has listed their kinks.
    calls: Option<usize>,
    task: Task,
    /// How many calls, and how many kinks, come before the sweep's position.
    call: usize,
    at: usize,
    is_surveyed: bool,
}

#[derive(Default)]
pub struct Pieces(RefCell<State>);

/// For the rules.
impl Pieces {
    /// Corrects the `results` that a rule has pushed from its operands' `tangents`, of which a missing
    /// tail is zero.
    pub(crate) fn push<F: Real, K: IntoIterator<Item = Kink>>(
        &self,
        kinks: impl FnOnce() -> K,
        tangents: &[&[F]],
        results: &mut [F],
    ) {
        let state = &mut *self.0.borrow_mut();
        let call = state.call;
        if state.calls.is_none() {
            state.all.extend(kinks().into_iter().map(|kink| Piece {
                call,
                kink,
                slopes: Vec::new(),
                is_settled: false,
                leaning: 0.0,
                probe: 0.0,
                bend: 0.0,
            }));
        }
        let tangent =
            |it: KinkInput| tangents[it.operand].get(it.at).map_or(0.0, |it| it.widened());
        for piece in state.all[state.at..].iter_mut().take_while(|piece| piece.call == call) {
            let result = &mut results[piece.kink.output];
            *result = F::from_widened(piece.push(state.task, tangent, result.widened()));
            state.at += 1;
        }
        state.call += 1;
    }

    /// Pulls through the kinks, and leaves of `seeds` what the rule is still to pull.
    pub(crate) fn pull<F: Real>(&self, seeds: &mut [F], mut add: impl FnMut(KinkInput, F)) {
        let state = &mut *self.0.borrow_mut();
        state.call -= 1;
        let call = state.call;
        for piece in state.all[..state.at].iter_mut().rev().take_while(|piece| piece.call == call) {
            let seed = &mut seeds[piece.kink.output];
            let add = |input, term| add(input, F::from_widened(term));
            *seed = F::from_widened(piece.pull(state.task, seed.widened(), add));
            state.at -= 1;
        }
    }

    /// [`Self::push`] for a function of floats.
    pub(crate) fn pushed<F: Real>(
        &self,
        kink: impl FnOnce() -> Option<Kink>,
        tangents: &[F],
        mut result: F,
    ) -> F {
        self.push(kink, &[tangents], core::slice::from_mut(&mut result));
        result
    }

    /// [`Self::pull`] for a function of floats: what is left of the seed, and the sums.
    pub(crate) fn pulled<F: Real, const N: usize>(&self, seed: F, mut sums: [F; N]) -> (F, [F; N]) {
        let mut seeds = [seed];
        self.pull(&mut seeds, |input, term| sums[input.at] += term);
        (seeds[0], sums)
    }
}

/// For the driver.
impl Pieces {
    #[cfg(feature = "rayon")]
    pub(super) fn swap(&self, other: &Pieces) {
        self.0.swap(&other.0);
    }

    pub(super) fn clear(&mut self) {
        *self.0.get_mut() = State::default();
    }

    pub(crate) fn forwards(&self, task: Task, sweep: impl FnOnce()) {
        let mut state = self.0.borrow_mut();
        (state.task, state.call, state.at) = (task, 0, 0);
        if state.calls.is_none() {
            // A sweep that panicked may have listed some.
            state.all.clear();
        }
        drop(state);
        sweep();
        let state = &mut *self.0.borrow_mut();
        state.calls = Some(state.call);
    }

    pub(crate) fn backwards(&self, task: Task, sweep: impl FnOnce()) {
        let mut state = self.0.borrow_mut();
        (state.task, state.call, state.at) = (task, state.calls.unwrap_or(0), state.all.len());
        drop(state);
        sweep();
        assert!(self.0.borrow().call == 0, "each sweep of second order meets the same calls");
    }

    /// Goes back to the rules' own slopes.
    pub(crate) fn reopen(&self) {
        for piece in &mut self.0.borrow_mut().all {
            (piece.slopes, piece.is_settled, piece.probe) = (Vec::new(), false, 0.0);
        }
    }

    pub(crate) fn are_settled(&self) -> bool {
        self.0.borrow().all.iter().all(|piece| piece.is_settled)
    }

    /// Leanings and bends serve every direction, so `survey` runs only the first time.
    pub(crate) fn survey_once(&self, survey: impl FnOnce()) {
        if !self.0.borrow().is_surveyed {
            survey();
            self.0.borrow_mut().is_surveyed = true;
        }
    }

    /// The numbers of those that are still open between two pieces.
    pub(crate) fn forks(&self) -> Vec<usize> {
        let all = &self.0.borrow().all;
        (0..all.len()).filter(|&at| !all[at].is_settled && all[at].gap().is_some()).collect()
    }

    pub(crate) fn set_probes(&self, forks: &[usize], seed: impl Fn(usize) -> f64) {
        forks.iter().for_each(|&at| self.0.borrow_mut().all[at].probe = seed(at));
    }

    pub(crate) fn set_leanings(&self, forks: &[usize], leaning: f64) {
        forks.iter().for_each(|&at| self.0.borrow_mut().all[at].leaning = leaning);
    }

    /// Settles the forks that have a leaning.
    pub(crate) fn lean(&self) {
        for piece in self.0.borrow_mut().all.iter_mut().filter(|piece| piece.leaning != 0.0) {
            let rates = piece.gap().unwrap_or_default().iter().map(|it| it * piece.leaning);
            piece.lead(&Vec::from_iter(rates));
        }
    }

    /// The bits of the bend of each flat root.
    pub(crate) fn bends(&self) -> Vec<u64> {
        let all = &self.0.borrow().all;
        all.iter().filter(|piece| piece.is_flat_root()).map(|it| it.bend.to_bits()).collect()
    }

    /// Makes NaN of each bend that is not as it was `before`.
    pub(crate) fn doubt_bends(&self, before: &[u64]) {
        let all = &mut self.0.borrow_mut().all;
        for (piece, &old) in all.iter_mut().filter(|piece| piece.is_flat_root()).zip(before) {
            if piece.bend.to_bits() != old {
                piece.bend = f64::NAN;
            }
        }
    }
}

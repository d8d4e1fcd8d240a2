//! The piece that each kink of a record is on, while second order follows a direction.
//!
//! Every call that may have a kink reports here in each sweep, so its number names its kinks.

use super::jumps::turns;
use super::kink::{Kink, KinkInput};
use super::piece::{Piece, Task};
use crate::data::Real;
use alloc::vec::Vec;
use core::cell::{RefCell, RefMut};

#[derive(Default)]
struct State {
    all: Vec<Piece>,
    /// How many calls report, once a forward sweep has listed their kinks.
    calls: Option<usize>,
    task: Task,
    /// How many calls, and how many kinks, come before the sweep's position.
    call: usize,
    at: usize,
    /// That of the narrowest float with a kink.
    epsilon: f64,
    /// What `survey_once` found.
    survey: Option<bool>,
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
            state.all.extend(kinks().into_iter().map(|kink| Piece::new(call, kink)));
        }
        let tangent =
            |it: KinkInput| tangents[it.operand].get(it.at).map_or(0.0, |it| it.widened());
        for piece in state.all[state.at..].iter_mut().take_while(|piece| piece.call == call) {
            let result = &mut results[piece.kink.output];
            *result = F::from_widened(piece.push(state.task, tangent, result.widened()));
            state.epsilon = state.epsilon.max(F::epsilon().widened());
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
    pub(crate) fn pushed<F: Real, K: IntoIterator<Item = Kink>>(
        &self,
        kinks: impl FnOnce() -> K,
        tangents: &[F],
        mut result: F,
    ) -> F {
        self.push(kinks, &[tangents], core::slice::from_mut(&mut result));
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

    /// In the order of their calls. No sweep may run while they are borrowed.
    pub(crate) fn all(&self) -> RefMut<'_, [Piece]> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.all[..])
    }

    pub(crate) fn has(&self, test: impl Fn(&Piece) -> bool) -> bool {
        self.all().iter().any(test)
    }

    /// The numbers of those that pass the test.
    pub(crate) fn numbers(&self, test: impl Fn(&Piece) -> bool) -> Vec<usize> {
        let all = self.all();
        (0..all.len()).filter(|&at| test(&all[at])).collect()
    }

    /// A relative difference that rounding may explain.
    pub(crate) fn tolerance(&self) -> f64 {
        256.0 * self.0.borrow().epsilon
    }

    /// What `survey` finds serves every direction, so it runs only the first time.
    pub(crate) fn survey_once(&self, survey: impl FnOnce() -> bool) -> bool {
        let known = self.0.borrow().survey;
        let found = known.unwrap_or_else(survey);
        self.0.borrow_mut().survey = Some(found);
        found
    }

    /// Returns whether any kink has turned. In the last round, one that still does is left in doubt.
    pub(crate) fn turn_to_jumps(&self, is_last: bool) -> bool {
        let (tolerance, mut all, mut has_turned) = (self.tolerance(), self.all(), false);
        let turns = turns(&all, tolerance);
        for (piece, turn) in all.iter_mut().zip(turns) {
            let is_new = (turn < 0.0) != (piece.turn < 0.0);
            piece.turn = if is_new && is_last { f64::NAN } else { turn };
            has_turned |= is_new;
        }
        has_turned
    }
}

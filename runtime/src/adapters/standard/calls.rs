//! Sweeps through the calls that a rule has made of a twin closure.
//!
//! Every call is met, whatever its seed, since second order counts them.

use crate::data::part::part;
use crate::data::slot::Slot;
use crate::data::{Captures, Differentiable, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::take;
use crate::linear::sweep::{Pullback, SecondOrder};
use crate::linear::twins::closures::{Back, back};
use alloc::vec::Vec;

/// The pullback of a call from `T` to `U`, and of one from `(U, T)` to `U`.
pub type Called<'t, T, U> = back!('t, TangentOf<U>, <T as Differentiable>::Slot);
pub type Folded<'t, T, U> =
    back!('t, TangentOf<U>, <U as Differentiable>::Slot, <T as Differentiable>::Slot);

/// Returns the value of a call, and gives its pullback to `note`.
#[inline]
pub fn noted<U, P>((value, back): (U, P), note: impl FnOnce(P)) -> U {
    note(back);
    value
}

/// The closure, during one sweep.
pub struct Callee<'a> {
    closure: Sink<'a, Captures>,
    /// A closure that is constant may still change what it captures.
    scratch: Option<Captures>,
    second_order: SecondOrder<'a>,
}

impl<'a> Callee<'a> {
    #[inline]
    pub fn new(closure: Sink<'a, Captures>, second_order: SecondOrder<'a>) -> Self {
        Callee { closure, scratch: None, second_order }
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> (Sink<'_, Captures>, SecondOrder<'a>) {
        (Sink::Exact(self.closure.reborrow().open_or((), &mut self.scratch)), self.second_order)
    }

    /// Returns the adjoint of the argument.
    #[inline]
    pub fn pull<G, S: Slot + ?Sized>(&mut self, call: back!('_, G, S), seed: G) -> S::Owned {
        let ((closure, second_order), mut adjoint) = (self.parts(), S::zero());
        call.pull_with(seed, (closure, Sink::Lazy(&mut adjoint)), second_order);
        adjoint
    }

    #[inline]
    pub fn push<G: Tangent, S: Slot + ?Sized>(
        &mut self,
        call: back!('_, G, S),
        mut tangent: S::Owned,
    ) -> G {
        let (closure, second_order) = self.parts();
        call.push(G::lazy_zero(), (closure, Sink::Lazy(&mut tangent)), second_order)
    }

    pub fn pull_each<G: Tangent, S: Slot + ?Sized>(
        mut self,
        calls: &[back!('_, G, S)],
        mut seeds: Vec<G>,
    ) -> Vec<S::Owned> {
        let pull = |at: usize| self.pull(calls[at], take(part(Some(&mut seeds), at)));
        let mut adjoints: Vec<S::Owned> = (0..calls.len()).rev().map(pull).collect();
        adjoints.reverse();
        adjoints
    }

    pub fn push_each<G: Tangent, S: Slot + ?Sized>(
        mut self,
        calls: &[back!('_, G, S)],
        tangents: Vec<S::Owned>,
    ) -> Vec<G> {
        let mut tangents = tangents.into_iter();
        calls.iter().map(|&call| self.push(call, tangents.next().unwrap_or_else(S::zero))).collect()
    }

    /// Returns the adjoints of the first value and of the items.
    pub fn pull_fold<G: Tangent, S: Slot + ?Sized>(
        mut self,
        calls: &[back!('_, G, G, S)],
        mut seed: G,
    ) -> (G, Vec<S::Owned>) {
        let mut items = Vec::from_iter(calls.iter().map(|_| S::zero()));
        for (call, item) in calls.iter().zip(&mut items).rev() {
            let ((closure, second_order), later) = (self.parts(), seed.take());
            call.pull_with(later, (closure, Sink::Lazy(&mut seed), Sink::Lazy(item)), second_order);
        }
        (seed, items)
    }

    pub fn push_fold<G: Tangent, S: Slot + ?Sized>(
        mut self,
        calls: &[back!('_, G, G, S)],
        first: G,
        items: Vec<S::Owned>,
    ) -> G {
        let mut items = items.into_iter();
        calls.iter().fold(first, |mut so_far, call| {
            let ((closure, second_order), mut item) =
                (self.parts(), items.next().unwrap_or_else(S::zero));
            call.push(
                G::lazy_zero(),
                (closure, Sink::Lazy(&mut so_far), Sink::Lazy(&mut item)),
                second_order,
            )
        })
    }
}

//! The methods of a returned iterator whose names do not show the macro that it is one.

use super::sources::Passed;
use super::{BackSteps, Steps};
use crate::adapters::standard::calls::{Called, Callee, Folded};
use crate::adapters::standard::iterators::ItemRules;
use crate::data::{Captures, Data, Differentiable, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Back1, Back2, Back3, Pullback, Way, record1, record2, record3};
use crate::linear::twins::call::{Call, Takes, Writes};
use crate::linear::twins::closures::{Recorder, Recorder1, called};
use crate::tape::{Tape, Turns};
use alloc::vec::{IntoIter, Vec};
use core::iter::{Product, Sum};
use core::marker::PhantomData;

/// All the items that are left.
pub(super) fn drained<'t, T: Differentiable, S: Steps<Item = T, Seed = Option<T::Tangent>>>(
    mut steps: S,
    tape: &'t Tape,
) -> (IntoIter<T>, Back1<'t, Vec<T::Tangent>, S::Tangent>) {
    let (mut items, mut turns) = (Vec::new(), Turns::new(tape, 0));
    loop {
        let (item, back) = steps.recorded_next(tape);
        turns.push(back);
        let Some(item) = item else { break };
        items.push(item);
    }
    let turns = turns.finish();
    let back = record1(tape, move |way: Way<Vec<_>>, (steps,): (Sink<S::Tangent>,)| match way {
        Way::Pull(mut seeds, second_order) => {
            let mut adjoint = S::Tangent::lazy_zero();
            seeds.truncate(turns.len() - 1);
            for (at, turn) in turns.iter().enumerate().rev() {
                let seed = if at < seeds.len() { seeds.pop() } else { None };
                turn.pull_with(seed, (Sink::Exact(&mut adjoint),), second_order);
            }
            carry(steps.open(()), adjoint);
            None
        }
        Way::Push(second_order) => {
            let mut tangent = steps.copied();
            let push = |turn: &S::Back<'t>| {
                let item = turn.push(None, (Sink::Exact(&mut tangent),), second_order);
                item.unwrap_or_else(Tangent::lazy_zero)
            };
            let mut items = Vec::from_iter(turns.iter().map(push));
            items.pop();
            Some(items)
        }
    });
    (items.into_iter(), back)
}

/// The pullback of a total of what was [`drained`].
fn of_total<'t, F: Real, A: Tangent>(
    drained: Back1<'t, Vec<F>, A>,
    total: impl for<'a> Pullback<F, (Sink<'a, [F]>,)> + 't,
    tape: &'t Tape,
) -> Back1<'t, F, A> {
    record1(tape, move |way, steps: (Sink<A>,)| match way {
        Way::Pull(seed, second_order) => {
            let mut items = Vec::new();
            total.pull_with(seed, (Sink::Lazy(&mut items),), second_order);
            drained.pull_with(items, steps, second_order);
            None
        }
        Way::Push(second_order) => {
            let mut items = drained.push(Vec::new(), steps, second_order);
            Some(total.push(F::lazy_zero(), (Sink::Lazy(&mut items),), second_order))
        }
    })
}

impl<S: Steps> Passed<S> {
    #[inline(always)]
    pub fn into_stepper(self) -> S {
        self.0
    }

    #[inline(always)]
    pub fn into_plain(self) -> S {
        self.0
    }

    #[inline]
    pub(crate) fn indexed_length(&self, folds: bool) -> Option<usize> {
        self.0.indexed_length(folds)
    }

    #[inline]
    pub fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    #[inline]
    #[allow(clippy::len_without_is_empty)] // Nor has an iterator that.
    pub fn len(&self) -> usize
    where
        S: ExactSizeIterator,
    {
        self.0.len()
    }

    #[inline(always)]
    pub fn differentiable_next<'t>(
        &mut self,
        call: Call<'t, Writes>,
    ) -> (Option<S::Item>, S::Back<'t>) {
        self.0.recorded_next(call.tape)
    }

    #[inline(always)]
    pub fn differentiable_next_back<'t>(
        &mut self,
        call: Call<'t, Writes>,
    ) -> (Option<S::Item>, S::Back<'t>)
    where
        S: BackSteps,
    {
        self.0.recorded_next_back(call.tape)
    }
}

/// A gate names these beside their twins. An `impl Iterator` would make it a list.
pub trait PlainSteps<S: Iterator> {
    fn next(&mut self) -> Option<S::Item>;
    fn next_back(&mut self) -> Option<S::Item>
    where
        S: DoubleEndedIterator;
    fn count(self) -> usize;
}

impl<S: Iterator> PlainSteps<S> for Passed<S> {
    fn next(&mut self) -> Option<S::Item> {
        self.0.next()
    }

    fn next_back(&mut self) -> Option<S::Item>
    where
        S: DoubleEndedIterator,
    {
        self.0.next_back()
    }

    fn count(self) -> usize {
        self.0.count()
    }
}

impl<T: Differentiable, S: Steps<Item = T, Seed = Option<T::Tangent>>> Passed<S> {
    pub fn differentiable_sum<'t, F: Real + Sum<T>>(
        self,
        call: Call<'t, Takes>,
    ) -> (F, Back1<'t, F, S::Tangent>)
    where
        T: Differentiable<Tangent = F>,
    {
        let (items, back) = drained(self.0, call.tape);
        let (sum, total) = items.differentiable_sum(call);
        (sum, of_total(back, total, call.tape))
    }

    pub fn differentiable_product<'t, F: Real + Product<T>>(
        self,
        call: Call<'t, Takes>,
    ) -> (F, Back1<'t, F, S::Tangent>)
    where
        T: Differentiable<Tangent = F, Saved = F>,
    {
        let (items, back) = drained(self.0, call.tape);
        let (product, total) = items.differentiable_product(call);
        (product, of_total(back, total, call.tape))
    }

    pub fn differentiable_fold<'t, U: Data>(
        mut self,
        mut value: U,
        mut f: impl FnMut((U, T), Recorder<'_, 't, Folded<'t, T, U>>) -> U,
        Call { tape, .. }: Call<'t, Takes>,
    ) -> (U, Back3<'t, U::Tangent, S::Tangent, U::Tangent, Captures>) {
        let mut turns = Turns::new(tape, 0);
        let last = loop {
            let (item, step) = self.0.recorded_next(tape);
            let Some(item) = item else { break step };
            let (next, call) = called(&mut f, (value, item), tape);
            turns.push((step, call));
            value = next;
        };
        let turns = turns.finish();
        let sweep =
            move |way: Way<_>, (steps, first, f): (Sink<S::Tangent>, Sink<U::Tangent>, Sink<_>)| {
                match way {
                    Way::Pull(mut seed, second_order) => {
                        let (mut f, mut adjoint) =
                            (Callee::new(f, second_order), S::Tangent::lazy_zero());
                        last.pull_with(None, (Sink::Exact(&mut adjoint),), second_order);
                        for &(step, call) in turns.iter().rev() {
                            let (mut before, mut item) =
                                (Tangent::lazy_zero(), Tangent::lazy_zero());
                            let sinks =
                                (f.parts().0, Sink::Lazy(&mut before), Sink::Lazy(&mut item));
                            call.pull_with(seed, sinks, second_order);
                            step.pull_with(Some(item), (Sink::Exact(&mut adjoint),), second_order);
                            seed = before;
                        }
                        carry(first.open(()), seed);
                        carry(steps.open(()), adjoint);
                        None
                    }
                    Way::Push(second_order) => {
                        let (mut f, mut tangent) = (Callee::new(f, second_order), steps.copied());
                        let mut value = first.copied();
                        for &(step, call) in turns {
                            let item = step.push(None, (Sink::Exact(&mut tangent),), second_order);
                            let mut item = item.unwrap_or_else(Tangent::lazy_zero);
                            let sinks =
                                (f.parts().0, Sink::Lazy(&mut value), Sink::Lazy(&mut item));
                            value = call.push(Tangent::lazy_zero(), sinks, second_order);
                        }
                        last.push(None, (Sink::Exact(&mut tangent),), second_order);
                        Some(value)
                    }
                }
            };
        (value, record3(tape, sweep))
    }

    /// It outlasts the call that takes it, so the closure may not change what it captures.
    pub fn differentiable_map<'t, U: Differentiable, F>(
        self,
        f: F,
        call: Call<'t, Takes>,
    ) -> (Passed<Map<S, F, U>>, Back2<'t, (S::Tangent, Captures), S::Tangent, Captures>)
    where
        F: Fn((T,), Recorder1<'_, '_, U::Tangent, T::Slot>) -> U,
    {
        let sweep = |way: Way<_>, (steps, f): (Sink<S::Tangent>, Sink<Captures>)| match way {
            Way::Pull((first, second), _) => {
                carry(steps.open(()), first);
                carry(f.open(()), second);
                None
            }
            Way::Push(_) => Some((steps.copied(), f.copied())),
        };
        (Passed(Map(self.0, f, PhantomData)), record2(call.tape, sweep))
    }
}

pub struct Map<S, F, U>(S, F, PhantomData<fn() -> U>);

impl<S: Clone, F: Clone, U> Clone for Map<S, F, U> {
    fn clone(&self) -> Self {
        Map(self.0.clone(), self.1.clone(), PhantomData)
    }
}

has_tangent!([S: Steps, F, U] Map<S, F, U> => (S::Tangent, Captures));

impl<T: Differentiable, S: Steps<Item = T, Seed = Option<T::Tangent>>, U: Differentiable, F>
    Iterator for Map<S, F, U>
where
    F: Fn((T,), Recorder1<'_, '_, U::Tangent, T::Slot>) -> U,
{
    type Item = U;

    fn next(&mut self) -> Option<U> {
        Some(called(&self.1, (self.0.next()?,), &Tape::default()).0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<S: ExactSizeIterator, F, U> ExactSizeIterator for Map<S, F, U>
where
    Self: Iterator,
{
    fn len(&self) -> usize {
        self.0.len()
    }
}

impl<T: Differentiable, S: Steps<Item = T, Seed = Option<T::Tangent>>, U: Differentiable, F> Steps
    for Map<S, F, U>
where
    F: Fn((T,), Recorder1<'_, '_, U::Tangent, T::Slot>) -> U,
{
    type Seed = Option<U::Tangent>;
    type Back<'t> = Back1<'t, Self::Seed, Self::Tangent>;

    fn indexed_length(&self, folds: bool) -> Option<usize> {
        self.0.indexed_length(folds)
    }

    fn recorded_next<'t>(&mut self, tape: &'t Tape) -> (Option<U>, Self::Back<'t>) {
        let (item, step) = self.0.recorded_next(tape);
        let (value, call): (_, Option<Called<'t, T, U>>) =
            item.map(|item| called(&self.1, (item,), tape)).unzip();
        let sweep = move |way: Way<Self::Seed>, (both,): (Sink<Self::Tangent>,)| {
            let mut constant = None;
            let (steps, f) = both.open_or((), &mut constant);
            let (steps, f) = ((Sink::Exact(steps),), Sink::Exact(f));
            match way {
                Way::Pull(seed, second_order) => {
                    let seed = seed.unwrap_or_else(Tangent::lazy_zero);
                    let item = call.map(|call| Callee::new(f, second_order).pull(call, seed));
                    step.pull_with(item, steps, second_order);
                    None
                }
                Way::Push(second_order) => {
                    let item = step.push(None, steps, second_order);
                    let item = item.unwrap_or_else(Tangent::lazy_zero);
                    Some(call.map(|call| Callee::new(f, second_order).push(call, item)))
                }
            }
        };
        (value, record1(tape, sweep))
    }
}

//! `map`, `fold` and `for_each`, where the macro cannot tell that the receiver is an array and so
//! cannot inline them.

use super::Rank;
use super::adjoint::give;
use super::backs::{Back2, Back3, Of, Seed, record2, record3};
use super::walk::Walk;
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::carry;
use crate::data::{Captures, Data, Differentiable, Tangent};
use crate::rules::call::Call;
use crate::rules::mapping::{Called, Folded, argument};
use crate::tape::Turns;
use ndarray::{Array, ArrayRef};

/// Reverses the calls in turn, each of which gives the adjoint of its element.
fn each_backwards<G: Tangent, D: Rank>(
    walk: &Walk<D>,
    (all, closure): (super::ArraySink<G, D>, Sink<'_, Captures>),
    mut pull: impl FnMut(usize, &mut Captures) -> G,
) {
    let mut scratch = Captures::default();
    let closure = closure.open_or((), &mut scratch);
    let mut terms: Vec<G> = (0..walk.count()).rev().map(|at| pull(at, closure)).collect();
    terms.reverse();
    give(all, walk.restore(terms));
}

extension! {
    ClosureRules<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_map['a, 't, B: Differentiable, F: FnMut((&'a A,)) -> (B, Called<'t, A, B>)](
            &'a self, f: F, call: Call<'t>
        ) -> (Array<B, D>, Back2<'t, Seed<B, D>, Of<A, D>, Captures>) where [A: 'a] {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.map(|element| {
                let (value, back) = f((element,));
                calls.push(back);
                value
            });
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_map(self)));
            let back = record2(call.tape, move |seed, sinks| {
                let mut seeds = walk.list(seed);
                each_backwards(walk, sinks, |at, closure| {
                    argument(calls[at], seeds.pop().unwrap_or_else(Tangent::lazy_zero), closure)
                });
            });
            (value, back)
        }

        fn differentiable_fold['a, 't, B: Data, F: FnMut((B, &'a A)) -> (B, Folded<'t, A, B>)](
            &'a self, first: B, f: F, call: Call<'t>
        ) -> (B, Back3<'t, B::Tangent, Of<A, D>, B::Tangent, Captures>) where [A: 'a] {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.fold(first, |so_far, element| {
                let (value, back) = f((so_far, element));
                calls.push(back);
                value
            });
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_fold(self)));
            let back = record3(call.tape, move |mut seed: B::Tangent, (all, first, closure): (_, Sink<'_, B::Tangent>, _)| {
                each_backwards(walk, (all, closure), |at, closure| {
                    let (later, mut element) = (seed.take(), A::Slot::zero());
                    calls[at].0(later, (Sink::Exact(closure), Sink::Lazy(&mut seed), Sink::Lazy(&mut element)));
                    element
                });
                carry(first.open(()), seed);
            });
            (value, back)
        }

        fn differentiable_for_each['a, 't, F: FnMut((&'a A,)) -> ((), Called<'t, A, ()>)](&'a self, f: F, call: Call<'t>)
            -> ((), Back2<'t, (), Of<A, D>, Captures>) where [A: 'a]
        {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            self.for_each(|element| calls.push(f((element,)).1));
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_fold(self)));
            let back = record2(call.tape, move |(), sinks| {
                each_backwards(walk, sinks, |at, closure| argument(calls[at], (), closure));
            });
            ((), back)
        }
    }
}

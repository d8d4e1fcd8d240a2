//! `map`, `fold` and `for_each`, where the macro cannot tell that the receiver is an array and so
//! cannot inline them.

use super::Rank;
use super::adjoint::give;
use super::backs::{Of, Seed};
use super::walk::Walk;
use crate::adapters::standard::calls::{Called, Callee, Folded, noted};
use crate::data::{Captures, Data, Differentiable};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Back2, Back3, Way, record2, record3};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::{Recorder, called};
use crate::tape::Turns;
use ndarray::{Array, ArrayRef};

extension! {
    ClosureRules<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_map['a, 't, B: Differentiable, F: FnMut((&'a A,), Recorder<'_, 't, Called<'t, A, B>>) -> B](
            &'a self, f: F, call: Call<'t>
        ) -> (Array<B, D>, Back2<'t, Seed<B, D>, Of<A, D>, Captures>) where [A: 'a] {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.map(|element| noted(called(&mut f, (element,), call.tape), |back| calls.push(back)));
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_map(self)));
            let back = record2(call.tape, move |way, (all, closure): (Sink<Of<A, D>>, _)| match way {
                Way::Pull(seed, second_order) => {
                    give(all, walk.restore(Callee::new(closure, second_order).pull_each(calls, walk.list(seed))));
                    None
                }
                Way::Push(second_order) => Some(walk.restore(Callee::new(closure, second_order).push_each(calls, walk.list(all.copied())))),
            });
            (value, back)
        }

        fn differentiable_fold['a, 't, B: Data, F: FnMut((B, &'a A), Recorder<'_, 't, Folded<'t, A, B>>) -> B](
            &'a self, first: B, f: F, call: Call<'t>
        ) -> (B, Back3<'t, B::Tangent, Of<A, D>, B::Tangent, Captures>) where [A: 'a] {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.fold(first, |so_far, element| noted(called(&mut f, (so_far, element), call.tape), |back| calls.push(back)));
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_fold(self)));
            let back = record3(call.tape, move |way, (all, first, closure): (Sink<Of<A, D>>, Sink<B::Tangent>, _)| match way {
                Way::Pull(seed, second_order) => {
                    let (so_far, terms) = Callee::new(closure, second_order).pull_fold(calls, seed);
                    carry(first.open(()), so_far);
                    give(all, walk.restore(terms));
                    None
                }
                Way::Push(second_order) => Some(Callee::new(closure, second_order).push_fold(calls, first.copied(), walk.list(all.copied()))),
            });
            (value, back)
        }

        fn differentiable_for_each['a, 't, F: FnMut((&'a A,), Recorder<'_, 't, Called<'t, A, ()>>)](&'a self, f: F, call: Call<'t>)
            -> ((), Back2<'t, (), Of<A, D>, Captures>) where [A: 'a]
        {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            self.for_each(|element| calls.push(called(&mut f, (element,), call.tape).1));
            let (calls, walk) = (calls.finish(), call.tape.own(Walk::of_fold(self)));
            let back = record2(call.tape, move |way, (all, closure): (Sink<Of<A, D>>, _)| {
                match way {
                    Way::Pull((), second_order) => give(all, walk.restore(Callee::new(closure, second_order).pull_each(calls, Vec::new()))),
                    Way::Push(second_order) => drop(Callee::new(closure, second_order).push_each(calls, walk.list(all.copied()))),
                }
                None
            });
            ((), back)
        }
    }
}

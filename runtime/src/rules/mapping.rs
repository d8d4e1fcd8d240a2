//! `map` and its kin, where the macro cannot tell the receiver's type and so cannot inline them.

use super::call::{Call, Takes};
use super::closures::{Back, back};
use super::options::Wrapper;
use crate::adjoint::part::part;
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::carry;
use crate::data::{Captures, Data, Differentiable, Tangent, TangentOf};
use std::vec::IntoIter;

/// The pullback of a call of a twin closure from `T` to `U`.
pub type Called<'t, T, U> = back!('t, TangentOf<U>, <T as Differentiable>::Slot);

/// The pullback of a method of `T` that takes a closure and gives `U`.
type Mapped<'t, T, U> = &'t dyn Fn(TangentOf<U>, (Sink<'_, TangentOf<T>>, Sink<'_, Captures>));

/// Reverses one call, and returns the adjoint of its argument.
#[inline]
pub fn argument<G, S: Slot + ?Sized>(
    call: back!('_, G, S),
    seed: G,
    closure: &mut Captures,
) -> S::Owned {
    let mut adjoint = S::zero();
    call.0(seed, (Sink::Exact(closure), Sink::Lazy(&mut adjoint)));
    adjoint
}

/// `inner` picks the closure's seed from that of the result. What else the result has is an error,
/// which came from the receiver if the closure was not called.
fn of_payload<'t, W: Wrapper, G: Tangent, R: Tangent, S: Slot<Owned = W::Payload> + ?Sized>(
    called: Option<back!('t, G, S)>,
    inner: fn(R) -> Option<G>,
    passed_on: fn(R) -> W,
    call: Call<'t, Takes>,
) -> &'t dyn Fn(R, (Sink<'_, W>, Sink<'_, Captures>)) {
    call.tape.keep(move |seed: R, (receiver, closure): (Sink<'_, W>, Sink<'_, Captures>)| {
        let mut scratch = Captures::default();
        let closure = closure.open_or((), &mut scratch);
        let adjoint = match called {
            Some(called) => {
                W::wrap(argument(called, inner(seed).unwrap_or_else(G::lazy_zero), closure))
            }
            None => passed_on(seed),
        };
        carry(receiver.open(()), adjoint);
    })
}

macro_rules! wrappers {
    ($($Rules:ident for $Wrapper:ident<T $(, $E:ident)?>, |$seed:pat_param| $passed_on:expr;)*) => {$(
        extension! {
            $Rules<T: Differentiable $(, $E)?> for $Wrapper<T $(, $E)?> {
                fn differentiable_map['t, U: Differentiable, F: FnOnce((T,)) -> (U, Called<'t, T, U>)](self, f: F, call: Call<'t, Takes>)
                    -> ($Wrapper<U $(, $E)?>, Mapped<'t, $Wrapper<T $(, $E)?>, $Wrapper<U $(, $E)?>>)
                {
                    let mut called = None;
                    let value = self.map(|payload| noted(f((payload,)), &mut called));
                    (value, of_payload(called, Wrapper::payload, |$seed| $passed_on, call))
                }
                fn differentiable_and_then['t, U: Differentiable, F: FnOnce((T,)) -> ($Wrapper<U $(, $E)?>, Called<'t, T, $Wrapper<U $(, $E)?>>)](self, f: F, call: Call<'t, Takes>)
                    -> ($Wrapper<U $(, $E)?>, Mapped<'t, $Wrapper<T $(, $E)?>, $Wrapper<U $(, $E)?>>)
                {
                    let mut called = None;
                    let value = self.and_then(|payload| noted(f((payload,)), &mut called));
                    (value, of_payload(called, Some, |$seed| $passed_on, call))
                }
                fn differentiable_map_or['t, U: Data, F: FnOnce((T,)) -> (U, Called<'t, T, U>)](self, default: U, f: F, call: Call<'t, Takes>)
                    -> (U, &'t dyn Fn(U::Tangent, (Sink<'_, TangentOf<$Wrapper<T $(, $E)?>>>, Sink<'_, U::Tangent>, Sink<'_, Captures>)))
                {
                    let mut called = None;
                    let value = self.map_or(default, |payload| noted(f((payload,)), &mut called));
                    let (present, mapped) = (called.is_some(), of_payload(called, Some, |_| Tangent::lazy_zero(), call));
                    (value, call.tape.keep(move |seed, (this, default, f): (Sink<'_, _>, Sink<'_, U::Tangent>, Sink<'_, _>)| {
                        if present { mapped(seed, (this, f)) } else { carry(default.open(()), seed) }
                    }))
                }
            }
        }
    )*};
}

wrappers! {
    OptionMapping for Option<T>, |_| None;
    ResultMapping for Result<T, E>, |seed| Err(seed.err().unwrap_or_default());
}

#[inline]
fn noted<U, P>((value, back): (U, P), called: &mut Option<P>) -> U {
    *called = Some(back);
    value
}

pub trait ArrayMapping<T: Differentiable, const N: usize> {
    fn differentiable_map<'t, U: Differentiable>(
        self,
        f: impl FnMut((T,)) -> (U, Called<'t, T, U>),
        call: Call<'t, Takes>,
    ) -> ([U; N], Mapped<'t, [T; N], [U; N]>);
}

impl<T: Differentiable, const N: usize> ArrayMapping<T, N> for [T; N] {
    #[inline]
    fn differentiable_map<'t, U: Differentiable>(
        self,
        mut f: impl FnMut((T,)) -> (U, Called<'t, T, U>),
        call: Call<'t, Takes>,
    ) -> ([U; N], Mapped<'t, [T; N], [U; N]>) {
        let mut calls = crate::tape::Turns::new(call.tape, N);
        let value = self.map(|item| {
            let (value, back) = f((item,));
            calls.push(back);
            value
        });
        let calls = calls.finish();
        let back =
            move |seeds: [U::Tangent; N],
                  (items, closure): (Sink<'_, [T::Tangent; N]>, Sink<'_, Captures>)| {
                let (mut scratch, mut items) = (Captures::default(), items.open(()));
                let closure = closure.open_or((), &mut scratch);
                for (at, seed) in seeds.into_iter().enumerate().rev() {
                    carry(
                        items.as_mut().map(|items| &mut items[at]),
                        argument(calls[at], seed, closure),
                    );
                }
            };
        (value, call.tape.keep(back))
    }
}

pub type Folded<'t, T, U> =
    back!('t, TangentOf<U>, <U as Differentiable>::Slot, <T as Differentiable>::Slot);
type FoldSinks<'a, T, U> =
    (Sink<'a, TangentOf<Vec<T>>>, Sink<'a, TangentOf<U>>, Sink<'a, Captures>);

// `map` runs on every item at once, so its closure may not change what it captures.
extension! {
    ItemMapping<T: Differentiable> for IntoIter<T> {
        fn differentiable_map['t, U: Differentiable, F: Fn((T,)) -> (U, Called<'t, T, U>)](
            self, f: F, call: Call<'t, Takes>
        ) -> (IntoIter<U>, Mapped<'t, Vec<T>, Vec<U>>) {
            let mut calls = crate::tape::Turns::new(call.tape, self.len());
            let values = Vec::from_iter(self.map(|item| {
                let (value, back) = f((item,));
                calls.push(back);
                value
            }));
            let calls = calls.finish();
            let back = move |seeds: Vec<U::Tangent>, sinks: (Sink<'_, Vec<T::Tangent>>, Sink<'_, Captures>)| {
                let (mut scratch, mut items) = (Captures::default(), sinks.0.open(()));
                let closure = sinks.1.open_or((), &mut scratch);
                for (at, seed) in seeds.into_iter().enumerate().rev() {
                    carry(part(items.as_deref_mut(), at), argument(calls[at], seed, closure));
                }
            };
            (values.into_iter(), call.tape.keep(back))
        }

        fn differentiable_fold['t, U: Data, F: FnMut((U, T)) -> (U, Folded<'t, T, U>)](
            self, first: U, f: F, call: Call<'t, Takes>
        ) -> (U, &'t dyn Fn(U::Tangent, FoldSinks<'_, T, U>)) {
            let (mut f, mut calls) = (f, crate::tape::Turns::new(call.tape, self.len()));
            let value = self.fold(first, |so_far, item| {
                let (value, back) = f((so_far, item));
                calls.push(back);
                value
            });
            let calls = calls.finish();
            let back = move |mut seed: U::Tangent, (items, first, closure): FoldSinks<'_, T, U>| {
                let (mut scratch, mut items) = (Captures::default(), items.open(()));
                let closure = closure.open_or((), &mut scratch);
                for (at, call) in calls.iter().enumerate().rev() {
                    let (mut so_far, mut item) = (U::Slot::zero(), T::Slot::zero());
                    let sinks = (Sink::Exact(&mut *closure), Sink::Lazy(&mut so_far), Sink::Lazy(&mut item));
                    call.0(seed, sinks);
                    carry(part(items.as_deref_mut(), at), item);
                    seed = so_far;
                }
                carry(first.open(()), seed);
            };
            (value, call.tape.keep(back))
        }
    }
}

//! `map` and its kin, where the macro cannot tell the receiver's type and so cannot inline them.

use super::calls::{Called, Callee, Folded, noted};
use super::options::Wrapper;
use crate::data::slot::Slot;
use crate::data::{Captures, Data, Differentiable, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Back2, Back3, Way, record2, record3};
use crate::linear::twins::call::{Call, Takes};
use crate::linear::twins::closures::{Back, Recorder, back, called};
use crate::linear::twins::functions::Identity;
use crate::tape::Turns;
use alloc::vec::IntoIter;
use alloc::vec::Vec;

/// The pullback of a method of `T` that takes a closure and gives `U`.
type Mapped<'t, T, U> = Back2<'t, TangentOf<U>, TangentOf<T>, Captures>;

/// The adjoint of a result, which has that of the closure's value somewhere in it.
struct Around<G, R> {
    inner: fn(R) -> Option<G>,
    outer: fn(G) -> R,
}

fn itself<G>() -> Around<G, G> {
    Around { inner: Some, outer: |value| value }
}

/// If the closure was not called, the result has only an error, which came from the receiver.
fn of_payload<'t, W: Wrapper, G: Tangent, R: Tangent, S: Slot<Owned = W::Payload> + ?Sized>(
    called: Option<back!('t, G, S)>,
    Around { inner, outer }: Around<G, R>,
    (error_back, error_on): (fn(R) -> W, fn(W) -> R),
    call: Call<'t, Takes>,
) -> Back2<'t, R, W, Captures> {
    record2(call.tape, move |way, (receiver, closure)| match way {
        Way::Pull(seed, second_order) => {
            let adjoint = match called {
                Some(called) => {
                    let seed = inner(seed).unwrap_or_else(G::lazy_zero);
                    W::wrap(Callee::new(closure, second_order).pull(called, seed))
                }
                None => error_back(seed),
            };
            carry(receiver.open(()), adjoint);
            None
        }
        Way::Push(second_order) => Some(match called {
            Some(called) => {
                let tangent = Wrapper::payload(receiver.copied()).unwrap_or_else(S::zero);
                outer(Callee::new(closure, second_order).push(called, tangent))
            }
            None => error_on(receiver.copied()),
        }),
    })
}

macro_rules! wrappers {
    ($($Rules:ident for $Wrapper:ident<T $(, $E:ident)?>, $error:expr;)*) => {$(
        extension! {
            $Rules<T: Differentiable $(, $E)?> for $Wrapper<T $(, $E)?> {
                fn differentiable_map['t, U: Differentiable, F: FnOnce((T,), Recorder<'_, 't, Called<'t, T, U>>) -> U](self, f: F, call: Call<'t, Takes>)
                    -> ($Wrapper<U $(, $E)?>, Mapped<'t, $Wrapper<T $(, $E)?>, $Wrapper<U $(, $E)?>>)
                {
                    let mut made = None;
                    let value = self.map(|payload| noted(called(f, (payload,), call.tape), |back| made = Some(back)));
                    let around = Around { inner: Wrapper::payload, outer: Wrapper::wrap };
                    (value, of_payload(made, around, ($error, $error), call))
                }
                fn differentiable_and_then['t, U: Differentiable, F: FnOnce((T,), Recorder<'_, 't, Called<'t, T, $Wrapper<U $(, $E)?>>>) -> $Wrapper<U $(, $E)?>](self, f: F, call: Call<'t, Takes>)
                    -> ($Wrapper<U $(, $E)?>, Mapped<'t, $Wrapper<T $(, $E)?>, $Wrapper<U $(, $E)?>>)
                {
                    let mut made = None;
                    let value = self.and_then(|payload| noted(called(f, (payload,), call.tape), |back| made = Some(back)));
                    (value, of_payload(made, itself(), ($error, $error), call))
                }
                fn differentiable_map_or['t, U: Data, F: FnOnce((T,), Recorder<'_, 't, Called<'t, T, U>>) -> U](self, default: U, f: F, call: Call<'t, Takes>)
                    -> (U, Back3<'t, U::Tangent, TangentOf<$Wrapper<T $(, $E)?>>, U::Tangent, Captures>)
                {
                    let mut made = None;
                    let value = self.map_or(default, |payload| noted(called(f, (payload,), call.tape), |back| made = Some(back)));
                    let mapped = of_payload(made, itself(), (|_| Tangent::lazy_zero(), |_| Tangent::lazy_zero()), call);
                    (value, record3(call.tape, move |way, (this, default, f)| match way {
                        _ if made.is_some() => mapped.0(way, (this, f)),
                        Way::Pull(seed, _) => {
                            carry(default.open(()), seed);
                            None
                        }
                        Way::Push(_) => Some(default.copied()),
                    }))
                }
            }
        }
    )*};
}

wrappers! {
    OptionMapping for Option<T>, |_| None;
    ResultMapping for Result<T, E>, |it| Err(it.err().unwrap_or_default());
}

/// The receiver of a `map` that has been inlined, found as `map` would find it.
pub trait MappedArray: Sized {
    #[inline(always)]
    fn into_mapped_array(self) -> Self {
        self
    }

    #[inline(always)]
    fn differentiable_into_mapped_array(self, _: Call) -> (Self, Identity<Self::Tangent>)
    where
        Self: Differentiable,
    {
        (self, Identity::new())
    }
}

impl<T, const N: usize> MappedArray for [T; N] {}

pub trait ArrayMapping<T: Differentiable, const N: usize> {
    fn differentiable_map<'t, U: Differentiable>(
        self,
        f: impl FnMut((T,), Recorder<'_, 't, Called<'t, T, U>>) -> U,
        call: Call<'t, Takes>,
    ) -> ([U; N], Mapped<'t, [T; N], [U; N]>);
}

impl<T: Differentiable, const N: usize> ArrayMapping<T, N> for [T; N] {
    #[inline]
    fn differentiable_map<'t, U: Differentiable>(
        self,
        mut f: impl FnMut((T,), Recorder<'_, 't, Called<'t, T, U>>) -> U,
        call: Call<'t, Takes>,
    ) -> ([U; N], Mapped<'t, [T; N], [U; N]>) {
        let mut calls = Turns::new(call.tape, N);
        let value =
            self.map(|item| noted(called(&mut f, (item,), call.tape), |back| calls.push(back)));
        let calls = calls.finish();
        let back = record2(
            call.tape,
            move |way: Way<[U::Tangent; N]>, (items, closure): (Sink<[T::Tangent; N]>, _)| match way
            {
                Way::Pull(seeds, second_order) => {
                    let (mut callee, mut items) =
                        (Callee::new(closure, second_order), items.open(()));
                    for (at, seed) in seeds.into_iter().enumerate().rev() {
                        carry(
                            items.as_mut().map(|items| &mut items[at]),
                            callee.pull(calls[at], seed),
                        );
                    }
                    None
                }
                Way::Push(second_order) => {
                    let (mut callee, mut items) =
                        (Callee::new(closure, second_order), items.copied());
                    Some(core::array::from_fn(|at| callee.push(calls[at], items[at].take())))
                }
            },
        );
        (value, back)
    }
}

// `map` runs on every item at once, so its closure may not change what it captures.
extension! {
    ItemMapping<T: Differentiable> for IntoIter<T> {
        fn differentiable_map['t, U: Differentiable, F: Fn((T,), Recorder<'_, 't, Called<'t, T, U>>) -> U](
            self, f: F, call: Call<'t, Takes>
        ) -> (IntoIter<U>, Mapped<'t, Vec<T>, Vec<U>>) {
            let mut calls = Turns::new(call.tape, self.len());
            let values = Vec::from_iter(self.map(|item| noted(called(&f, (item,), call.tape), |back| calls.push(back))));
            let calls = calls.finish();
            let back = record2(call.tape, move |way, (items, closure): (Sink<Vec<T::Tangent>>, _)| match way {
                Way::Pull(seeds, second_order) => {
                    carry(items.open(()), Callee::new(closure, second_order).pull_each(calls, seeds));
                    None
                }
                Way::Push(second_order) => Some(Callee::new(closure, second_order).push_each(calls, items.copied())),
            });
            (values.into_iter(), back)
        }

        fn differentiable_fold['t, U: Data, F: FnMut((U, T), Recorder<'_, 't, Folded<'t, T, U>>) -> U](
            self, first: U, f: F, call: Call<'t, Takes>
        ) -> (U, Back3<'t, U::Tangent, Vec<T::Tangent>, U::Tangent, Captures>) {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.fold(first, |so_far, item| noted(called(&mut f, (so_far, item), call.tape), |back| calls.push(back)));
            let calls = calls.finish();
            let back = record3(call.tape, move |way, (items, first, closure): (Sink<Vec<T::Tangent>>, Sink<U::Tangent>, _)| match way {
                Way::Pull(seed, second_order) => {
                    let (so_far, adjoints) = Callee::new(closure, second_order).pull_fold(calls, seed);
                    carry(first.open(()), so_far);
                    carry(items.open(()), adjoints);
                    None
                }
                Way::Push(second_order) => Some(Callee::new(closure, second_order).push_fold(calls, first.copied(), items.copied())),
            });
            (value, back)
        }
    }
}

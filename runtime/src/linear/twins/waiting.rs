//! The pullback of a function whose refusal waits until it is given a float. `Reason` says why.

use crate::data::slot::Refused;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, SecondOrder, supports};
use core::marker::PhantomData;

pub struct Waiting<Reason>(PhantomData<Reason>);

impl<Reason> Waiting<Reason> {
    pub const NEW: Self = Waiting(PhantomData);
}

impl<Reason> Clone for Waiting<Reason> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Reason> Copy for Waiting<Reason> {}

supports!([Reason] Waiting<Reason>);

macro_rules! arity {
    () => {};
    ($first:ident $($argument:ident)*) => {
        arity!(@one $first $($argument)*);
        arity!($($argument)*);
    };
    (@one $($argument:ident)+) => {
        impl<'a, G, Reason: 'static> Pullback<G, ($(arity!(@sink $argument),)+)> for Waiting<Reason> {
            #[inline(always)]
            fn pull(self, _: G, _: ($(arity!(@sink $argument),)+)) {}
            #[inline(always)]
            fn push(self, blank: G, _: ($(arity!(@sink $argument),)+), _: SecondOrder) -> G {
                blank
            }
        }
    };
    (@sink $argument:ident) => { Sink<'a, Refused<Reason>> };
}
arity!(a b c d e f g h i j k l m n o p);

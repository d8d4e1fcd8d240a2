//! The pullback of a function whose derivative is zero by every argument.

use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{DependencyGraph, PathFingerprint, Pullback, SecondOrder, supports};

pub struct Flat<A>(core::marker::PhantomData<fn(A)>);

supports!([A] Flat<A>);

impl<A> Flat<A> {
    pub(crate) const NEW: Self = Flat(core::marker::PhantomData);
}

impl<A> Clone for Flat<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Flat<A> {}

macro_rules! flat {
    ($(($($A:ident),+)),*) => {$(
        impl<'a, A: Slot> Pullback<A, ($(Sink<'a, $A>,)+)> for Flat<A> {
            #[inline(always)]
            fn pull(self, _: A, _: ($(Sink<'a, $A>,)+)) {}

            #[inline(always)]
            fn push(self, blank: A, _: ($(Sink<'a, $A>,)+), _: SecondOrder) -> A {
                blank
            }

            #[inline(always)]
            fn is_linear(self) -> bool {
                true
            }

            #[inline]
            fn push_pattern(self, blank: A, _: ($(Sink<'a, $A>,)+), _: &mut DependencyGraph) -> Option<A> {
                Some(blank)
            }

            #[inline(always)]
            fn fingerprint(self, _: &mut PathFingerprint) -> bool {
                true
            }
        }
    )*};
}
flat!((A), (A, A), (A, A, A));

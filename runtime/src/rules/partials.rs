//! Pullbacks of scalar functions, from their partial derivatives.

use super::Pullback;
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::carry;
use crate::data::Real;

/// Adds `term` unless `adjoint` is exactly zero, so that an infinite or NaN slope on a path that
/// does not matter poisons nothing.
#[inline(always)]
pub(super) fn add_unless_zero<F: Real>(sink: Option<&mut F>, adjoint: F, term: F) {
    if let Some(sink) = sink {
        *sink += if adjoint.is_zero() { <F as num_traits::Zero>::zero() } else { term };
    }
}

/// One partial derivative per argument. In a `PIECEWISE` function a zero partial means that the
/// argument was not used, so that even an infinite adjoint passes nothing to it.
#[derive(Clone, Copy)]
pub struct Partials<F, const N: usize, const PIECEWISE: bool>(pub(crate) [F; N]);

impl<F: Real, const N: usize, const PIECEWISE: bool> Partials<F, N, PIECEWISE> {
    /// What the argument `at` gains.
    #[inline(always)]
    pub(crate) fn term(&self, at: usize, seed: F) -> F {
        let partial = self.0[at];
        let is_zero = seed.is_zero() || PIECEWISE && partial.is_zero();
        if is_zero { <F as num_traits::Zero>::zero() } else { seed * partial }
    }
}

macro_rules! arity {
    ($count:literal: $($sink:ident $F:ident $at:literal),+) => {
        impl<'a, F: Real, const PIECEWISE: bool> Pullback<F, ($(Sink<'a, $F>,)+)>
            for Partials<F, $count, PIECEWISE>
        {
            #[inline(always)]
            fn pull(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+)) {
                $(carry($sink.open(()), self.term($at, seed));)+
            }
        }
    };
}
arity!(1: x F 0);
arity!(2: x F 0, y F 1);
arity!(3: x F 0, y F 1, z F 2);

/// The pullback of a function whose derivative is zero by every argument.
pub struct Flat<A>(core::marker::PhantomData<fn(A)>);

impl<A> Flat<A> {
    pub(super) const NEW: Self = Flat(core::marker::PhantomData);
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
        }
    )*};
}
flat!((A), (A, A), (A, A, A));

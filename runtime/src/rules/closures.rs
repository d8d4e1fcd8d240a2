//! Closures that cross a function's boundary.
//!
//! A *twin closure* takes its arguments as one tuple, and returns its value with a [`Back`]. Its
//! own adjoint is that of what it has captured, with the types erased, so that a signature need
//! not name them.

use super::Pullback;
use super::call::Call;
use crate::adjoint::part::Part;
use crate::adjoint::probe::Probe;
use crate::adjoint::slot::{Kind, Opaque, Sink, Slot};
use crate::data::{Captures, Tangent};
use crate::tape::Tape;

/// The pullback of one call. Its first sink is for the closure itself.
#[derive(Clone, Copy)]
pub struct Back<P>(pub P);

impl<Seed, Sinks, P: Pullback<Seed, Sinks>> Pullback<Seed, Sinks> for Back<P> {
    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        self.0.pull(seed, sinks);
    }
}

/// The captured variable of this number, whose adjoint is of this kind.
pub struct Captured<A>(pub usize, pub Kind<A>);

impl<A: Tangent> Part<Captured<A>> for Captures {
    type Part = A;
    #[inline]
    fn part(&mut self, Captured(at, _): Captured<A>) -> &mut A {
        self.typed(at)
    }
}

impl Part<Captured<Opaque>> for Captures {
    type Part = Opaque;
    #[inline]
    fn part(&mut self, _: Captured<Opaque>) -> &mut Opaque {
        // A value of no size is never allocated.
        Box::leak(Box::new(Opaque))
    }
}

/// A probe's answer for a twin closure, which cannot be `Differentiable`.
pub trait ClosureProbe<Arguments>: Sized {
    #[inline]
    fn bind(self, _: Kind<Captures>) {}
}

impl<F, A, R, P> ClosureProbe<A> for Probe<F> where F: ?Sized + FnOnce(A) -> (R, Back<P>) {}

/// Room for the adjoint of an argument whose caller has none.
#[inline]
pub fn scratch_for<A: Slot + ?Sized>(_: &Sink<'_, A>) -> A::Owned {
    A::zero()
}

/// The arguments of a twin closure that stands for a function, which they are passed on to. The
/// twin of a free function takes its struct and that function first, as `Lead`.
pub trait Forward<'t, Twin, Lead, Mode, Result> {
    fn forward(self, twin: Twin, lead: Lead, tape: &'t Tape) -> Result;
}

macro_rules! back {
    ($t:lifetime, $G:ty, $($S:ty),*) => {
        Back<&$t dyn Fn($G, (Sink<'_, Captures>, $(Sink<'_, $S>,)*))>
    };
}

pub(super) use back;

macro_rules! forward {
    ($([$($argument:ident $A:ident $S:ident)*])*) => {$(
        forward!(@one [] $($argument $A $S)*);
        forward!(@one [owner Owner lead Lead] $($argument $A $S)*);
    )*};
    (@one [$($lead:ident $Lead:ident)*] $($argument:ident $A:ident $S:ident)*) => {
        impl<'t, Twin, R, P, G, M, $($Lead,)* $($A, $S: Slot + ?Sized),*>
            Forward<'t, Twin, ($($Lead,)*), M, (R, back!('t, G, $($S),*))> for ($($A,)*)
        where
            Twin: FnOnce($($Lead,)* $($A,)* Call<'t, M>) -> (R, P),
            P: for<'a> Pullback<G, ($(Sink<'a, $S>,)*)> + 't,
        {
            #[inline]
            fn forward(self, twin: Twin, ($($lead,)*): ($($Lead,)*), tape: &'t Tape)
                -> (R, back!('t, G, $($S),*))
            {
                let ($($argument,)*) = self;
                let (value, back) = twin($($lead,)* $($argument,)* Call::new(tape, !0));
                (value, Back(tape.keep(
                    move |seed, (_, $($argument,)*): (Sink<'_, Captures>, $(Sink<'_, $S>,)*)| {
                        back.pull(seed, ($($argument,)*));
                    },
                )))
            }
        }
    };
}

forward!([] [a A SA] [a A SA b B SB] [a A SA b B SB c C SC] [a A SA b B SB c C SC d D SD]);

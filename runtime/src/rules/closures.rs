//! Closures that cross a function's boundary.
//!
//! A *twin closure* takes its arguments as one tuple, and returns its value with a [`Back`]. Its
//! own adjoint is that of what it has captured, with the types erased, so that a signature need
//! not name them.

use super::call::Call;
use crate::adjoint::part::Part;
use crate::adjoint::probe::Probe;
use crate::adjoint::slot::{Kind, Opaque, Sink, Slot};
use crate::data::{Captures, Tangent};
use crate::sweep::{Pullback, Supports, Swept, Way, delegate, push, supports};
use crate::tape::Tape;
use alloc::boxed::Box;

/// The pullback of one call. Its first sink is for the closure itself.
#[derive(Clone, Copy)]
pub struct Back<P>(pub P);

// A closure has the modes of the function that it is written in, and only that can ask for them.
supports!([P] Back<P>);
delegate!([Seed, Sinks, P: Copy] Back<P>: Seed, Sinks => Swept<P>: Seed, Sinks;
    |this, seed, sinks| Swept(this.0), seed, sinks; |tangent| tangent);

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
pub trait Forward<'t, Twin, Lead, Mode, Result, const ORDER: u8> {
    fn forward(self, twin: Twin, lead: Lead, tape: &'t Tape) -> Result;
}

macro_rules! back {
    ($t:lifetime, $G:ty, $($S:ty),*) => {
        Back<&$t dyn Fn($crate::sweep::Way<$G>, (Sink<'_, Captures>, $(Sink<'_, $S>,)*)) -> Option<$G>>
    };
}

pub(crate) use back;

macro_rules! forward {
    ($([$($argument:ident $A:ident $S:ident)*])*) => {$(
        forward!(@one [] $($argument $A $S)*);
        forward!(@one [owner Owner lead Lead] $($argument $A $S)*);
    )*};
    (@one [$($lead:ident $Lead:ident)*] $($argument:ident $A:ident $S:ident)*) => {
        impl<'t, const ORDER: u8, Twin, R, P, G: Slot<Owned = G>, M, $($Lead,)* $($A, $S: Slot + ?Sized),*>
            Forward<'t, Twin, ($($Lead,)*), M, (R, back!('t, G, $($S),*)), ORDER> for ($($A,)*)
        where
            Twin: FnOnce($($Lead,)* $($A,)* Call<'t, M>) -> (R, P),
            P: for<'a> Pullback<G, ($(Sink<'a, $S>,)*)> + Supports<ORDER> + 't,
        {
            #[inline]
            fn forward(self, twin: Twin, ($($lead,)*): ($($Lead,)*), tape: &'t Tape)
                -> (R, back!('t, G, $($S),*))
            {
                let ($($argument,)*) = self;
                let call = Call::new(tape, !0);
                let (value, back) = twin($($lead,)* $($argument,)* if ORDER == 2 { call.curving() } else { call });
                (value, Back(tape.keep(
                    move |way: Way<G>, (_, $($argument,)*): (Sink<'_, Captures>, $(Sink<'_, $S>,)*)| {
                        let sinks = ($($argument,)*);
                        match way {
                            Way::Pull(seed, bend) => back.pull_with(seed, sinks, bend.filter(|_| ORDER == 2)),
                            Way::Push(bend) if ORDER > 0 => return Some(push::<ORDER, _, _, _>(back, G::zero(), sinks, bend)),
                            Way::Push(_) => unreachable!("its function has only reverse mode"),
                        }
                        None
                    },
                )))
            }
        }
    };
}

forward!([] [a A SA] [a A SA b B SB] [a A SA b B SB c C SC] [a A SA b B SB c C SC d D SD]);

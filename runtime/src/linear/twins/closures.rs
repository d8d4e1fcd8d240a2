//! Closures that cross a function's boundary.
//!
//! A *twin closure* takes its arguments as one tuple, and then a [`Recorder`], in which it leaves a
//! [`Back`]. Its own adjoint is that of what it has captured, with the types erased, so that a
//! signature need not name them.

use super::call::Call;
use crate::data::part::Part;
use crate::data::slot::{Kind, Opaque, Slot};
use crate::data::{Captures, Tangent};
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, Supports, Way, push, supports};
use crate::tape::Tape;
use alloc::boxed::Box;
use core::marker::PhantomData;

/// The pullback of one call, unless the closure has no derivative. Its first sink is for the closure
/// itself.
#[derive(Clone, Copy)]
pub struct Back<P>(pub(crate) Option<P>);

impl<P> Default for Back<P> {
    #[inline(always)]
    fn default() -> Self {
        Back(None)
    }
}

// A closure has the modes of the function that it is written in, and only that can ask for them.
supports!([P] Back<P>);

/// A sweep that lies in its caller's record, and whose type that knows. Any other is a `dyn`.
#[derive(Clone, Copy)]
pub struct Direct<F>(F);

/// The sweep of a twin closure, in either form.
pub trait KeptSweep<Seed, Sinks>: Copy {
    fn run(&self, way: Way<Seed>, sinks: Sinks) -> Option<Seed>;
}

impl<Seed, Sinks, F: Fn(Way<Seed>, Sinks) -> Option<Seed> + ?Sized> KeptSweep<Seed, Sinks> for &F {
    // A call of the reference itself would be a second one, which copies the arguments.
    #[inline(always)]
    fn run(&self, way: Way<Seed>, sinks: Sinks) -> Option<Seed> {
        (**self)(way, sinks)
    }
}

impl<Seed, Sinks, F: Fn(Way<Seed>, Sinks) -> Option<Seed> + Copy> KeptSweep<Seed, Sinks>
    for Direct<F>
{
    #[inline(always)]
    fn run(&self, way: Way<Seed>, sinks: Sinks) -> Option<Seed> {
        (self.0)(way, sinks)
    }
}

impl<Seed, Sinks, P: KeptSweep<Seed, Sinks>> Pullback<Seed, Sinks> for Back<P> {
    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        if let Some(sweep) = &self.0 {
            sweep.run(Way::Pull(seed, None), sinks);
        }
    }

    #[inline(always)]
    fn push(self, blank: Seed, sinks: Sinks, second_order: SecondOrder) -> Seed {
        self.0.and_then(|sweep| sweep.run(Way::Push(second_order), sinks)).unwrap_or(blank)
    }

    #[inline(always)]
    fn pull_curved(self, seed: Seed, sinks: Sinks, curvature: &Curvature) {
        self.0.and_then(|sweep| sweep.run(Way::Pull(seed, Some(curvature)), sinks));
    }
}

/// The caller's tape, which may last for one turn of a loop, and room for the pullback. That is not
/// returned, since a closure cannot be written to return what borrows from a parameter. `Erased` is
/// its form as a `dyn`, which tells the types of its seed and its sinks.
pub struct Recorder<'r, 't, B, Erased = B>(pub &'t Tape, &'r mut B, PhantomData<Erased>);

#[inline(always)]
pub fn recorder<'r, 't, B, Erased>(tape: &'t Tape, room: &'r mut B) -> Recorder<'r, 't, B, Erased> {
    Recorder(tape, room, PhantomData)
}

/// The inherent namesake of this method, which keeps a [`Direct`] sweep, is tried first. It fits if
/// the caller has left the type of the pullback open.
pub trait Erasing<F> {
    fn leave_pullback(self, sweep: F);
}

#[inline(always)]
pub fn called<'t, A, R, B: Default>(
    closure: impl FnOnce(A, Recorder<'_, 't, B>) -> R,
    arguments: A,
    tape: &'t Tape,
) -> (R, B) {
    let mut back = B::default();
    (closure(arguments, recorder(tape, &mut back)), back)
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

impl<'r, 't: 'r, F, A, R, P: 'r, E> ClosureProbe<(A, Recorder<'r, 't, Back<P>, E>)> for Probe<F> where
    F: ?Sized + FnOnce(A, Recorder<'r, 't, Back<P>, E>) -> R
{
}

/// The arguments of a twin closure that stands for a function, which they are passed on to. The
/// twin of a free function takes its struct and that function first, as `Lead`.
pub trait Forward<'t, Twin, Lead, Mode, R, B, const ORDER: u8> {
    fn forward(self, twin: Twin, lead: Lead, recorder: Recorder<'_, 't, B>) -> R;
}

macro_rules! back {
    ($t:lifetime, $G:ty, $($S:ty),*) => {
        Back<&$t dyn Fn($crate::linear::sweep::Way<$G>, (Sink<'_, Captures>, $(Sink<'_, $S>,)*)) -> Option<$G>>
    };
}

pub(crate) use back;

/// A [`Recorder`] for each number of arguments. Only an alias lets a closure's parameter name one
/// lifetime twice.
macro_rules! recorders {
    ([$($S:ident)*] $Recorder:ident $($Next:ident $($rest:ident)*)?) => {
        pub type $Recorder<'r, 't, G, $($S,)* B = back!('t, G, $($S),*)> =
            Recorder<'r, 't, B, back!('t, G, $($S),*)>;

        impl<G, $($S: Slot + ?Sized,)* F> $Recorder<'_, '_, G, $($S,)* Back<Direct<F>>>
        where
            F: Fn(Way<G>, (Sink<Captures>, $(Sink<$S>,)*)) -> Option<G>,
        {
            #[inline(always)]
            pub fn leave_pullback(self, sweep: F) {
                *self.1 = Back(Some(Direct(sweep)));
            }
        }

        impl<'t, G, $($S: Slot + ?Sized,)* F> Erasing<F> for $Recorder<'_, 't, G, $($S),*>
        where
            F: Fn(Way<G>, (Sink<Captures>, $(Sink<$S>,)*)) -> Option<G> + Copy + 't,
        {
            #[inline(always)]
            fn leave_pullback(self, sweep: F) {
                *self.1 = Back(Some(self.0.keep(sweep)));
            }
        }

        recorders!(@next [$($S)*] $($Next $($rest)*)?);
    };
    (@next [$($S:ident)*] $Next:ident $($rest:ident)*) => { recorders!([$($S)* $Next] $($rest)*); };
    (@next [$($S:ident)*]) => {};
}

recorders!([] Recorder0 S1 Recorder1 S2 Recorder2 S3 Recorder3 S4 Recorder4 S5 Recorder5
    S6 Recorder6 S7 Recorder7 S8 Recorder8 S9 Recorder9 S10 Recorder10 S11 Recorder11
    S12 Recorder12 S13 Recorder13 S14 Recorder14 S15 Recorder15 S16 Recorder16);

macro_rules! forward {
    ($([$($argument:ident $A:ident $S:ident)*])*) => {$(
        forward!(@one [] $($argument $A $S)*);
        forward!(@one [owner Owner lead Lead] $($argument $A $S)*);
    )*};
    (@one [$($lead:ident $Lead:ident)*] $($argument:ident $A:ident $S:ident)*) => {
        impl<'t, const ORDER: u8, Twin, R, P, G: Slot<Owned = G>, M, $($Lead,)* $($A, $S: Slot + ?Sized),*>
            Forward<'t, Twin, ($($Lead,)*), M, R, back!('t, G, $($S),*), ORDER> for ($($A,)*)
        where
            Twin: FnOnce($($Lead,)* $($A,)* Call<'t, M>) -> (R, P),
            P: for<'a> Pullback<G, ($(Sink<'a, $S>,)*)> + Supports<ORDER> + 't,
        {
            #[inline]
            fn forward(self, twin: Twin, ($($lead,)*): ($($Lead,)*), recorder: Recorder<'_, 't, back!('t, G, $($S),*)>) -> R {
                let (($($argument,)*), tape) = (self, recorder.0);
                let call = Call::new(tape, !0);
                let (value, back) = twin($($lead,)* $($argument,)* if ORDER == 2 { call.curving() } else { call });
                Erasing::leave_pullback(recorder,
                    move |way: Way<G>, (_, $($argument,)*): (Sink<'_, Captures>, $(Sink<'_, $S>,)*)| {
                        let sinks = ($($argument,)*);
                        match way {
                            Way::Pull(seed, second_order) => back.pull_with(seed, sinks, second_order.filter(|_| ORDER == 2)),
                            Way::Push(second_order) if ORDER > 0 => return Some(push::<ORDER, _, _, _>(back, G::zero(), sinks, second_order)),
                            Way::Push(_) => unreachable!("its function has only reverse mode"),
                        }
                        None
                    },
                );
                value
            }
        }
    };
}

forward!([] [a A SA] [a A SA b B SB] [a A SA b B SB c C SC] [a A SA b B SB c C SC d D SD]);

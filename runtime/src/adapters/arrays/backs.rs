//! The pullbacks of array rules. Most are closures on the tape: beside the work on an array, a
//! dynamic call costs nothing. Those that a loop over short rows needs are types, and are inlined.

use crate::data::TangentOf;
use crate::data::slot::{NoDerivative, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{
    Curvature, DependencyGraph, PathFingerprint, Pullback, SecondOrder, Way, supports,
};
use crate::tape::Tape;
use core::marker::PhantomData;
use ndarray::{Array, ArrayRef};

/// The adjoint of an array of `A`, as a seed and as a slot.
pub type Seed<A, D> = Array<TangentOf<A>, D>;
pub type Of<A, D> = ArrayRef<TangentOf<A>, D>;

/// The slot of an axis, a shape or an index.
pub type Fixed = NoDerivative;

/// The sweep of a linear call: what `pull` does with the seed and the sinks, and then the tangent
/// that `push` makes of the sinks. In either, `?` stops at a zero. It is one closure, so that what
/// it captures is recorded once.
macro_rules! linear {
    (|$seed:tt $(: $Seed:ty)?, $sinks:tt $(: $Sinks:ty)?| $pull:expr, $push:expr $(,)?) => {
        move |way, $sinks $(: $Sinks)?| match way {
            $crate::linear::sweep::Way::Pull(seed, _) => {
                let $seed $(: $Seed)? = seed;
                $pull;
                None
            }
            $crate::linear::sweep::Way::Push(_) => Some($push),
        }
    };
}
pub(super) use linear;

/// Both ways through a call in which only the first argument has a derivative.
pub trait Sweep<G, A: Slot + ?Sized>: Copy {
    /// Unless the call is linear, it has to heed the `SecondOrder` in each way.
    fn sweep(self, way: Way<G>, sink: Sink<'_, A>) -> Option<G>;
}

type Closure<'t, G, A> = &'t dyn Fn(Way<G>, Sink<'_, A>) -> Option<G>;

impl<G, A: Slot + ?Sized> Sweep<G, A> for Closure<'_, G, A> {
    #[inline]
    fn sweep(self, way: Way<G>, sink: Sink<'_, A>) -> Option<G> {
        self(way, sink)
    }
}

/// That of a call which does nothing to adjoints.
impl<G, A: Slot + ?Sized> Sweep<G, A> for () {
    #[inline(always)]
    fn sweep(self, _: Way<G>, _: Sink<'_, A>) -> Option<G> {
        None
    }
}

/// A sweep as a pullback, however many arguments follow the first.
pub struct Leading<G, A: ?Sized, S>(pub(super) S, PhantomData<fn(G, &A)>);

pub type First<'t, G, A> = Leading<G, A, Closure<'t, G, A>>;

impl<G, A: ?Sized, S: Copy> Clone for Leading<G, A, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, A: ?Sized, S: Copy> Copy for Leading<G, A, S> {}

supports!([G, A: ?Sized, S] Leading<G, A, S>);

impl<G, A: Slot + ?Sized, S: Sweep<G, A>> Leading<G, A, S> {
    #[inline(always)]
    pub fn of(sweep: S) -> Self {
        Leading(sweep, PhantomData)
    }

    /// A sweep of first order passes over a constant.
    #[inline(always)]
    pub fn sweep(self, way: Way<G>, sink: Sink<'_, A>) -> Option<G> {
        match (&way, &sink) {
            (Way::Pull(_, None) | Way::Push(None), Sink::None) => None,
            _ => self.0.sweep(way, sink),
        }
    }
}

impl<'t, G, A: Slot + ?Sized> First<'t, G, A> {
    #[inline]
    pub fn new(
        tape: &'t Tape,
        sweep: impl Fn(Way<G>, Sink<'_, A>) -> Option<G> + Copy + 't,
    ) -> Self {
        First::of(tape.keep(sweep))
    }

    #[inline]
    pub fn nothing() -> Self {
        First::of(&|_, _| None)
    }

    /// For a call that may have failed, and then has no derivative.
    #[inline]
    pub fn only_if(self, succeeded: bool) -> Self {
        if succeeded { self } else { First::nothing() }
    }

    /// For a linear call, whose result is a part of this one's or holds it.
    #[inline]
    pub fn converted<H>(
        self,
        tape: &'t Tape,
        inner: impl Fn(H) -> Option<G> + Copy + 't,
        outer: impl Fn(G) -> H + Copy + 't,
    ) -> First<'t, H, A> {
        First::new(tape, move |way, sink| match way {
            Way::Pull(seed, _) => self.sweep(Way::Pull(inner(seed)?, None), sink).map(outer),
            Way::Push(_) => self.sweep(Way::Push(None), sink).map(outer),
        })
    }
}

macro_rules! followed {
    ($([$($Fixed:ident)*])*) => {$(
        impl<'a, G, A: Slot + ?Sized, S: Sweep<G, A>> Pullback<G, (Sink<'a, A>, $(Sink<'a, $Fixed>,)*)>
            for Leading<G, A, S>
        {
            #[inline]
            fn pull(self, seed: G, sinks: (Sink<'a, A>, $(Sink<'a, $Fixed>,)*)) {
                self.sweep(Way::Pull(seed, None), sinks.0);
            }

            #[inline]
            fn push(self, blank: G, sinks: (Sink<'a, A>, $(Sink<'a, $Fixed>,)*), second_order: SecondOrder) -> G {
                self.sweep(Way::Push(second_order), sinks.0).unwrap_or(blank)
            }

            #[inline]
            fn pull_curved(self, seed: G, sinks: (Sink<'a, A>, $(Sink<'a, $Fixed>,)*), curvature: &Curvature) {
                self.sweep(Way::Pull(seed, Some(curvature)), sinks.0);
            }
        }
    )*};
}

followed!([] [Fixed] [Fixed Fixed] [Fixed Fixed Fixed]);

/// For a call whose `push` copies floats and does no arithmetic. The lists decide where they go.
#[derive(Clone, Copy)]
pub struct Moves<'t, P, const N: usize>(pub P, pub [&'t [usize]; N]);

supports!([P, const N: usize] Moves<'_, P, N>, as P);

impl<G, Sinks, P: Pullback<G, Sinks>, const N: usize> Pullback<G, Sinks> for Moves<'_, P, N> {
    const ORDER: u8 = P::ORDER;

    #[inline]
    fn pull(self, seed: G, sinks: Sinks) {
        self.0.pull(seed, sinks);
    }

    #[inline]
    fn push(self, blank: G, sinks: Sinks, _: SecondOrder) -> G {
        self.0.push(blank, sinks, None)
    }

    #[inline(always)]
    fn is_linear(self) -> bool {
        true
    }

    #[inline]
    fn push_pattern(self, blank: G, sinks: Sinks, _: &mut DependencyGraph) -> Option<G> {
        Some(self.push(blank, sinks, None))
    }

    #[inline]
    fn fingerprint(self, path: &mut PathFingerprint) -> bool {
        self.1.iter().for_each(|choices| path.note(choices));
        true
    }
}

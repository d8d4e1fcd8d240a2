//! The pullbacks of array rules. Each is a closure on the tape: beside the work on an array, a
//! dynamic call costs nothing.

use crate::adjoint::slot::{NoDerivative, Sink, Slot};
use crate::data::TangentOf;
use crate::sweep::{
    Curvature, DependencyGraph, PathFingerprint, Pullback, SecondOrder, Way, supports,
};
use crate::tape::Tape;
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
            $crate::sweep::Way::Pull(seed, _) => {
                let $seed $(: $Seed)? = seed;
                $pull;
                None
            }
            $crate::sweep::Way::Push(_) => Some($push),
        }
    };
}
pub(super) use linear;

/// For a call in which only the first argument has a derivative, however many follow it.
pub struct First<'t, G, A: Slot + ?Sized>(&'t dyn Fn(Way<G>, Sink<'_, A>) -> Option<G>);

impl<G, A: Slot + ?Sized> Clone for First<'_, G, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, A: Slot + ?Sized> Copy for First<'_, G, A> {}

supports!([G, A: Slot + ?Sized] First<'_, G, A>);

impl<'t, G, A: Slot + ?Sized> First<'t, G, A> {
    /// Unless the call is linear, `sweep` has to heed the `SecondOrder` in each way.
    #[inline]
    pub fn new(
        tape: &'t Tape,
        sweep: impl Fn(Way<G>, Sink<'_, A>) -> Option<G> + Copy + 't,
    ) -> Self {
        First(tape.keep(sweep))
    }

    #[inline]
    pub fn nothing() -> Self {
        First(&|_, _| None)
    }

    /// For a call that may have failed, and then has no derivative.
    #[inline]
    pub fn only_if(self, succeeded: bool) -> Self {
        if succeeded { self } else { First::nothing() }
    }

    /// A sweep of first order passes over a constant.
    #[inline]
    pub fn sweep(self, way: Way<G>, sink: Sink<'_, A>) -> Option<G> {
        match (&way, &sink) {
            (Way::Pull(_, None) | Way::Push(None), Sink::None) => None,
            _ => self.0(way, sink),
        }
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
        impl<'a, G, A: Slot + ?Sized> Pullback<G, (Sink<'a, A>, $(Sink<'a, $Fixed>,)*)>
            for First<'_, G, A>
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

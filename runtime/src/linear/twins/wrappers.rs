//! Pullbacks for a result that may be `None`, and for one that replaces an operand.

use crate::data::Tangent;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::put;
use crate::linear::adjoint::transfer::take;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};

/// Implements `Pullback` by the bodies of `pull_with` and `push`.
macro_rules! wrapper {
    ($Wrapper:ident<$($T:ident),*>[$($generics:tt)*] $($rest:tt)*) => {
        supports!([$($T),*] $Wrapper<$($T),*>);
        wrapper!(@impl $Wrapper<$($T),*>[$($generics)*] $($rest)*);
    };
    (
        @impl $Wrapper:ident<$($T:ident),*>[$($generics:tt)*] where [$($bounds:tt)*]
        |$this:pat_param, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty, $second_order:ident| $pull:block forwards $push:block
    ) => {
        #[allow(unused_variables, unused_mut)]
        impl<$($generics)*> Pullback<$Seed, $Sinks> for $Wrapper<$($T),*> where $($bounds)* {
            #[inline(always)]
            fn pull(self, seed: $Seed, sinks: $Sinks) {
                self.pull_with(seed, sinks, None);
            }

            #[inline(always)]
            fn pull_curved(self, seed: $Seed, sinks: $Sinks, curvature: &Curvature) {
                self.pull_with(seed, sinks, Some(curvature));
            }

            #[inline(always)]
            fn pull_with(self, $seed: $Seed, $sinks: $Sinks, $second_order: SecondOrder) {
                let $this = self;
                $pull
            }

            #[inline(always)]
            fn push(self, $seed: $Seed, $sinks: $Sinks, $second_order: SecondOrder) -> $Seed {
                let $this = self;
                $push
            }
        }
    };
}
#[cfg(feature = "nalgebra")]
pub(crate) use wrapper;

/// For a method that may give `None`.
#[derive(Clone, Copy)]
pub struct Optional<P>(pub Option<P>);

wrapper! {
    Optional<P>[G: Tangent, Sinks, P] where [P: Pullback<G, Sinks>]
    |Optional(back), seed: Option<G>, sinks: Sinks, second_order| {
        if let Some(back) = back {
            back.pull_with(seed.unwrap_or_else(G::lazy_zero), sinks, second_order);
        }
    } forwards {
        Some(back?.push(G::lazy_zero(), sinks, second_order))
    }
}

/// For an operation whose value replaces its left operand.
#[derive(Clone, Copy)]
pub struct InPlace<P>(P);

impl<P> InPlace<P> {
    #[inline(always)]
    pub fn new(back: P) -> Self {
        InPlace(back)
    }
}

supports!([P] InPlace<P>);

macro_rules! in_place {
    ($(($($other:ident $B:ident)*))*) => {$(
        wrapper! {
            @impl InPlace<P>['a, A: Tangent, $($B: Slot + ?Sized,)* P]
            where [P: for<'b> Pullback<A, (Sink<'b, A>, $(Sink<'b, $B>,)*)>]
            |InPlace(back), (): (), (mut left, $(mut $other,)*): (Sink<'a, A>, $(Sink<'a, $B>,)*), second_order| {
                let seed = take(left.reborrow().open(()));
                back.pull_with(seed, (left.reborrow(), $($other.reborrow(),)*), second_order);
            } forwards {
                let tangent = back.push(A::lazy_zero(), (left.reborrow(), $($other.reborrow(),)*), second_order);
                put(left.open(()), tangent);
            }
        }
    )*};
}
in_place!(() (b B) (b B c C));
#[cfg(feature = "nalgebra")]
in_place!((b B c C d D) (b B c C d D e E));

/// For a method without arguments that changes its receiver and has a value. `P` gives both.
#[derive(Clone, Copy)]
pub struct InPlaceGiving<P>(P);

impl<P> InPlaceGiving<P> {
    #[inline(always)]
    pub fn new(back: P) -> Self {
        InPlaceGiving(back)
    }
}

wrapper! {
    InPlaceGiving<P>['a, A: Tangent, G: Tangent, P] where [P: for<'b> Pullback<(A, G), (Sink<'b, A>,)>]
    |InPlaceGiving(back), seed: G, (mut left,): (Sink<'a, A>,), second_order| {
        let seed = (take(left.reborrow().open(())), seed);
        back.pull_with(seed, (left.reborrow(),), second_order);
    } forwards {
        let (tangent, given) = back.push(Tangent::lazy_zero(), (left.reborrow(),), second_order);
        put(left.open(()), tangent);
        given
    }
}

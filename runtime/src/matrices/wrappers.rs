//! Pullbacks that give another the shape of some method's signature.

use super::dense::Fixed;
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::tangents::put;
use crate::adjoint::transfer::take;
use crate::data::Tangent;
use crate::sweep::{Curvature, Pullback, SecondOrder, delegate, supports};

/// For a constructor, whose operand follows up to two sizes.
#[derive(Clone, Copy)]
pub struct AfterSizes<P>(pub(super) P);

supports!([P] AfterSizes<P>);

macro_rules! after_sizes {
    ($([$($size:tt $Size:ty),*])*) => {$(
        delegate!(['a, G, A: Slot + ?Sized, P] AfterSizes<P>: G, ($(Sink<'a, $Size>,)* Sink<'a, A>,) => P: G, (Sink<'a, A>,);
            |this, seed, ($($size,)* operand,)| this.0, seed, (operand,); |tangent| tangent);
    )*};
}

after_sizes!([] [_ Fixed] [_ Fixed, _ Fixed]);

/// Implements `Pullback` by the bodies of `pull_with` and `push`.
macro_rules! wrapper {
    (
        $Wrapper:ident<$($T:ident),*>[$($generics:tt)*] where [$($bounds:tt)*]
        |$this:pat_param, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty, $second_order:ident| $pull:block forwards $push:block
    ) => {
        supports!([$($T),*] $Wrapper<$($T),*>);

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
pub(super) use wrapper;

/// For a method that may give `None`.
#[derive(Clone, Copy)]
pub struct Optional<P>(pub(super) Option<P>);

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
pub struct InPlace<P>(pub(super) P);

wrapper! {
    InPlace<P>['a, A: Tangent, B: Slot + ?Sized, P]
    where [P: for<'b> Pullback<A, (Sink<'b, A>, Sink<'b, B>)>]
    |InPlace(back), (): (), (mut left, mut right): (Sink<'a, A>, Sink<'a, B>), second_order| {
        back.pull_with(take(left.reborrow().open(())), (left.reborrow(), right.reborrow()), second_order);
    } forwards {
        let tangent = back.push(A::lazy_zero(), (left.reborrow(), right.reborrow()), second_order);
        put(left.open(()), tangent);
    }
}

/// The second, on what the first makes of the left operand.
#[derive(Clone, Copy)]
pub struct Then<First, Second>(pub(super) First, pub(super) Second);

wrapper! {
    Then<First, Second>['a, G, A: Tangent, B: Slot + ?Sized, First, Second]
    where [First: Pullback<A, (Sink<'a, A>,)>, Second: for<'b> Pullback<G, (Sink<'b, A>, Sink<'b, B>)>]
    |Then(first, second), seed: G, (left, mut right): (Sink<'a, A>, Sink<'a, B>), second_order| {
        let mut between = A::lazy_zero();
        let sink = if matches!(left, Sink::None) { Sink::None } else { Sink::Lazy(&mut between) };
        second.pull_with(seed, (sink, right.reborrow()), second_order);
        first.pull_with(between, (left,), second_order);
    } forwards {
        let mut between = first.push(A::lazy_zero(), (left,), second_order);
        second.push(seed, (Sink::Lazy(&mut between), right.reborrow()), second_order)
    }
}

//! Pullbacks that give another the shape of some method's signature.

use super::dense::Fixed;
use crate::data::Tangent;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, delegate, supports};
use crate::linear::twins::wrappers::wrapper;
use core::marker::PhantomData;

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

/// The second, on what the first makes of both operands, whose tangent is an `M`.
pub struct Composed<First, Second, M>(First, Second, PhantomData<fn(M)>);

impl<First, Second, M> Composed<First, Second, M> {
    #[inline(always)]
    pub(super) fn new(first: First, second: Second) -> Self {
        Composed(first, second, PhantomData)
    }
}

impl<First: Copy, Second: Copy, M> Clone for Composed<First, Second, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<First: Copy, Second: Copy, M> Copy for Composed<First, Second, M> {}

wrapper! {
    Composed<First, Second, M>[G, Sinks, M: Tangent, First, Second]
    where [First: Pullback<M, Sinks>, Second: for<'b> Pullback<G, (Sink<'b, M>,)>]
    |Composed(first, second, _), seed: G, sinks: Sinks, second_order| {
        let mut between = M::lazy_zero();
        second.pull_with(seed, (Sink::Lazy(&mut between),), second_order);
        first.pull_with(between, sinks, second_order);
    } forwards {
        let mut between = first.push(M::lazy_zero(), sinks, second_order);
        second.push(seed, (Sink::Lazy(&mut between),), second_order)
    }
}

//! Moving tangents between places. Each function is the transpose of one in `transfer`, which has
//! already refused a program that would lose a derivative.

use super::sink::Sink;
use super::transfer::{Carry, Cast, Pass};
use crate::data::slot::{Opaque, Slot};
use crate::data::{Real, Tangent};
use alloc::vec;
use alloc::vec::Vec;

#[inline]
pub fn fetch<A: Carry<G> + ?Sized, G>(place: Option<&mut A>, blank: G) -> G {
    match place {
        Some(place) => place.fetch(blank),
        None => blank,
    }
}

/// As [`fetch`], for a place that has to hold a float.
#[inline(always)]
pub fn float_at<F: Real>(place: Option<&mut F>) -> F {
    if let Some(float) = place { *float } else { F::lazy_zero() }
}

/// As [`fetch`], for a place that may not be read again.
#[inline]
pub fn hand_over<A: Carry<G> + ?Sized, G>(place: Option<&mut A>, blank: G, is_spent: bool) -> G {
    match place {
        Some(place) if is_spent => place.hand_over(blank),
        Some(place) => place.fetch(blank),
        None => blank,
    }
}

#[inline]
pub fn cast_forwards<A: Cast<G> + ?Sized, G>(place: Option<&mut A>, blank: G) -> G {
    match place {
        Some(place) => place.cast_forwards(blank),
        None => blank,
    }
}

#[inline]
pub fn put<A: Slot + ?Sized>(place: Option<&mut A>, tangent: A::Owned) {
    match place {
        Some(place) => place.put(tangent),
        None => A::discard(tangent),
    }
}

/// For a tangent whose scope ends. Its own drop would recurse along a list.
#[inline(always)]
pub fn end_scope<A: Slot<Owned = A>>(tangent: &mut A) {
    if const { core::mem::needs_drop::<A>() } {
        A::discard(tangent.take());
    }
}

/// A copy that can stand in for `place`.
#[inline]
pub fn copy<A: Slot + ?Sized>(place: Option<&mut A>) -> A::Owned {
    place.map_or_else(A::zero, |place| place.copy())
}

#[inline]
pub fn source<A: Pass<To> + ?Sized, To: Slot + ?Sized>(place: Option<&mut A>) -> Sink<'_, To> {
    place.map_or(Sink::None, A::pass)
}

/// The tangent of `[value; n]` or `vec![value; n]`, or of an `Option`.
pub trait Holder {
    type Item: Slot<Owned = Self::Item>;
    fn fill(&mut self, item: Self::Item, count: usize);
}

/// A zero for one item of `holder`.
#[inline]
pub fn item_of<H: Holder>(_holder: &H) -> H::Item {
    H::Item::zero()
}

macro_rules! holders {
    ($([$($generics:tt)*] $holder:ty: $Item:ty, |$item:pat_param, $count:pat_param| $filled:expr;)*) => {$(
        impl<$($generics)*> Holder for $holder {
            type Item = $Item;
            #[inline]
            fn fill(&mut self, $item: $Item, $count: usize) {
                *self = $filled;
            }
        }
    )*};
}

holders! {
    [A: Tangent] Vec<A>: A, |item, count| vec![item; count];
    [A: Tangent, const N: usize] [A; N]: A, |item, _| core::array::repeat(item);
    [A: Tangent] Option<A>: A, |item, _| Some(item);
    [] Opaque: Opaque, |_, _| Opaque;
}

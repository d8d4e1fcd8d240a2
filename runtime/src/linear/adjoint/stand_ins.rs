//! A second argument that only reads from an adjoint which the call has already borrowed.
//!
//! A pullback only adds to such a place. So a container is moved out for the call, and anything else
//! that is short gets a zero to stand in for it. For what is long, the pullback runs a second time.

use super::tangents::fetch;
use super::transfer::{Carry, reborrow};
use crate::data::slot::Slot;

/// A stand-in of up to so many floats costs less than most pullbacks.
const SHORT: usize = 256;

/// `is_movable` if no other argument needs the place.
#[inline(always)]
pub fn is_long<A: Slot + ?Sized>(place: Option<&mut A>, is_movable: bool) -> bool {
    match place {
        Some(place) if !(is_movable && A::IS_CHEAP_TO_TAKE) => place.is_longer_than(SHORT),
        _ => false,
    }
}

/// `spare` is zero, and may have room from an earlier call.
#[inline(always)]
pub fn stand_in<'s, A: Slot + ?Sized>(
    place: Option<&mut A>,
    is_movable: bool,
    spare: &'s mut A::Owned,
) -> Option<&'s mut A> {
    let place = place?;
    if is_movable && A::IS_CHEAP_TO_TAKE {
        *spare = place.take();
    }
    Some(A::fit(spare, place.length()))
}

/// Leaves `spare` zero.
#[inline(always)]
pub fn give_back<A: Slot + ?Sized>(place: Option<&mut A>, spare: &mut A::Owned) {
    if let Some(place) = place {
        place.drain(spare);
    }
}

/// No `Cascade` sums a double, so in a reverse sweep that is for `f64`s alone.
#[inline(always)]
fn may_double<A: Slot>() -> bool {
    A::epsilon() <= f64::EPSILON
}

/// As [`give_back`], unless `double` can go on to the end of the loop.
#[inline(always)]
pub fn give_back_or_keep<A: Slot + ?Sized>(
    place: Option<&mut A>,
    is_movable: bool,
    double: &mut A::Owned,
) {
    if is_movable && A::IS_CHEAP_TO_TAKE || !may_double::<A::Owned>() {
        give_back(place, double);
    }
}

#[inline(always)]
fn as_part<A: 'static, S: Slot + ?Sized>(source: Option<&mut S>) -> Option<&mut A> {
    source?.as_container()?.downcast_mut()
}

/// Swaps the adjoint of a value's `part` with that of its `source`, if both are containers of one type.
#[inline(always)]
pub fn exchange<A: 'static, S: Slot + ?Sized>(part: Option<&mut A>, source: Option<&mut S>) {
    if let (Some(part), Some(source)) = (part, as_part(source)) {
        core::mem::swap(part, source);
    }
}

/// As [`exchange`] if that works and the source `is_free`, and else with a `double` of the source.
#[inline(always)]
pub fn exchange_or_double<A: Slot<Owned = A>, S: Slot + Carry<A> + ?Sized>(
    part: Option<&mut A>,
    mut source: Option<&mut S>,
    is_free: bool,
    double: &mut Option<A>,
    is_forward: bool,
) {
    let Some(part) = part else { return };
    if is_free && let Some(source) = as_part(reborrow(&mut source)) {
        core::mem::swap(part, source);
    } else if is_forward {
        core::mem::swap(part, double.get_or_insert_with(|| fetch(source, A::zero())));
    } else if A::IS_CHEAP_TO_TAKE && may_double::<A>() {
        core::mem::swap(part, double.get_or_insert_with(A::zero));
    }
}

#[inline(always)]
pub fn can_exchange<A: 'static, S: Slot + ?Sized>(_part: &A, source: Option<&mut S>) -> bool {
    as_part::<A, S>(source).is_some()
}

//! How a pullback receives the adjoint of an argument.

use super::transfer::{Carry, carry};
use crate::data::Tangent;
use crate::data::slot::{Extent, Slot};
use core::mem;

/// An argument's adjoint: as it is after the call on entry, as it was before the call on exit.
/// So a pullback adds to it for a value or a `&`, and rewrites it for a `&mut`. In a forward sweep
/// it is the argument's tangent.
pub enum Sink<'a, A: Slot + ?Sized> {
    /// The argument is a constant.
    None,
    Exact(&'a mut A),
    /// A vector for a slice. Only the callee knows how long it has to be.
    Lazy(&'a mut A::Owned),
    /// As `Lazy`, for a tangent that the caller does not read again, and that may be taken.
    Spent(&'a mut A::Owned),
}

impl<'a, A: Slot + ?Sized> Sink<'a, A> {
    #[inline(always)]
    pub fn open(self, extent: impl Extent) -> Option<&'a mut A> {
        match self {
            Sink::None => None,
            Sink::Exact(slot) => Some(slot),
            Sink::Lazy(owned) | Sink::Spent(owned) => Some(A::fit(owned, extent.length())),
        }
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        matches!(self, Sink::Spent(_))
    }

    #[inline(always)]
    pub fn spent_if(self, is_spent: bool) -> Self {
        match self {
            Sink::Lazy(owned) if is_spent => Sink::Spent(owned),
            sink => sink,
        }
    }

    /// In a forward sweep, the argument's tangent.
    #[inline(always)]
    pub fn copied(&self) -> A::Owned {
        match self {
            Sink::None => A::zero(),
            Sink::Exact(slot) => slot.copy(),
            Sink::Lazy(owned) | Sink::Spent(owned) => Slot::copy(&**owned),
        }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Sink<'_, A> {
        match self {
            Sink::None => Sink::None,
            Sink::Exact(slot) => Sink::Exact(slot),
            Sink::Lazy(owned) | Sink::Spent(owned) => Sink::Lazy(&mut **owned),
        }
    }

    /// For a parameter that is passed by value. A small adjoint is added up in `local`, which can stay
    /// in registers, and [`Self::flush`] then adds that to the caller's.
    #[inline(always)]
    pub fn stage<'s>(
        &'s mut self,
        extent: impl Extent,
        local: &'s mut A::Owned,
    ) -> Option<&'s mut A> {
        match self {
            Sink::None => None,
            _ if Self::IS_SMALL => Some(A::view_mut(local)),
            Sink::Exact(slot) => Some(slot),
            Sink::Lazy(owned) | Sink::Spent(owned) => Some(A::fit(owned, extent.length())),
        }
    }

    #[inline(always)]
    pub fn flush(self, local: A::Owned)
    where
        A: Carry<A::Owned>,
    {
        if Self::IS_SMALL {
            carry(self.open(()), local);
        }
    }

    const IS_SMALL: bool = !mem::needs_drop::<A::Owned>() && size_of::<A::Owned>() <= 64;

    /// For a `&mut` parameter, which needs an adjoint inside the call even if the caller has none.
    #[inline(always)]
    pub fn open_or(self, extent: impl Extent, scratch: &'a mut Option<A::Owned>) -> &'a mut A {
        match self.open(extent) {
            Some(slot) => slot,
            None => A::fit(scratch.get_or_insert_with(A::zero), extent.length()),
        }
    }
}

impl<'a, A: Tangent> Sink<'a, A> {
    /// As [`Self::open`], in fewer steps for an unoptimised build.
    #[inline(always)]
    pub(crate) fn sized(self) -> Option<&'a mut A> {
        match self {
            Sink::None => None,
            Sink::Exact(slot) | Sink::Lazy(slot) | Sink::Spent(slot) => Some(slot),
        }
    }
}

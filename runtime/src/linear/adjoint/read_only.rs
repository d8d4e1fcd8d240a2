//! A receiver that a method is taken to only read.

use core::ops::Deref;

/// It has no `DerefMut`, and a name that explains rustc's complaint about that.
#[repr(transparent)]
pub struct TakenToBeOnlyReadByDifferentiation<T: ?Sized>(T);

impl<T: ?Sized> Deref for TakenToBeOnlyReadByDifferentiation<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

#[inline(always)]
pub fn read_only<T: ?Sized>(receiver: &T) -> &TakenToBeOnlyReadByDifferentiation<T> {
    // SAFETY: the type is a transparent wrapper of `T`.
    unsafe { &*(core::ptr::from_ref(receiver) as *const TakenToBeOnlyReadByDifferentiation<T>) }
}

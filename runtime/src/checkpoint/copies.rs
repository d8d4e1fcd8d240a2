//! The arguments that a checkpoint keeps. They are owned, since a pullback outlives its call.

use alloc::borrow::ToOwned;
use core::borrow::{Borrow, BorrowMut};
use core::panic::RefUnwindSafe;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: a checkpoint cannot keep a `{Self}` to run again from",
    label = "this must be `Clone`, and hold no cell",
    note = "derive `Clone` for it; a generator has to own its state, as a seeded one does",
    note = "on a type parameter, add the bounds `Clone + RefUnwindSafe + 'static`"
)]
pub trait Repeatable {
    type Kept: Borrow<Self>;
    fn kept_copy(&self) -> Self::Kept;
}

// The auto trait is the only way to ask whether a copy could share a cell with the original.
#[diagnostic::do_not_recommend]
impl<T: ToOwned + RefUnwindSafe + ?Sized> Repeatable for T {
    type Kept = T::Owned;

    #[inline]
    fn kept_copy(&self) -> T::Owned {
        self.to_owned()
    }
}

/// A copy that still knows what it is a copy of, so that nothing is left to infer.
pub struct Kept<T: Repeatable + ?Sized>(T::Kept);

impl<T: Repeatable + ?Sized> Kept<T> {
    #[inline]
    pub fn of(value: &T) -> Self {
        Kept(value.kept_copy())
    }

    #[inline]
    pub fn shared(&self) -> &T {
        self.0.borrow()
    }

    #[inline]
    pub fn mutable(&mut self) -> &mut T
    where
        T::Kept: BorrowMut<T>,
    {
        self.0.borrow_mut()
    }

    #[inline]
    pub fn again(&self) -> Self {
        Kept::of(self.shared())
    }

    #[inline]
    pub fn owned(&self) -> T::Kept {
        self.again().0
    }
}

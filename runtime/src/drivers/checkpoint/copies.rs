//! The arguments that a checkpoint keeps. They are owned, since a pullback outlives its call.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::panic::RefUnwindSafe;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: a checkpoint cannot keep a `{Self}` to run again from",
    label = "this must be `Clone`, and hold no cell",
    note = "derive `Clone` for it; a generator has to own its state, as a seeded one does",
    note = "on a type parameter, add the bounds `Clone + RefUnwindSafe + 'static`"
)]
pub trait Repeatable {
    type Kept;
    type Shared<'a>: Deref<Target = Self>
    where
        Self: 'a;
    type Mutable<'a>: DerefMut<Target = Self>
    where
        Self: 'a;

    fn kept_copy(&self) -> Self::Kept;
    fn lend_kept(kept: &Self::Kept) -> Self::Shared<'_>;
    fn lend_kept_mut(kept: &mut Self::Kept) -> Self::Mutable<'_>;
}

macro_rules! repeatable {
    ($([$($generics:tt)*] $T:ty => $Kept:ty = $copy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Repeatable for $T {
            type Kept = $Kept;
            type Shared<'a> = &'a Self where Self: 'a;
            type Mutable<'a> = &'a mut Self where Self: 'a;

            #[inline]
            fn kept_copy(&self) -> $Kept {
                $copy(self)
            }
            #[inline]
            fn lend_kept(kept: &$Kept) -> &Self {
                kept
            }
            #[inline]
            fn lend_kept_mut(kept: &mut $Kept) -> &mut Self {
                kept
            }
        }
    )*};
}

// The auto trait is the only way to ask whether a copy could share a cell with the original.
repeatable! {
    [T: Clone + RefUnwindSafe] T => T = T::clone;
    [T: Clone + RefUnwindSafe] [T] => Box<Self> = Box::from;
    [] str => Box<Self> = Box::from;
    [] core::ffi::CStr => Box<Self> = Box::from;
}

#[cfg(feature = "std")]
repeatable! {
    [] std::ffi::OsStr => Box<Self> = Box::from;
    [] std::path::Path => Box<Self> = Box::from;
}

/// A copy that still knows what it is a copy of, so that nothing is left to infer.
pub struct Kept<T: Repeatable + ?Sized>(T::Kept);

impl<T: Repeatable + ?Sized> Kept<T> {
    #[inline]
    pub fn of(value: &T) -> Self {
        Kept(value.kept_copy())
    }

    #[inline]
    pub fn shared(&self) -> T::Shared<'_> {
        T::lend_kept(&self.0)
    }

    #[inline]
    pub fn mutable(&mut self) -> T::Mutable<'_> {
        T::lend_kept_mut(&mut self.0)
    }

    #[inline]
    pub fn again(&self) -> Self {
        Kept::<T>::of(&self.shared())
    }

    #[inline]
    pub fn owned(&self) -> T::Kept {
        self.again().0
    }
}

//! Shared references, `Box`, `Rc` and `Arc`, whose derivative is that of what they point at.
//!
//! `&mut T` is left out on purpose. It is never a value with an adjoint of its own, so a mutable
//! borrow that the macro cannot follow fails to compile.

use super::slot::Slot;
use super::{Differentiable, Sequence, Shape, clones, fits, not_a_number};
use crate::tape::Scoped;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;

macro_rules! like_the_target {
    () => {
        type Tangent = T::Tangent;
        #[inline]
        fn filled_tangent(&self, entry: f64) -> Self::Tangent {
            T::filled_tangent(self, entry)
        }
        fn shape_of_floats(&self) -> Shape {
            T::shape_of_floats(self)
        }
        fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
            T::freeze_arrays(self, tape);
        }

        fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
            T::visit_floats(self, visitor);
        }
    };
}

impl<T: Differentiable + ?Sized> Differentiable for &T {
    like_the_target!();
    type Slot = T::Slot;
    const HAS_STANDARD_CLONE: bool = T::HAS_STANDARD_CLONE;
    type Saved = T::Saved;
    #[inline]
    fn saved_operand(&self) -> T::Saved {
        T::saved_operand(self)
    }
    #[inline]
    fn slot_extent(&self) -> <T::Slot as Slot>::Extent {
        T::slot_extent(self)
    }
    fn fits_tangent(&self, tangent: &T::Slot) -> bool {
        T::fits_tangent(self, tangent)
    }
}

macro_rules! owners {
    ($($pointer:ident { $($cloning:tt)* }),*) => {$(
        impl<T: Differentiable + ?Sized> Differentiable for $pointer<T> {
            like_the_target!();
            not_a_number!();
            $($cloning)*
            fn fits_tangent(&self, tangent: &T::Tangent) -> bool {
                fits::<T>(self, tangent)
            }
        }
    )*};
}
owners! {
    Box { clones!(T; |boxed, visitor| T::visit_cloned(boxed, visitor)); },
    Rc { const HAS_STANDARD_CLONE: bool = true; },
    Arc { const HAS_STANDARD_CLONE: bool = true; }
}

macro_rules! sequences {
    ($($pointer:ty),*) => {$(
        impl<S: Sequence + ?Sized> Sequence for $pointer {
            type Item = S::Item;
            #[inline]
            fn items(&self) -> &[S::Item] {
                S::items(self)
            }
        }
    )*};
}
sequences!(&S, &mut S, Box<S>, Rc<S>, Arc<S>);

//! The adjoint of a mutable view.

use super::dense::{Dense, Size};
use crate::data::Real;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Pass, Receive};
use crate::linear::twins::call::ReceiveAs;

/// The adjoint of a whole matrix, from the first entry of a view on. Only the view's strides tell
/// which floats are its own, so this has no parts, and an index or a loop over it is refused.
#[repr(transparent)]
pub struct Strided<F>([F]);

impl<F> Strided<F> {
    #[inline(always)]
    pub(super) fn of(entries: &mut [F]) -> &mut Self {
        // SAFETY: the type is a transparent wrapper of `[F]`.
        unsafe { &mut *(core::ptr::from_mut(entries) as *mut Self) }
    }
}

/// It is only ever borrowed from the adjoint of a matrix.
#[derive(Clone)]
pub enum Unowned {}

macro_rules! unowned {
    ($([$($generics:tt)*] $Slot:ty),*) => {$(
        impl<$($generics)*> Slot for $Slot {
            type Owned = Unowned;
            type Extent = ();
            type Policy = ();
            fn zero() -> Unowned {
                unreachable!("a mutable view has no adjoint of its own")
            }
            fn take(&mut self) -> Unowned {
                Self::zero()
            }
            fn copy(&self) -> Unowned {
                Self::zero()
            }
            fn put(&mut self, _: Unowned) {}
            fn length(&self) -> usize {
                0
            }
            fn fit(owned: &mut Unowned, _: usize) -> &mut Self {
                match *owned {}
            }
            fn view(owned: &Unowned) -> &Self {
                match *owned {}
            }
            fn view_mut(owned: &mut Unowned) -> &mut Self {
                match *owned {}
            }
        }
    )*};
}

unowned!([] Unowned, [F: Real] Strided<F>);

impl<F: Real> Dense<F> for Strided<F> {
    type Dims = ();
    type Kept<'t> = [F; 0];

    #[inline(always)]
    fn size((): ()) -> Size {
        [0, 0]
    }

    #[inline(always)]
    fn entries(&mut self, _: usize) -> &mut [F] {
        &mut self.0
    }
}

impl<F: Real> Pass<Self> for Strided<F> {
    #[inline(always)]
    fn pass(&mut self) -> Sink<'_, Self> {
        Sink::Exact(self)
    }
}

impl<F> Receive<Self> for Strided<F> {}
impl<F, M> ReceiveAs<M, Self> for Strided<F> {}

//! Arguments and values, as far as a driver looks at them.

use super::listing::Listing;
use crate::data::Differentiable;
use crate::data::slot::{Opaque, Slot};
use crate::linear::sweep::Floats;
use core::borrow::Borrow;
use core::fmt::Display;

/// Differentiable data, or the [`Opaque`] that a probe gives for any other. An entry point has to
/// compile for both, though it can be called only for the first.
pub trait Primal {
    type Slot: Slot<Owned = Self::Tangent> + ?Sized;
    type Tangent: Floats + Primal<Tangent = Self::Tangent>;

    /// The tangent of its shape that has `entry` everywhere.
    fn tangent_of(&self, entry: f64) -> Self::Tangent;

    #[track_caller]
    fn expect_shape(&self, tangent: &Self::Slot, role: impl Display);

    fn list_floats(&self, listing: &mut Listing);

    fn count_of_floats(&self) -> usize;
}

impl<T: Differentiable + ?Sized> Primal for T {
    type Slot = T::Slot;
    type Tangent = T::Tangent;

    #[inline(always)]
    fn tangent_of(&self, entry: f64) -> T::Tangent {
        self.filled_tangent(entry)
    }

    #[inline(always)]
    fn expect_shape(&self, tangent: &T::Slot, role: impl Display) {
        expect_shape(self, tangent, role);
    }

    fn list_floats(&self, listing: &mut Listing) {
        listing.push(self);
    }

    #[inline]
    fn count_of_floats(&self) -> usize {
        super::flat::count_floats(self)
    }
}

impl Primal for Opaque {
    type Slot = Opaque;
    type Tangent = Opaque;

    fn tangent_of(&self, _: f64) -> Opaque {
        Opaque
    }

    fn expect_shape(&self, _: &Opaque, _: impl Display) {}

    fn list_floats(&self, _: &mut Listing) {}

    fn count_of_floats(&self) -> usize {
        0
    }
}

/// `role` says what the tangent is for.
#[inline]
#[track_caller]
pub(crate) fn expect_shape<T: Differentiable + ?Sized>(
    value: &T,
    tangent: &T::Slot,
    role: impl Display,
) {
    if !value.fits_tangent(tangent) {
        panic!(
            "{role} has shape {}, but needs shape {}",
            tangent.shape_of_floats(),
            value.shape_of_floats()
        );
    }
}

/// A copy of the caller's tangent for `argument`, which a sweep may rewrite.
#[inline]
#[track_caller]
pub fn given_tangent<S: Slot + Borrow<T::Slot> + ?Sized, T: Primal + ?Sized>(
    argument: &T,
    tangent: &S,
    role: &str,
) -> S::Owned {
    argument.expect_shape(tangent.borrow(), role);
    tangent.copy()
}

/// The slot of a view, whose tangent is given as a view too.
pub trait Viewable {
    type View<'a>: core::ops::Deref<Target = Self>;
}

#[cfg(feature = "ndarray")]
impl<G: crate::Tangent, D: ndarray::Dimension> Viewable for ndarray::ArrayRef<G, D> {
    type View<'a> = ndarray::ArrayView<'a, G, D>;
}

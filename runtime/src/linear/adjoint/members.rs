//! Changes the floats in a field of a derived type, if that can be written.

use super::probe::Probe;
use crate::data::Perturb;
use crate::data::slot::Slot;

impl<T: Perturb + ?Sized> Probe<T> {
    #[inline]
    pub fn perturb_member(self, field: &mut T, change: &mut impl FnMut(f64) -> f64) {
        field.perturb_floats(change);
    }

    #[inline]
    pub fn step_member(self, field: &mut T, scale: f64, along: &T::Tangent) {
        field.step_floats(scale, T::Slot::view(along));
    }
}

/// Lets a type derive although a field of it cannot be written.
pub trait Unperturbable<T: ?Sized>: Sized {
    fn perturb_member(self, _: &mut T, _: &mut impl FnMut(f64) -> f64) {
        unwritable::<T>();
    }

    fn step_member(self, _: &mut T, _: f64, _: &impl Sized) {
        unwritable::<T>();
    }
}

impl<T: ?Sized> Unperturbable<T> for Probe<T> {}

fn unwritable<T: ?Sized>() {
    panic!(
        "cannot change the floats in a field of type `{}`: they are borrowed, or shared and not \
         `Clone`",
        core::any::type_name::<T>()
    );
}

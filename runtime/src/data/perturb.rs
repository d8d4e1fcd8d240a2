//! Changing the floats of a value in place.

use super::{Differentiable, Real};
use crate::adjoint::slot::Slot;

/// Differentiable data that owns its floats, so that they can be changed in place.
///
/// Every tangent and every derived type has it. It is the bound of [`step`](crate::step) and
/// [`unflatten`](crate::unflatten).
#[diagnostic::on_unimplemented(
    message = "cannot change the floats of a `{Self}`",
    label = "this must be differentiable, and own its floats",
    note = "if it is a type of yours, put `#[derive(Differentiable)]` on it"
)]
pub trait Perturb: Differentiable {
    /// Replaces each float, in the order of `visit_floats`.
    #[doc(hidden)]
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64);

    /// Adds `scale` times a tangent that fits.
    #[doc(hidden)]
    fn step_floats(&mut self, scale: f64, along: &Self::Slot);
}

/// As `step_floats`, for a part whose tangent is held in full.
#[inline]
pub(super) fn step_part<T: Perturb + ?Sized>(part: &mut T, scale: f64, along: &T::Tangent) {
    part.step_floats(scale, T::Slot::view(along));
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Perturb for $float {
            #[inline]
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                *self = Self::from_widened(change(self.widened()));
            }
            #[inline]
            fn step_floats(&mut self, scale: f64, along: &Self) {
                *self += Self::from_widened(scale * along.widened());
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<T: Perturb, $($generics)*> Perturb for $container {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                self.iter_mut().for_each(|item| item.perturb_floats(change));
            }
            #[inline]
            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                self.iter_mut().zip(along).for_each(|(item, along)| step_part(item, scale, along));
            }
        }
    )*};
}
containers!([] [T], [] Vec<T>, [const N: usize] [T; N], [] Option<T>, [E] Result<T, E>);

impl<T: Perturb + ?Sized> Perturb for Box<T> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        T::perturb_floats(self, change);
    }
    #[inline]
    fn step_floats(&mut self, scale: f64, along: &T::Tangent) {
        step_part::<T>(self, scale, along);
    }
}

impl Perturb for &str {
    fn perturb_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
    fn step_floats(&mut self, _: f64, (): &()) {}
}

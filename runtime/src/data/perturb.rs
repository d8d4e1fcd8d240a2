//! Changing the floats of a value in place.

use super::slot::Slot;
use super::{Differentiable, Real};
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::DerefMut;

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
#[cfg(feature = "half")]
floats!(half::f16, half::bf16);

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
containers!([] [T], [] Vec<T>, [] VecDeque<T>, [const N: usize] [T; N]);
containers!([] Option<T>, [E] Result<T, E>);

macro_rules! pointers {
    ($([$($generics:tt)*] $pointer:ty, $target:path;)*) => {$(
        impl<$($generics)*> Perturb for $pointer {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                $target(self).perturb_floats(change);
            }
            #[inline]
            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                step_part($target(self), scale, along);
            }
        }
    )*};
}
pointers! {
    [T: Perturb + ?Sized] Box<T>, DerefMut::deref_mut;
    [T: Perturb + Clone] Rc<T>, Rc::make_mut;
    [T: Perturb + Clone] Rc<[T]>, Rc::make_mut;
    [T: Perturb + Clone] Arc<T>, Arc::make_mut;
    [T: Perturb + Clone] Arc<[T]>, Arc::make_mut;
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Perturb for $text {
            fn perturb_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
            fn step_floats(&mut self, _: f64, (): &()) {}
        }
    )*};
}
texts!(&str, Rc<str>, Arc<str>);

/// Gives the next float of an argument, in place of the one that it is passed.
pub type Source<'a> = &'a mut dyn FnMut(f64) -> f64;

/// A copy of `value` with other floats. A second borrow of `source` spares rustc a coercion.
pub fn perturbed<T: ToOwned<Owned: Perturb> + ?Sized>(value: &T, source: &mut Source) -> T::Owned {
    into_perturbed(value.to_owned(), source)
}

pub fn into_perturbed<T: Perturb>(mut value: T, source: &mut Source) -> T {
    value.perturb_floats(source);
    value
}

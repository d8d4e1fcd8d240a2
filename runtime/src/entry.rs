//! What `grad` and the other entry points share.

use crate::adjoint::slot::{Sink, Slot};
use crate::data::Differentiable;
pub use crate::tape::recorded;
use core::fmt::Display;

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

/// The slot of a view, whose tangent is given as a view too.
pub trait Viewable {
    type View<'a>: core::ops::Deref<Target = Self>;
}

#[cfg(feature = "ndarray")]
impl<G: crate::Tangent, D: ndarray::Dimension> Viewable for ndarray::ArrayRef<G, D> {
    type View<'a> = ndarray::ArrayView<'a, G, D>;
}

#[inline]
pub fn exact<A: Slot + ?Sized>(buffer: Option<&mut A>) -> Sink<'_, A> {
    buffer.map_or(Sink::None, Sink::Exact)
}

#[inline(always)]
pub fn lent<A: Slot + ?Sized>(gradient: &mut A::Owned) -> Option<&mut A> {
    Some(A::view_mut(gradient))
}

/// The bit of the argument at `position`, if it has no sink.
#[inline(always)]
pub fn unwanted<T>(sink: &Option<T>, position: usize) -> u64 {
    u64::from(sink.is_none()) << position
}

/// The answer of a probe about `T`. An entry point compiles whatever it is, but can be called
/// only if it is true.
pub struct Answer<const YES: bool>;

macro_rules! requirement {
    ($name:ident, $message:literal, $($note:literal),+) => {
        #[diagnostic::on_unimplemented(message = $message, label = "needed by this call", $(note = $note),+)]
        pub trait $name<T: ?Sized> {}
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> $name<T> for Answer<true> {}
    };
}

requirement!(
    Input,
    "cannot differentiate with respect to a parameter of type `{T}`",
    "if it is a type of yours, put `#[derive(Differentiable)]` on it",
    "name the parameters to differentiate in `#[differentiable(wrt(..))]`, or put \
        `#[differentiable(skip)]` on this one"
);

requirement!(
    Output,
    "cannot differentiate a result of type `{T}`",
    "return floats, or tuples, arrays, `Vec`, `Option` or `Result` of them",
    "on a type of yours, put `#[derive(Differentiable)]`"
);

requirement!(
    Perturbable,
    "`check` cannot vary a `{T}`, so it cannot differentiate it numerically",
    "it varies owned data that is `Clone`, and a `&` or `&mut` to that, but not references inside containers",
    "check a function that takes the data itself and borrows it"
);

requirement!(
    PlainClosure,
    "cannot differentiate from here: the function passes varied values to its closure",
    "call it from a `#[differentiable]` function in which the closure is written, and differentiate that"
);

pub const fn size_of_result<R>(_: &impl FnOnce() -> R) -> usize {
    size_of::<R>()
}

/// A type that is an error if the constant is.
#[derive(Clone, Copy)]
pub struct Compiles<const SIZE: usize>;

pub trait Passes {
    type Passed<T>;
    fn pass<T>(&self, value: T) -> Self::Passed<T>;
}

impl<const SIZE: usize> Passes for Compiles<SIZE> {
    type Passed<T> = T;
    #[inline(always)]
    fn pass<T>(&self, value: T) -> T {
        value
    }
}

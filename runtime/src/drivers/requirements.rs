//! Types and traits that are there for the sake of compile errors.

use crate::data::Differentiable;
use crate::data::slot::{Opaque, Slot};

/// The answer of a probe about `T`. An entry point compiles whatever it is, but can be called
/// only if it is true.
pub struct Answer<const YES: bool>;

/// The slot of `T`, by the answer to whether that is differentiable.
pub trait Select<T: ?Sized> {
    type Slot: Slot + ?Sized;
}

impl<T: Differentiable + ?Sized> Select<T> for Answer<true> {
    type Slot = T::Slot;
}

impl<T: ?Sized> Select<T> for Answer<false> {
    type Slot = Opaque;
}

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

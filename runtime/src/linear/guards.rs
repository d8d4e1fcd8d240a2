//! Checks that make rustc confirm what the macro, which sees no types, has assumed.

use super::adjoint::probe::Probe;
use crate::data::slot::Kind;
use crate::data::{Differentiable, Inert};
use core::panic::{RefUnwindSafe, UnwindSafe};

/// Gives a bound another name, for the sake of the message when it fails.
macro_rules! guard {
    ($name:ident: [$($bound:tt)*], $message:literal, $label:literal, $($note:literal),+) => {
        #[diagnostic::on_unimplemented(message = $message, label = $label, $(note = $note),+)]
        pub trait $name {}
        #[diagnostic::do_not_recommend]
        impl<T: $($bound)* + ?Sized> $name for T {}
    };
}

guard!(
    ForNoDerivative: [Inert],
    "cannot differentiate: a varied value is passed to a function that has no derivative",
    "this needs a derivative of the call",
    "if it is a function of yours, put `#[differentiable]` on it",
    "if it is foreign, call it from a function that has `#[differentiable(rule = ..)]`",
    "a method of a `dyn Trait` has no derivative: use a generic parameter or an enum",
    "if the value is meant to be a constant here, use `stop_gradient`"
);

guard!(
    ForConstantParameter: [Inert],
    "cannot differentiate: a varied value is passed to a constant parameter",
    "the callee has no derivative for this argument",
    "add the parameter to the callee's `wrt(..)`, or remove its `skip`",
    "if the value is meant to be a constant here, use `stop_gradient`"
);

guard!(
    ForOpaque: [Inert],
    "cannot differentiate: a varied value goes into a type that has no derivative",
    "its derivative would be lost here",
    "a type of yours needs `#[derive(Differentiable)]`, and the field must not have `skip`",
    "in place of a `dyn Trait`, use a generic parameter or an enum; in place of a stored `&mut`, \
        an index",
    "if it is meant to be a constant from here on, use `stop_gradient`"
);

guard!(
    Discrete: [Inert],
    "cannot differentiate this float: by its name or its place it was taken for an index, a count \
        or a report",
    "the derivative would be lost here",
    "no derivative passes through an index, or through a macro that is named like a logging one",
    "compute it in a `#[differentiable]` function, or use `stop_gradient` if it is a constant"
);

guard!(
    NamedDiscrete: [Inert],
    "cannot differentiate this parameter: its type is named like one without floats, and has some",
    "it was taken for a constant",
    "name it in `wrt(..)`, or write its type by an alias"
);

#[inline(always)]
pub fn named_discrete<A: NamedDiscrete>(_: Kind<A>) {}

guard!(
    OutsideRule: [Inert],
    "cannot differentiate: this function can leave a float in this argument, which its rule does \
     not cover",
    "what is read from it later would have no derivative",
    "return that float too, and give it a part in the rule",
    "if it is meant to be a constant, as a cache or a first guess is, put `#[differentiable(skip)]` \
     on this parameter"
);

pub fn outside_rule<A: OutsideRule>(_: Kind<A>) {}

guard!(
    Measured: [Inert],
    "cannot differentiate this result: by its name it was taken for a count, a test or a report",
    "it may hold a float, whose derivative would be lost",
    "give the method another name and `#[differentiable]`, or use `stop_gradient` if its result \
     is a constant"
);

guard!(
    NotFromText: [Inert],
    "cannot differentiate through text: this call may read back a varied value that was printed",
    "its argument was formatted from a varied value",
    "use the number itself, or format `stop_gradient` of it"
);

guard!(
    ConstantError: [Inert],
    "cannot differentiate: this error may carry a varied value out of the function",
    "its derivative would be lost here",
    "build the error in place, as `Err(number)`, or use `stop_gradient` on it"
);

guard!(
    NoBorrow: [Inert],
    "cannot differentiate: this `&mut` may receive a varied value, but it is not clear what it \
        points at",
    "the derivative would be lost here",
    "borrow a variable, an element or a range directly in the call",
"if a call returns it, write `&mut *` before that call, or give it a name that ends in `_mut`"
);

guard!(
    TwinClosure: [core::borrow::Borrow<crate::data::Captures>],
    "cannot differentiate a call of this closure",
    "it has no derivative",
    "put `#[differentiable]` on the function that returns it, as `impl Fn`"
);

guard!(
    PartOfError: [Inert],
    "cannot differentiate a float that a pattern takes from inside an error",
    "its derivative would be lost here",
    "make the error a float or a tuple, bind it to one name, and take that apart with `let`"
);

// These auto traits are the only way to ask whether a type holds a `&mut` or a cell.
guard!(
    NoHiddenWrite: [UnwindSafe + RefUnwindSafe],
    "cannot differentiate: a varied value may be stored through `{Self}`",
    "this holds a cell or a `&mut` that cannot be followed",
    "write to a plain variable, or through a `&mut` taken directly from one",
    "if the value is meant to be a constant from here on, use `stop_gradient`"
);

guard!(
    UsableError: [Differentiable],
    "cannot differentiate through an error of type `{Self}`",
    "a value is taken from the error and used",
    "return the number in an `Ok`, or make the error a float or a tuple",
    "if it is meant to be a constant, use `stop_gradient`"
);

guard!(
    Stateless: [Copy],
    "cannot differentiate a function that declares a static with state",
    "the derivative would have its own copy of this",
    "move the static out of the function"
);

/// A function that compiles only if its argument's type passes a guard.
macro_rules! checks {
    ($($name:ident($argument:ty): $guard:ident),*) => {$(
        #[inline(always)]
        pub fn $name<T: $guard>(_: $argument) {}
    )*};
}

checks!(
    discrete(Kind<T>): Discrete, measured(Kind<T>): Measured, twin_closure(Kind<T>): TwinClosure,
    not_from_text(Kind<T>): NotFromText,
    constant_error(Kind<T>): ConstantError,
    no_borrow(Kind<T>): NoBorrow,
    no_hidden_write(&T): NoHiddenWrite,
    part_of_error(Kind<T>): PartOfError,
    usable_error(&T): UsableError,
    stateless(&T): Stateless
);

#[diagnostic::on_unimplemented(
    message = "cannot differentiate an assignment whose two sides both have effects, and whose \
        right side is a reference",
    label = "with a reference here, the left side would be evaluated first",
    note = "dereference it, or compute the index in a `let` before"
)]
pub trait Unborrowed {}

macro_rules! unborrowed {
    ($($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Unborrowed for $number {}
    )*};
}
unborrowed!(f32, f64, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool);

#[inline(always)]
pub fn unborrowed<T: Unborrowed>(operand: T) -> T {
    operand
}

// A type without a derivative may hold floats all the same, unless it shows that it has none.
impl<T: Differentiable + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn bind_floats(self, _: Kind<T::Tangent>) {}
}

/// No float is `Eq`.
pub trait Exact: Sized {
    #[inline(always)]
    fn bind_floats(self, _: Kind<()>) {}
}

impl<T: Eq + ?Sized> Exact for Probe<T> {}

/// The shape of an array of any rank.
pub trait Extents {
    #[inline(always)]
    fn bind_floats(&self, _: Kind<()>) {}
}

#[cfg(feature = "ndarray")]
impl<T: ndarray::IntoDimension> Extents for Probe<T> {}

pub trait Inexact {
    #[inline(always)]
    fn bind_floats(&mut self, _: Kind<f64>) {}
}

impl<T: ?Sized> Inexact for Probe<T> {}

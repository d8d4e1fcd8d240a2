//! Proves that no inherent method hides the trait's method that [lookup](super::lookup) has found.
//!
//! Only code that names a type can tell, so each `impl` checks its own, and says how far it could.
//! A call that rests on an unchecked one needs a receiver to which no user can add a method.

use super::any_value;
use super::lookup::{End, Step};
use crate::linear::twins::call::{Reads, Takes, Writes};
use alloc::collections::{BTreeMap, VecDeque};
use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc, vec::Vec};
use core::marker::PhantomData;

/// Stands for a type.
pub type Witness<T> = Step<T>;

/// The origin of a trait's method. `Arguments` are those of the trait.
pub struct OfTrait<Arguments>(PhantomData<Arguments>);

/// A part of a signature that has no say in the arguments of the trait.
pub struct Free;

/// `value` is still coerced to what is expected of it.
pub fn witnessed<T>(_: Step<T>, value: T) -> T {
    value
}

pub fn witness<T>(_: T) -> Step<T> {
    any_value()
}

/// A signature and a call are lists of pairs: the origin, the result, and then each argument.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: it hides another of its name, and only that one \
               has a derivative",
    label = "this call means the method without one",
    note = "put `#[differentiable]` on its `impl` block and its trait, or rename it"
)]
pub trait Fits<Call> {}
#[diagnostic::do_not_recommend]
impl<Call> Fits<Call> for Free {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Fits<Step<T>> for Step<T> {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Fits<Free> for Step<T> {}
#[diagnostic::do_not_recommend]
impl<A: Fits<C>, B: Fits<D>, C, D> Fits<(C, D)> for (A, B) {}

/// Infers the arguments of a trait for its companions, as the call has for the method.
pub fn signature_of<Signature: Fits<Call>, Call>(_: Call) -> Signature {
    any_value()
}

/// The type at which lookup has stopped, and the origin of the method there.
pub struct Found<Owner: ?Sized, Origin>(pub Step<Owner>, pub Step<Origin>);

impl<Owner: ?Sized, Origin> Clone for Found<Owner, Origin> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Owner: ?Sized, Origin> Copy for Found<Owner, Origin> {}

// A place of the type that implements the trait. One that has no size has no twin either.

impl<T, Arguments> Found<&T, OfTrait<Arguments>> {
    pub fn implementor<'a>(self) -> &'a mut T {
        any_value()
    }
}

pub trait UnsizedPointee: Sized {
    fn implementor<'a>(self) -> &'a mut End {
        any_value()
    }
}

impl<T: ?Sized, Origin> UnsizedPointee for Found<&T, Origin> {}

pub trait Implementor<T> {
    fn implementor<'a>(&self) -> &'a mut T {
        any_value()
    }
}

impl<T, Arguments> Implementor<T> for Found<T, OfTrait<Arguments>> {}

pub trait NoImplementor {
    fn implementor<'a>(&mut self) -> &'a mut End {
        any_value()
    }
}

impl<T: ?Sized, Origin> NoImplementor for Found<T, Origin> {}

/// An `impl` has checked each method.
pub struct Checked;

/// It has checked those that it can name: all but the provided ones with type parameters or bounds.
pub struct Nameable;

/// It cannot name its type.
pub struct Unchecked;

pub trait Checks<const IS_NAMEABLE: bool> {
    /// `T`, if it may have a method that was not looked for.
    type Suspect<T>;
}

impl<const IS_NAMEABLE: bool> Checks<IS_NAMEABLE> for Checked {
    type Suspect<T> = ();
}

impl Checks<true> for Nameable {
    type Suspect<T> = ();
}

impl Checks<false> for Nameable {
    type Suspect<T> = T;
}

impl<const IS_NAMEABLE: bool> Checks<IS_NAMEABLE> for Unchecked {
    type Suspect<T> = T;
}

/// What the `impl` for `T` says, of a method that takes its receiver by the mode `M`.
pub struct Verdict<T, Extent, M, const IS_NAMEABLE: bool>(PhantomData<(T, Extent, M)>);

pub type Cleared = Verdict<(), Checked, Reads, true>;

impl<T, Extent: Checks<P>, M, const P: bool> Verdict<T, Extent, M, P> {
    pub fn suspect(self) -> (Step<Extent::Suspect<T>>, Step<M>) {
        any_value()
    }
}

/// A bound has supplied the method, and is found first.
pub trait OfBound {
    fn suspect(&self) -> (Step<()>, Step<Reads>) {
        any_value()
    }
}

impl<T, Extent, M, const P: bool> OfBound for Verdict<T, Extent, M, P> {}

/// Generic code sees no inherent method of a type parameter.
pub trait OfParameter: Sized {
    fn unless_parameter(self) -> Cleared {
        any_value()
    }
}

impl<T, Extent, M, const P: bool> OfParameter for (Verdict<T, Extent, M, P>, Step<T>) {}

pub trait OfOtherType<V> {
    fn unless_parameter(&self) -> V {
        any_value()
    }
}

impl<V, T: ?Sized> OfOtherType<V> for (V, Step<T>) {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: `{Self}` has it from a generic `impl`, and could \
               hide it with one of its own",
    label = "this call does not say which it means",
    note = "name the trait, as in `Trait::method(&receiver, ..)`"
)]
pub trait Closed<M> {}

macro_rules! standard {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl<M, $($generics)*> Closed<M> for $ty {}
    )*};
    ($($ty:ty),*) => { standard!($([] $ty),*); };
}

standard!(f32, f64, bool, char, String, ());
standard!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
standard!([T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>, [K, V] BTreeMap<K, V>);
standard!([T] Option<T>, [T, E] Result<T, E>, [T] num_complex::Complex<T>);
#[cfg(feature = "std")]
standard!([K, V, S] std::collections::HashMap<K, V, S>);

macro_rules! tuples {
    ($Only:ident) => {};
    ($First:ident $($T:ident)*) => {
        standard!([$First, $($T),*] ($First, $($T),*));
        tuples!($($T)*);
    };
}
tuples!(A B C D E F G H I J K L);

/// A method of the pointee can take a pointer by value.
macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized + Closed<Takes>> Closed<Takes> for $pointer {}
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Closed<Reads> for $pointer {}
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Closed<Writes> for $pointer {}
    )*};
}
pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

pub fn unhidden<T: Closed<M>, M>(_: (Step<T>, Step<M>)) {}

/// The traits that choose among the cases above.
pub mod verdicts {
    pub use super::{Implementor as _, NoImplementor as _, UnsizedPointee as _};
    pub use super::{OfBound as _, OfOtherType as _, OfParameter as _};
}

//! Follows rustc's lookup of a method, to prove that nothing is found before the one with a rule.
//!
//! Lookup tries each type that the receiver dereferences to: by value, then by `&`, then by `&mut`.
//! At each such [`Step`], generated code calls a hidden companion of the method, which tells whether
//! the type has it, and how it takes its receiver. On each earlier place it then calls a rival of
//! the method's own name. Any other method there wins over the rival, or is ambiguous with it.

use super::any_value;
use super::inherent::Found;
use super::missing::{Absent, Unrefuted};
use crate::linear::twins::call::{Reads, Takes, Writes};
use core::marker::PhantomData;
use core::ops::Deref;

pub struct Step<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Step<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Step<T> {}

pub fn first_step<T: ?Sized>(_: &T) -> Step<T> {
    Step(PhantomData)
}

/// What follows the last step.
pub struct End;

impl<T: ?Sized> Step<T> {
    pub fn place<'a>(self) -> &'a mut T {
        any_value()
    }
}

impl<T, const N: usize> Step<[T; N]> {
    pub fn next_step(self) -> Step<[T]> {
        any_value()
    }
}

pub trait Dereferenced<T: ?Sized + Deref>: Sized {
    fn next_step(self) -> Step<T::Target> {
        any_value()
    }
}

impl<T: ?Sized + Deref> Dereferenced<T> for Step<T> {}

impl<T: ?Sized + crate::data::Sequence> Step<T> {
    /// The items of a constant are looked up again only if it is a sequence.
    pub fn if_sequence(self) -> Self {
        self
    }
}

macro_rules! floats {
    ($($Float:ty),*) => {$(floats!($Float: $Float, &$Float, &mut $Float, &&$Float);)*};
    ($Float:ty: $($Receiver:ty),*) => {$(
        impl Step<$Receiver> {
            pub fn float_or<Exempt>(self, _: Exempt) -> Step<$Float> {
                any_value()
            }
        }
    )*};
}
floats!(f32, f64);

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: its receiver was taken for a slice, and is `{Self}`",
    label = "an item with a library's name has given this another type",
    note = "rename that item, or bind the receiver with a `let` that states its type"
)]
pub trait Slice {}
#[diagnostic::do_not_recommend]
impl<T> Slice for &[T] {}
#[diagnostic::do_not_recommend]
impl<T> Slice for &mut [T] {}

pub fn only_slice<S: Slice>(receiver: S) -> S {
    receiver
}

pub trait Ended {
    fn float_or<Exempt>(&self, _: Exempt) -> Step<Exempt> {
        any_value()
    }

    fn next_step(&self) -> Step<End> {
        any_value()
    }

    fn if_sequence(&self) -> Step<End> {
        any_value()
    }
}

impl<T: ?Sized> Ended for Step<T> {}

/// A step's type has no method of the name that has a rule.
pub struct Lacking;

/// It has one, which takes its receiver by the mode `M`. `Origin` is [`Library`], [`User`] or
/// [`OfTrait`](super::inherent::OfTrait).
pub struct Present<M, Origin>(PhantomData<(M, Origin)>);

pub struct Library;

pub struct User;

impl Lacking {
    pub fn then<T: ?Sized>(&self, next: Step<T>) -> Step<T> {
        next
    }
}

impl<M, Origin> Present<M, Origin> {
    pub fn then<T: ?Sized>(&self, _: Step<T>) -> Step<End> {
        any_value()
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: its name is taken for that of a library's method",
    label = "this is a method of yours",
    note = "give it another name, or call it as `Type::method(receiver, ..)`"
)]
pub trait NoUsers {}
#[diagnostic::do_not_recommend]
impl NoUsers for Lacking {}
#[diagnostic::do_not_recommend]
impl<M> NoUsers for Present<M, Library> {}

/// For a call that gets no twin, since the macro writes out what the library's method does.
pub fn no_users<Found: NoUsers>(found: Found) -> Found {
    found
}

/// The step that has the method, and the one before it.
pub struct Last<Before: ?Sized, Owner: ?Sized, M, Exempt>(
    PhantomData<(Step<Before>, Step<Owner>, M, Exempt)>,
);

/// What was found at each step. `Exempt` is a type on which a rival always wins.
pub trait Walk<Exempt> {
    /// The first three steps, each if it is more than one before the method, a [`Last`], a
    /// [`Found`], and whether the method is [`Absent`].
    type Earlier;
}

macro_rules! walks {
    ($([$($absent:ident)*] $owner:ident [$($later:ident $Other:ident)*] => $($early:ident)*, $before:ident;)*) => {$(
        impl<X, M, Origin, $($absent: ?Sized,)* $owner: ?Sized, $($later: ?Sized, $Other),*> Walk<X>
            for ($((Step<$absent>, Lacking),)* (Step<$owner>, Present<M, Origin>), $((Step<$later>, $Other),)*)
        {
            type Earlier = ($(Step<$early>,)* Last<$before, $owner, M, X>, Found<$owner, Origin>, Unrefuted);
        }
    )*};
}

walks! {
    [] A [B FB C FC D FD E FE] => X X X, X;
    [A] B [C FC D FD E FE] => X X X, A;
    [A B] C [D FD E FE] => A X X, B;
    [A B C] D [E FE] => A B X, C;
    [A B C D] E [] => A B C, D;
}

type Nothing<T> = (Step<T>, Lacking);

/// Without a method there is no twin either, and so nothing to prove.
impl<X, A: ?Sized, B: ?Sized, C: ?Sized, D: ?Sized, E: ?Sized> Walk<X>
    for (Nothing<A>, Nothing<B>, Nothing<C>, Nothing<D>, Nothing<E>)
{
    type Earlier =
        (Step<X>, Step<X>, Step<X>, Last<X, X, Takes, X>, Found<X, Library>, Absent<A, B, C, D, E>);
}

pub fn earlier<Exempt, W: Walk<Exempt>>(_: Exempt, _: W) -> W::Earlier {
    any_value()
}

/// Where a type's own step is tried before a method of this mode: by value, and by `&`.
pub trait Precedes {
    type Value<'a, Owner: 'a, Exempt>;
    type Shared<'a, Owner: 'a + ?Sized, Exempt>;
}

macro_rules! precedes {
    ($($Mode:ty: $Value:ty, $Shared:ty;)*) => {$(
        impl Precedes for $Mode {
            type Value<'a, Owner: 'a, Exempt> = $Value;
            type Shared<'a, Owner: 'a + ?Sized, Exempt> = $Shared;
        }
    )*};
}

precedes! {
    Takes: Exempt, Exempt;
    Reads: Owner, Exempt;
    Writes: Owner, &'a Owner;
}

// Each of these gives the step before the method's, and two places that are tried by value.

/// The method took the `&mut` as it was, a step before its companion was found.
impl<Owner: ?Sized, X> Last<&mut Owner, Owner, Writes, X> {
    pub fn last_places(self) -> (Step<X>, Step<X>, Step<X>) {
        any_value()
    }
}

/// The method took the `&` as it was.
impl<Before: ?Sized, Owner: ?Sized, X> Last<Before, &Owner, Reads, X> {
    pub fn last_places(self) -> (Step<Before>, Step<X>, Step<X>) {
        any_value()
    }
}

#[allow(clippy::type_complexity)]
pub trait SizedOwner<Before: ?Sized, Owner, M: Precedes, X>: Sized {
    fn last_places<'a>(
        self,
    ) -> (Step<Before>, Step<M::Value<'a, Owner, X>>, Step<M::Shared<'a, Owner, X>>) {
        any_value()
    }
}

impl<Before: ?Sized, Owner, M: Precedes, X> SizedOwner<Before, Owner, M, X>
    for Last<Before, Owner, M, X>
{
}

#[allow(clippy::type_complexity)]
pub trait UnsizedOwner<Before: ?Sized, Owner: ?Sized, M: Precedes, X> {
    fn last_places<'a>(&self) -> (Step<Before>, Step<X>, Step<M::Shared<'a, Owner, X>>) {
        any_value()
    }
}

impl<Before: ?Sized, Owner: ?Sized, M: Precedes, X> UnsizedOwner<Before, Owner, M, X>
    for Last<Before, Owner, M, X>
{
}

/// What a rival returns.
pub struct Won;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: it hides another of its name, and only that one \
               has a derivative",
    label = "this call means the method without one",
    note = "put `#[differentiable]` on its `impl` block and its trait, or rename it"
)]
pub trait Unrivalled {}
#[diagnostic::do_not_recommend]
impl Unrivalled for (Won, Won, Won, Won, Won, Won) {}

pub fn unrivalled(_: impl Unrivalled) {}

/// The traits that choose among the cases above.
pub mod steps {
    pub use super::{Dereferenced as _, Ended as _, SizedOwner as _, UnsizedOwner as _};
}

/// Each argument of a rival.
pub struct Blank;

/// Where this trait is in scope, these ranks have it a step before the `dot` that means the same.
#[cfg(feature = "ndarray")]
macro_rules! dots {
    ($($Rank:ident)*) => {$(
        impl<S: ndarray::Data> ndarray::linalg::Dot<Blank> for ndarray::ArrayBase<S, ndarray::$Rank> {
            type Output = Won;

            fn dot(&self, _: &Blank) -> Won {
                Won
            }
        }
    )*};
}
#[cfg(feature = "ndarray")]
dots!(Ix1 Ix2);

//! Chooses by type between a call as it was written and its twin.
//!
//! The macro cannot tell a generator or a counter from varied data. If no argument that it takes
//! for varied can hold a derivative, the gate is [`Shut`], and the call needs no twin.

use super::functions::Plain;
use crate::data::{Differentiable, Inert};
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::marker::PhantomData;

pub struct Gate<T: ?Sized>(PhantomData<fn() -> *const T>);

pub fn gate<T: ?Sized>(_: &T) -> Gate<T> {
    Gate(PhantomData)
}

// Method lookup does not weigh a bound on an associated type, unless it is inside another trait.
pub trait AnyFloat {}

macro_rules! floats {
    ($([$($generics:tt)*] $ty:ty),*) => { $(impl<$($generics)*> AnyFloat for $ty {})* };
}

floats!([] f32, [] f64, [T: AnyFloat + ?Sized] &T, [T: AnyFloat] [T], [T: AnyFloat] Vec<T>);
floats!([T: AnyFloat, const N: usize] [T; N], [T: AnyFloat] Option<T>, [T: AnyFloat] VecDeque<T>);
floats!([A: Differentiable, B: Differentiable] (A, B));
floats!([A: Differentiable, B: Differentiable, C: Differentiable] (A, B, C));

pub trait InertData {}

impl<T: Differentiable<Slot: Inert> + ?Sized> InertData for T {}

// Method lookup tries these four in turn. The first is there for a float whose type is still open.
impl<T: AnyFloat + ?Sized> Gate<T> {
    pub fn state_of_gate(self) -> Open {
        Open
    }
}

macro_rules! tiers {
    ($($Tier:ident: [$($bound:tt)*] $this:ty => $State:ident;)*) => {$(
        pub trait $Tier: Sized {
            fn state_of_gate(self: $this) -> $State {
                $State
            }
        }

        impl<T: ?Sized + $($bound)*> $Tier for Gate<T> {}
    )*};
}

tiers! {
    InertGate: [InertData] Self => Shut;
    DataGate: [Differentiable] &Self => Open;
    OpaqueGate: [] &mut Self => Shut;
}

#[derive(Clone, Copy, Default)]
pub struct Open;

#[derive(Clone, Copy, Default)]
pub struct Shut;

/// The result of a twin that the type `T` does not have.
pub struct Missing<T>(PhantomData<T>);

/// The receiver of a twin that is type-checked and never run.
#[derive(Clone, Copy)]
pub struct NoTwin;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: a varied value is passed to a function that has no derivative",
    label = "this needs a derivative of the call",
    note = "if it is a function of yours, put `#[differentiable]` on its `impl` block",
    note = "if the value is meant to be a constant here, use `stop_gradient`"
)]
pub trait Twinned {}

#[diagnostic::do_not_recommend]
impl<Value, Back> Twinned for (Value, Back) {}

impl Open {
    #[inline(always)]
    pub fn only_if<Other>(self, other: Other) -> Other {
        other
    }

    pub fn and<Other>(self, _: Other) -> Open {
        Open
    }
    #[inline(always)]
    pub fn is_shut(self) -> bool {
        false
    }
    pub fn plain<Value, Any>(self, _: Value) -> Any {
        unreachable!("the gate is open")
    }
    #[inline(always)]
    pub fn twin<T: Twinned>(self, result: T) -> T {
        result
    }
    #[inline(always)]
    pub fn shared<T: ?Sized>(self, receiver: &T) -> &T {
        receiver
    }
    #[inline(always)]
    pub fn mutable<T: ?Sized>(self, receiver: &mut T) -> &mut T {
        receiver
    }
    #[inline(always)]
    pub fn owned<T>(self, receiver: T) -> T {
        receiver
    }
}

impl Shut {
    #[inline(always)]
    pub fn only_if<Other>(self, _: Other) -> Shut {
        Shut
    }

    #[inline(always)]
    pub fn is_ruled(self) -> bool {
        false
    }

    pub fn owner(self) -> NoTwin {
        NoTwin
    }

    pub fn constructed<R, Any>(self, _: R) -> Any {
        unreachable!("the call makes no matrix")
    }

    #[inline(always)]
    pub fn otherwise<R>(self, result: R) -> R {
        result
    }

    pub fn and<Other>(self, other: Other) -> Other {
        other
    }
    #[inline(always)]
    pub fn is_shut(self) -> bool {
        true
    }
    #[inline(always)]
    pub fn plain<Value>(self, value: Value) -> (Value, Plain) {
        (value, Plain)
    }
    pub fn twin<T, Any>(self, _: T) -> Any {
        unreachable!("the gate is shut")
    }
    pub fn shared<T: ?Sized>(self, _: &T) -> &NoTwin {
        &NoTwin
    }
    pub fn mutable<T: ?Sized>(self, _: &mut T) -> &NoTwin {
        &NoTwin
    }
    pub fn owned<T>(self, _: T) -> NoTwin {
        NoTwin
    }
}

/// The type that a call such as `T::new(..)` gives.
pub struct Made<T>(PhantomData<T>);

pub fn made<T>(_: &T) -> Made<T> {
    Made(PhantomData)
}

impl<T> Clone for Made<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Made<T> {}

impl<T> Default for Made<T> {
    #[inline(always)]
    fn default() -> Self {
        Made(PhantomData)
    }
}

/// A type whose constructors have rules has an inherent `ruled`, which returns its [`Made`].
pub trait NoRule: Sized {
    fn ruled(self) -> Shut {
        Shut
    }
}

impl<T> NoRule for Made<T> {}

impl<T> Made<T> {
    #[inline(always)]
    pub fn is_ruled(self) -> bool {
        true
    }

    #[inline(always)]
    pub fn owner(self) -> Self {
        self
    }

    #[inline(always)]
    pub fn constructed<R>(self, result: R) -> R {
        result
    }

    pub fn otherwise<Any>(self, _: Missing<T>) -> Any {
        unreachable!("the constructor has a rule")
    }
}

//! Tells where [lookup](super::lookup) has proved that a method has no twin, and keeps rustc from
//! saying so again in the words of generated code.

use super::any_value;
use super::lookup::{End, Step};
use crate::linear::twins::gate::{Gate, Open, Shut};
use core::marker::PhantomData;

/// Nothing shows that a method has no twin.
pub struct Unrefuted;

/// Lookup has found no companion at these steps.
#[allow(clippy::type_complexity)]
pub struct Absent<A: ?Sized, B: ?Sized, C: ?Sized, D: ?Sized, E: ?Sized>(
    PhantomData<(Step<A>, Step<B>, Step<C>, Step<D>, Step<E>)>,
);

/// A type that has a companion for each of its twins. Some of a library's have the twin alone.
pub trait Enumerated {}

impl Enumerated for End {}
impl Enumerated for f32 {}
impl Enumerated for f64 {}
impl<T: ?Sized> Enumerated for &T {}
impl<T: ?Sized> Enumerated for &mut T {}

/// A method of `Receiver` has no twin.
pub struct Lack<Receiver: ?Sized>(PhantomData<Step<Receiver>>);

// Each witness is of what lookup has found, and of the step that would follow its last.

// These come first, and so take a witness whose call a `cfg` has dropped.
impl Step<(Unrefuted, Step<End>)> {
    pub fn lack(self) -> Unrefuted {
        Unrefuted
    }

    pub fn lack_of_ruled(self) -> Unrefuted {
        Unrefuted
    }
}

type Exhausted<A, B, C, D, E> = Step<(Absent<A, B, C, D, E>, Step<End>)>;

pub trait Refuted<Receiver: ?Sized>: Sized {
    fn lack(self) -> Lack<Receiver> {
        any_value()
    }
}

impl<A: ?Sized, B: ?Sized, C: ?Sized, D: ?Sized, E: ?Sized> Refuted<A>
    for Exhausted<A, B, C, D, E>
{
}

/// For a name that some type has a rule for.
pub trait RefutedForRuled<Receiver: ?Sized>: Sized {
    fn lack_of_ruled(self) -> Lack<Receiver> {
        any_value()
    }
}

impl<A, B, C, D, E> RefutedForRuled<A> for Exhausted<A, B, C, D, E>
where
    A: Enumerated + ?Sized,
    B: Enumerated + ?Sized,
    C: Enumerated + ?Sized,
    D: Enumerated + ?Sized,
    E: Enumerated + ?Sized,
{
}

pub trait Undecided {
    fn lack(&self) -> Unrefuted {
        Unrefuted
    }

    fn lack_of_ruled(&self) -> Unrefuted {
        Unrefuted
    }
}

impl<T> Undecided for Step<T> {}

// The types of a call's operands. Where nothing is lacking, nothing is asked of them.

impl<Receiver: ?Sized> Lack<Receiver> {
    pub fn receiver(&self) -> Step<Receiver> {
        any_value()
    }

    pub fn argument<T>(&self, witness: Step<T>) -> Step<T> {
        witness
    }
}

impl Unrefuted {
    pub fn receiver(&self) -> Step<End> {
        any_value()
    }

    pub fn argument<T>(&self, _: Step<T>) -> Step<End> {
        any_value()
    }
}

impl<T: ?Sized> Step<T> {
    pub fn gate(self) -> Gate<T> {
        any_value()
    }
}

impl Open {
    pub fn needing<T: ?Sized>(self, receiver: Step<T>) -> Step<T> {
        receiver
    }
}

impl Shut {
    pub fn needing<T: ?Sized>(self, _: Step<T>) -> Step<End> {
        any_value()
    }
}

/// With two impls, it waits until rustc gives a literal its default type.
pub trait Literal {
    type Same<T: ?Sized>: ?Sized;
}

impl Literal for i32 {
    type Same<T: ?Sized> = T;
}

impl Literal for u32 {
    type Same<T: ?Sized> = T;
}

/// After an error, such as a misspelt method, that default is an error too, and so is the result.
pub fn unless_mistyped<L: Literal, T: ?Sized>(_literal: L, _: Step<T>) -> Step<L::Same<T>> {
    any_value()
}

/// The traits that choose among the cases above.
pub mod lacks {
    pub use super::{Refuted as _, RefutedForRuled as _, Undecided as _};
    pub use crate::linear::twins::gate::{DataGate as _, InertGate as _, OpaqueGate as _};
}

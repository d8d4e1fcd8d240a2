//! Lets a twin learn whether the copy of its function has an error.
//!
//! The copy returns an [`Unsent`] behind an opaque type. After an error, rustc takes that type to
//! have every auto trait, and takes a body that has asked for one to have an error too.

use super::any_value;
use core::marker::PhantomData;

pub type Unsent = *const ();

pub struct Outcome<Opaque>(PhantomData<Opaque>);

pub fn outcome<Opaque>(_: Opaque) -> Outcome<Opaque> {
    any_value()
}

impl<Opaque: Send> Outcome<Opaque> {
    /// Nothing tells its type, so a field of it has the type of an error.
    pub fn compiles<Unknown>(self) -> Unknown {
        any_value()
    }
}

pub trait Faultless: Sized {
    fn compiles(self) -> (Compiles,) {
        any_value()
    }
}

impl<Opaque> Faultless for Outcome<Opaque> {}

#[derive(Clone, Copy)]
pub struct Compiles;

impl Compiles {
    #[inline(always)]
    pub fn pass<T>(self, value: T) -> T {
        value
    }
}

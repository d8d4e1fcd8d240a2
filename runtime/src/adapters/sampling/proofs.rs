//! Proves that a call of `sample` means rand's.
//!
//! That is a trait's method, for which another trait's could stand if rand's is not in scope, or an
//! inherent one of the user's generator. Generated code calls it again with rand's traits in scope,
//! where another trait is ambiguous, and asks for a generator to which no user can add a method.

use super::distributions::Reparameterised;
use crate::linear::proofs::any_value;
use crate::linear::proofs::inherent::{Cleared, Unchecked, Verdict};
use crate::linear::proofs::lookup::{Blank, Step, Won};
use crate::linear::twins::call::Writes;
use alloc::boxed::Box;
use core::marker::PhantomData;
use rand::RngCore;
use rand::rngs::{SmallRng, StdRng, ThreadRng};

pub mod traits {
    pub use super::{Drawn as _, Owned as _, Unrelated as _, Unsuspected as _};
    pub use rand::Rng as _;
    pub use rand_distr::Distribution as _;
}

/// The types of the receiver, of the step at which lookup found a rule, and of the argument.
pub struct Sampling<Receiver: ?Sized, Owner: ?Sized, Argument>(
    PhantomData<(Step<Receiver>, Step<Owner>, Argument)>,
);

pub fn sampling<Receiver: ?Sized, Owner: ?Sized, Argument>(
    _: Step<(Step<Receiver>, Step<Owner>)>,
    _: Step<Argument>,
) -> Sampling<Receiver, Owner, Argument> {
    any_value()
}

/// A receiver and an argument for another call, and the generator that could hide the method.
pub type Parts<'a, Receiver, Argument, R> = (&'a mut Receiver, Argument, Generator<R>);

// Method lookup tries these in turn.
impl<Receiver: ?Sized, D: Reparameterised, Argument> Sampling<Receiver, D, Argument> {
    pub fn parts<'a>(self) -> Parts<'a, D, &'a mut StdRng, ()> {
        any_value()
    }
}

pub trait Drawn<R: ?Sized, D>: Sized {
    fn parts<'a>(self) -> Parts<'a, R, D, R> {
        any_value()
    }
}

impl<R: RngCore + ?Sized, Owner: ?Sized, D: Reparameterised> Drawn<R, D> for Sampling<R, Owner, D> {}

pub trait Unrelated {
    fn parts<'a>(&self) -> Parts<'a, Exempt, Blank, ()> {
        any_value()
    }
}

impl<Receiver: ?Sized, Owner: ?Sized, Argument> Unrelated for Sampling<Receiver, Owner, Argument> {}

pub struct Exempt;

impl Exempt {
    pub fn sample(&self, _: Blank) -> Won {
        Won
    }
}

pub struct Generator<R: ?Sized>(PhantomData<Step<R>>);

type Suspect<R> = Verdict<R, Unchecked, Writes, false>;

// Method lookup tries these in turn.
impl<R> Generator<&mut R> {
    pub fn verdict(self) -> Suspect<R> {
        any_value()
    }
}

pub trait Owned<R>: Sized {
    fn verdict(self) -> Suspect<R> {
        any_value()
    }
}

impl<R> Owned<R> for Generator<R> {}

/// A type parameter that may have no size, or a `dyn`.
pub trait Unsuspected {
    fn verdict(&self) -> Cleared {
        any_value()
    }
}

impl<R: ?Sized> Unsuspected for Generator<R> {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: `{Self}` could hide rand's `sample` with one of its own",
    label = "this call does not say which it means",
    note = "write `distribution.sample(&mut rng)`, which takes any generator"
)]
pub trait KnownGenerator {}

macro_rules! known {
    ($([$($generics:tt)*] $Generator:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> KnownGenerator for $Generator {}
    )*};
}
known!([] (), [] StdRng, [] SmallRng, [] ThreadRng, [R: ?Sized] &mut R, [R: ?Sized] Box<R>);

pub fn known_generator<R: KnownGenerator, M>(_: (Step<R>, Step<M>)) {}

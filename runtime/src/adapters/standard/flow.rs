//! What generated code needs of control flow: `?`, and the choice between references.

use crate::data::slot::{Opaque, Slot};
use crate::data::{ErrorTangent, Tangent};
use crate::linear::adjoint::sink::Sink;
pub use core::ops::ControlFlow::{self, Break, Continue};

/// Which of several borrows a reference holds.
#[derive(Clone, Copy)]
pub enum Choice<A, B> {
    This(A),
    Later(B),
}

/// What any use of a place gives where a reference points at a constant. `Marker` keeps the impls
/// apart.
pub trait Absent<Marker> {
    fn absent() -> Self;
}

#[inline]
pub fn absent<T: Absent<Marker>, Marker>() -> T {
    T::absent()
}

macro_rules! absent {
    ($([$($generics:tt)*] $result:ty: $marker:literal => $value:expr;)*) => {$(
        impl<$($generics)*> Absent<[(); $marker]> for $result {
            #[inline]
            fn absent() -> Self {
                $value
            }
        }
    )*};
}

absent! {
    [A: Slot<Owned = A>] A: 0 => A::zero();
    [A: ?Sized] Option<&mut A>: 1 => None;
    [A: Slot + ?Sized] Sink<'_, A>: 2 => Sink::None;
    [const N: usize] [Opaque; N]: 3 => [Opaque; N];
    [] bool: 4 => true;
    [A: ?Sized] core::marker::PhantomData<A>: 5 => core::marker::PhantomData;
}

/// The end of a list of choices.
#[derive(Clone, Copy)]
pub enum NoChoice {}

/// `core::ops::Try`, which is not stable. The residual is a value on which `?` does return.
pub trait Try {
    type Output;
    type Residual;
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output>;
}

impl<T> Try for Option<T> {
    type Output = T;
    type Residual = Option<NoChoice>;
    #[inline]
    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or(Break(None), Continue)
    }
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Residual = Result<NoChoice, E>;
    #[inline]
    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or_else(|error| Break(Err(error)), Continue)
    }
}

pub trait FromResidual<R> {
    fn from_residual(residual: R) -> Self;
}

impl<T> FromResidual<Option<NoChoice>> for Option<T> {
    #[inline]
    fn from_residual(_: Option<NoChoice>) -> Self {
        None
    }
}

impl<T, E, F: From<E>> FromResidual<Result<NoChoice, E>> for Result<T, F> {
    #[inline]
    #[track_caller]
    fn from_residual(Err(error): Result<NoChoice, E>) -> Self {
        Err(error.into())
    }
}

/// The adjoint of a function's result, where `?` returned that result.
pub trait Thrown {
    fn error(self) -> ErrorTangent;
    #[inline]
    fn throw(&mut self, _: ErrorTangent) {}
}

/// The adjoint of the operand of that `?`.
pub trait Rethrow {
    #[inline]
    fn rethrow(&mut self, _: ErrorTangent) {}
    #[inline]
    fn thrown(&self) -> ErrorTangent {
        ErrorTangent::default()
    }
}

/// The transpose of [`rethrow`], in two halves.
#[inline]
pub fn thrown<A: Rethrow>(place: Option<&mut A>) -> ErrorTangent {
    place.map_or_else(ErrorTangent::default, |place| place.thrown())
}

#[inline]
pub fn rethrow<A: Rethrow>(place: Option<&mut A>, thrown: impl Thrown) {
    if let Some(place) = place {
        place.rethrow(thrown.error());
    }
}

impl<A: Tangent> Thrown for Result<A, ErrorTangent> {
    #[inline]
    fn error(self) -> ErrorTangent {
        self.err().unwrap_or_default()
    }
    #[inline]
    fn throw(&mut self, error: ErrorTangent) {
        *self = Err(error);
    }
}

impl<A: Tangent> Rethrow for Result<A, ErrorTangent> {
    #[inline]
    fn rethrow(&mut self, error: ErrorTangent) {
        self.add_adjoint(Err(error));
    }
    #[inline]
    fn thrown(&self) -> ErrorTangent {
        self.as_ref().err().cloned().unwrap_or_default()
    }
}

macro_rules! without_error {
    ($([$($A:ident)?] $adjoint:ty),*) => {$(
        impl<$($A)?> Thrown for $adjoint {
            #[inline]
            fn error(self) -> ErrorTangent {
                ErrorTangent::default()
            }
        }
        impl<$($A)?> Rethrow for $adjoint {}
    )*};
}
without_error!([A] Option<A>, [] Opaque);

/// What a residual carries out of the function.
pub trait Residual {
    type Error;
    fn error(&self) -> &Self::Error;
}

impl Residual for Option<NoChoice> {
    type Error = ();
    #[inline]
    fn error(&self) -> &() {
        &()
    }
}

impl<E> Residual for Result<NoChoice, E> {
    type Error = E;
    #[inline]
    fn error(&self) -> &E {
        match self {
            Err(error) => error,
            Ok(never) => match *never {},
        }
    }
}

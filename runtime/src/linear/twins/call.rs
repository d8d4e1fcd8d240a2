//! The last argument of every twin, through which a method tells how it takes its receiver.

use crate::data::Tangent;
use crate::data::slot::{Kind, Opaque, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Keeps, Pass, Receive, sink};
use crate::tape::Tape;
use core::convert::Infallible;
use core::marker::PhantomData;

/// The bit that asks a rule for its second derivatives.
const SECOND_ORDER: usize = 63;
/// The bits from here up to that one have one more than the number of a [`Call::viewing`] argument.
const VIEWED: usize = 56;

pub struct Call<'t, M = Reads> {
    pub tape: &'t Tape,
    /// Bit `n` is clear if argument `n` is known to be a constant. The last ones are `VIEWED` and
    /// `SECOND_ORDER`.
    wanted: u64,
    mode: PhantomData<M>,
}

impl<M> Clone for Call<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Call<'_, M> {}

impl<'t, M> Call<'t, M> {
    #[inline(always)]
    pub fn new(tape: &'t Tape, wanted: u64) -> Self {
        Call { tape, wanted: wanted & ((1 << VIEWED) - 1), mode: PhantomData }
    }

    /// As [`Self::new`], and lets the caller learn the mode.
    #[inline(always)]
    pub fn of(_: Kind<M>, tape: &'t Tape, wanted: u64) -> Self {
        Call::new(tape, wanted)
    }

    /// The same call, to be recorded on another tape.
    #[inline(always)]
    pub fn on<N>(self, tape: &Tape) -> Call<'_, N> {
        Call::new(tape, self.wanted)
    }

    /// The same call, for a rule that has no receiver to write.
    #[cfg(feature = "rand_distr")]
    #[inline(always)]
    pub(crate) fn reading(self) -> Call<'t> {
        Call { tape: self.tape, wanted: self.wanted, mode: PhantomData }
    }

    /// For a call in a function of second order.
    #[inline(always)]
    pub fn curving(self) -> Self {
        Call {
            wanted: self.wanted | u64::from(self.tape.wants_second_partials()) << SECOND_ORDER,
            ..self
        }
    }

    /// Tells a forward twin that a view into this argument will do in place of its result's tangent.
    #[inline(always)]
    pub fn viewing(self, argument: usize) -> Self {
        Call { wanted: self.wanted | (argument as u64 + 1) << VIEWED, ..self }
    }

    #[inline(always)]
    pub fn is_viewing(self, argument: usize) -> bool {
        (self.wanted & !(1 << SECOND_ORDER)) >> VIEWED == argument as u64 + 1
    }

    /// Whether the pullback will be swept with a `Curvature`.
    #[inline(always)]
    pub(crate) fn curves(self) -> bool {
        self.wants(SECOND_ORDER)
    }

    /// The bit for an argument at `position` that is a part of this call's `argument`.
    #[inline(always)]
    pub fn wanted_as(self, argument: usize, position: usize) -> u64 {
        u64::from(argument >= VIEWED || self.wants(argument)) << position
    }

    #[inline(always)]
    pub(crate) fn wants(self, argument: usize) -> bool {
        self.wanted >> argument & 1 == 1
    }
}

/// How a receiver is taken. Each type is `()` for this mode's own way, and else has no value.
pub trait Mode {
    const WRITES: bool;
    const TAKES: bool;
    type IfWrites: Proof;
    type IfTakes: Proof;
    type IfReads: Proof;
    type UnlessWrites: Proof;
}

/// The borrow checker does not look at what follows a call that returns a type with no value.
pub trait Proof {
    fn given() -> Self;
}

impl Proof for () {
    #[inline(always)]
    fn given() {}
}

impl Proof for Infallible {
    fn given() -> Self {
        unreachable!("this branch is for another mode")
    }
}

macro_rules! modes {
    ($($(#[$doc:meta])* $Mode:ident: $writes:literal $takes:literal, $($Proof:ty),+;)*) => {$(
        $(#[$doc])*
        pub struct $Mode;
        modes!(@one $Mode $writes $takes $($Proof),+);
    )*};
    (@one $Mode:ident $writes:literal $takes:literal $W:ty, $T:ty, $R:ty, $U:ty) => {
        impl Mode for $Mode {
            const WRITES: bool = $writes;
            const TAKES: bool = $takes;
            type IfWrites = $W;
            type IfTakes = $T;
            type IfReads = $R;
            type UnlessWrites = $U;
        }
    };
}

modes! {
    /// `&self`, or no receiver, or one that is `Copy`.
    Reads: false false, Infallible, Infallible, (), ();
    /// `&mut self`
    Writes: true false, (), Infallible, Infallible, Infallible;
    /// `self`
    Takes: false true, Infallible, (), Infallible, ();
}

macro_rules! questions {
    ($($name:ident -> $Answer:ty = $answer:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<M: Mode>(_: Kind<M>) -> $Answer {
            $answer
        }
    )*};
}

questions! {
    writes -> bool = M::WRITES;
    takes -> bool = M::TAKES;
    only_if_writes -> M::IfWrites = Proof::given();
    only_if_takes -> M::IfTakes = Proof::given();
    only_if_reads -> M::IfReads = Proof::given();
    only_unless_writes -> M::UnlessWrites = Proof::given();
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this method changes its receiver, which was taken to be only read",
    label = "it takes `&mut self`",
    note = "call it on a `mut` variable or a `&mut` parameter; if it has the name of a method of \
        floats, call it as `Type::method(&mut receiver, ..)`"
)]
pub trait LeavesReceiver {}

#[diagnostic::do_not_recommend]
impl<M: Mode<UnlessWrites = ()>> LeavesReceiver for M {}

#[inline(always)]
pub fn leaves_receiver<M: LeavesReceiver>(_: Kind<M>) {}

/// For the mode of a call in the arguments of a method of the mode `Outer`, on the same receiver. If
/// that method borrows it mutably, what this one writes can only be another part.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate a method whose receiver is changed by its own argument",
    label = "this changes it after it has been read",
    note = "copy the receiver to a variable first, and call the method on that"
)]
pub trait KeepsReceiver<Outer> {}

impl<Outer> KeepsReceiver<Outer> for Reads {}
impl<Outer> KeepsReceiver<Outer> for Takes {}
#[diagnostic::do_not_recommend]
impl<Outer: Mode<IfWrites = ()>> KeepsReceiver<Outer> for Writes {}

#[inline(always)]
pub fn keeps_receiver<Outer, M: KeepsReceiver<Outer>>(_: Kind<Outer>, _: Kind<M>) {}

/// An adjoint that has room for whatever a method of this mode writes to its receiver.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this call may store a varied value in a constant",
    label = "the derivative would be lost here",
    note = "derive `Differentiable` for the type that this is a part of, and do not `skip` the field"
)]
pub trait ReceiveAs<M, To: ?Sized> {}

impl<A: Tangent, M, To: ?Sized> ReceiveAs<M, To> for A {}
impl<A: Tangent, M, To: ?Sized> ReceiveAs<M, To> for [A] {}
impl<To: ?Sized> ReceiveAs<Reads, To> for Opaque {}
impl<To: ?Sized> ReceiveAs<Takes, To> for Opaque {}
#[diagnostic::do_not_recommend]
impl<To: ?Sized> ReceiveAs<Writes, To> for Opaque where Opaque: Receive<To> {}

#[inline(always)]
pub fn receiver_sink<M, A, To>(_: Kind<M>, place: Option<&mut A>) -> Sink<'_, To>
where
    A: Pass<To> + ReceiveAs<M, To> + ?Sized,
    To: Slot<Policy: Keeps<A>> + ?Sized,
{
    sink(place)
}

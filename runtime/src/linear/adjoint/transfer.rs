//! Moving adjoints between places. A missing impl here is how rustc refuses a program that would
//! lose a derivative.
//!
//! The small functions take no closure, which without optimisation would be a call in each operation.

use super::sink::Sink;
use crate::data::cascade::total;
use crate::data::slot::{ConstantParameter, NoDerivative, Opaque, Refused, Slot};
use crate::data::{Inert, Real, Tangent, add_each, spent};
use crate::linear::guards::{ForConstantParameter, ForNoDerivative, ForOpaque};
use alloc::vec::Vec;
use core::marker::PhantomData;

#[inline(always)]
pub fn reborrow<'a, A: ?Sized>(place: &'a mut Option<&mut A>) -> Option<&'a mut A> {
    if let Some(place) = place { Some(&mut **place) } else { None }
}

/// A store hands its adjoint over and leaves zero, since the old value reached nothing after it.
#[inline(always)]
pub fn take<A: Slot + ?Sized>(place: Option<&mut A>) -> A::Owned {
    if let Some(place) = place { place.take() } else { A::zero() }
}

/// As [`take`], in a form from which the adjoint's type can be inferred.
#[inline(always)]
pub fn seed<A: Slot<Owned = A>>(result: &mut A) -> A {
    result.take()
}

/// For the adjoint of a constant.
#[inline]
pub fn discard<A: Slot<Owned = A>>(adjoint: A) {
    A::discard(adjoint);
}

/// A zero that can stand in for `place`.
#[inline(always)]
pub fn blank<A: Slot + ?Sized>(_place: Option<&mut A>) -> A::Owned {
    A::zero()
}

/// The adjoint of a source that can receive `G`, the adjoint of where its value went.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this copy of a varied value",
    label = "its derivative would be lost here"
)]
pub trait Carry<G> {
    fn carry(&mut self, adjoint: G);

    /// The transpose of `carry`: a copy of this tangent, in place of a zero.
    fn fetch(&mut self, blank: G) -> G;

    /// As `fetch`, for a tangent that is not read again.
    #[inline]
    fn hand_over(&mut self, blank: G) -> G {
        self.fetch(blank)
    }

    /// For an adjoint that goes nowhere.
    #[inline]
    fn abandon(_adjoint: G) {}
}

#[inline(always)]
pub fn carry<A: Carry<G> + ?Sized, G>(place: Option<&mut A>, adjoint: G) {
    match place {
        Some(place) => place.carry(adjoint),
        None => A::abandon(adjoint),
    }
}

impl<A: Tangent> Carry<A> for A {
    #[inline(always)]
    fn carry(&mut self, adjoint: A) {
        self.add_adjoint(adjoint);
    }
    #[inline]
    fn fetch(&mut self, _: A) -> A {
        self.clone()
    }
    #[inline]
    fn hand_over(&mut self, blank: A) -> A {
        core::mem::replace(self, blank)
    }
    #[inline]
    fn abandon(adjoint: A) {
        adjoint.discard_adjoint();
    }
}

macro_rules! elementwise {
    ($([$($generics:tt)*] $from:ty => $to:ty),*) => {$(
        impl<A: Tangent, $($generics)*> Carry<$from> for $to {
            #[inline]
            fn carry(&mut self, mut adjoint: $from) {
                add_each(self, &mut adjoint);
                adjoint.discard_adjoint();
            }
            #[inline]
            fn fetch(&mut self, mut blank: $from) -> $from {
                blank.overwrite(&self[..]);
                blank
            }
        }
    )*};
}
elementwise!([] Vec<A> => [A], [const N: usize] [A; N] => [A], [const N: usize] Vec<A> => [A; N]);

impl<A: Tangent, const N: usize> Carry<[A; N]> for Vec<A> {
    #[inline]
    fn carry(&mut self, adjoint: [A; N]) {
        <[A]>::fit(self, N).carry(adjoint);
    }
    #[inline]
    fn fetch(&mut self, blank: [A; N]) -> [A; N] {
        self[..].fetch(blank)
    }
}

/// A zero that takes on the elements of a slice, which may lack a tail.
trait List<A> {
    fn overwrite(&mut self, items: &[A]);
}

impl<A: Clone> List<A> for Vec<A> {
    #[inline]
    fn overwrite(&mut self, items: &[A]) {
        self.extend_from_slice(items);
    }
}

impl<A: Clone, const N: usize> List<A> for [A; N] {
    #[inline]
    fn overwrite(&mut self, items: &[A]) {
        self.iter_mut().zip(items).for_each(|(own, item)| own.clone_from(item));
    }
}

/// Implements `Carry` or `Cast` where one side holds no float.
macro_rules! nothing {
    ($Trait:ident $pull:ident $push:ident: $([$($generics:tt)*] $from:ty => $to:ty),*) => {$(
        impl<$($generics)*> $Trait<$from> for $to {
            #[inline]
            fn $pull(&mut self, _: $from) {}
            #[inline]
            fn $push(&mut self, blank: $from) -> $from {
                blank
            }
        }
    )*};
}

nothing!(Carry carry fetch: [G] G => Opaque, [A: Tangent] Opaque => A, [A: Tangent] Opaque => [A]);

/// Whether a slot with this [`Slot::Policy`] has room for the adjoint `A`. It is apart from `Carry`
/// and `Pass`, so that rustc learns both types before it finds fault, and then has one impl to
/// blame.
pub trait Keeps<A: ?Sized> {}

impl<A: ?Sized> Keeps<A> for () {}
impl<A: ForOpaque + ?Sized> Keeps<A> for Opaque {}
impl<A: ForConstantParameter + ?Sized> Keeps<A> for ConstantParameter {}
impl<A: ForNoDerivative + ?Sized> Keeps<A> for NoDerivative {}
impl<A: ?Sized, Reason: Allows<A>> Keeps<A> for Refused<Reason> {}

/// The macro implements it by a trait that has the reason for a message.
pub trait Allows<A: ?Sized> {}

#[inline]
pub fn kind_at<A: ?Sized>(_: Option<&mut A>) -> PhantomData<A> {
    PhantomData
}

/// Compiles if a place of the first kind has room for what is computed from one of the second.
#[inline]
pub fn keeps<To: Slot<Policy: Keeps<A>> + ?Sized, A: ?Sized>(
    _: PhantomData<To>,
    _: PhantomData<A>,
) {
}

/// As [`carry`], for a store of the user's.
#[inline(always)]
pub fn unstore<A: Carry<G> + ?Sized, G: Slot<Policy: Keeps<A>>>(place: Option<&mut A>, adjoint: G) {
    carry(place, adjoint);
}

/// The adjoint of the source of a numeric conversion, whose result has the adjoint `G`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this conversion",
    label = "the derivative would be lost here",
    note = "conversions between floats, and between slices, arrays and `Vec`, have derivatives",
    note = "if the value is meant to be a constant from here on, use `stop_gradient`"
)]
pub trait Cast<G> {
    fn cast(&mut self, adjoint: G);
    fn cast_forwards(&mut self, blank: G) -> G;
}

#[inline]
pub fn cast<A: Cast<G> + ?Sized, G>(place: Option<&mut A>, adjoint: G) {
    if let Some(place) = place {
        place.cast(adjoint);
    }
}

impl<F: Real, G: Real> Cast<G> for F {
    #[inline]
    fn cast(&mut self, adjoint: G) {
        *self += F::from_widened(adjoint.widened());
    }
    #[inline]
    fn cast_forwards(&mut self, _: G) -> G {
        G::from_widened(self.widened())
    }
}

// The first is a cast to an alias of an integer type.
nothing!(Cast cast cast_forwards: [F: Real] () => F, [G] G => (), [G] G => Opaque);

/// The adjoint of an `Option` that was built from, or borrowed into, varied data.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this is expected to be an `Option`",
    label = "the derivative would be lost here",
    note = "use `match` to take the value out, and build the result from that"
)]
pub trait Optional {
    type Contents;
    fn contents(self) -> Option<Self::Contents>;
}

impl<A> Optional for Option<A> {
    type Contents = A;
    #[inline]
    fn contents(self) -> Option<A> {
        self
    }
}

impl Optional for Opaque {
    type Contents = Opaque;
    #[inline]
    fn contents(self) -> Option<Opaque> {
        None
    }
}

#[inline]
pub fn contents<G: Optional>(adjoint: G) -> Option<G::Contents> {
    adjoint.contents()
}

/// The adjoint of the one value that `[value; n]` or `vec![value; n]` repeats.
#[inline]
pub fn repeated<A: Tangent>(mut copies: impl Tangent + AsMut<[A]>) -> A {
    let sum = total(copies.as_mut().iter_mut().map(spent));
    copies.discard_adjoint();
    sum
}

/// The adjoint of an argument, which follows the argument's coercion to a parameter's type.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this argument's derivative does not fit the parameter",
    label = "the derivative would be lost here",
    note = "pass a slice, an array, a `Vec` or a tuple directly; a `&mut` must point into \
        differentiable data"
)]
pub trait Pass<To: Slot + ?Sized> {
    fn pass(&mut self) -> Sink<'_, To>;
}

#[inline(always)]
pub fn sink<A: Pass<To> + ?Sized, To: Slot<Policy: Keeps<A>> + ?Sized>(
    place: Option<&mut A>,
) -> Sink<'_, To> {
    if let Some(place) = place { place.pass() } else { Sink::None }
}

/// As [`sink`], for an argument that the callee may write.
#[inline(always)]
pub fn written_sink<A, To>(place: Option<&mut A>) -> Sink<'_, To>
where
    A: Pass<To> + Receive<To> + ?Sized,
    To: Slot<Policy: Keeps<A>> + ?Sized,
{
    sink(place)
}

macro_rules! pass {
    ([$($generics:tt)*] $from:ty => $to:ty, |$this:pat_param| $sink:expr) => {
        impl<$($generics)*> Pass<$to> for $from {
            #[inline(always)]
            fn pass(&mut self) -> Sink<'_, $to> {
                let $this = self;
                $sink
            }
        }
    };
}
pass!([A: Tangent, To: Slot<Owned = A> + ?Sized] A => To, |adjoint| Sink::Lazy(adjoint));
pass!([A: Tangent] [A] => [A], |adjoint| Sink::Exact(adjoint));
pass!([A: Tangent, const N: usize] [A; N] => [A], |adjoint| Sink::Exact(adjoint));
pass!([To: Slot + ?Sized] Opaque => To, |_| Sink::None);

macro_rules! pass_nothing {
    ($($to:ty),*) => {$(
        pass!([A: Tangent] A => $to, |_| Sink::None);
        pass!([A: Tangent] [A] => $to, |_| Sink::None);
    )*};
}
pass_nothing!(Opaque, ConstantParameter, NoDerivative);
pass!([A: Tangent, Reason: 'static] A => Refused<Reason>, |_| Sink::None);
pass!([A: Tangent, Reason: 'static] [A] => Refused<Reason>, |_| Sink::None);

/// An adjoint that has room for whatever a callee writes through a parameter with the adjoint `To`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this call may store a varied value in a type that has no \
        derivative",
    label = "the derivative would be lost here",
    note = "a type of yours needs `#[derive(Differentiable)]`, and the field must not have `skip`",
    note = "otherwise, keep the data that it writes in a variable of its own"
)]
pub trait Receive<To: ?Sized> {}

impl<A: Tangent, To: ?Sized> Receive<To> for A {}
impl<A: Tangent, To: ?Sized> Receive<To> for [A] {}
#[diagnostic::do_not_recommend]
impl<To: Inert + ?Sized> Receive<To> for Opaque {}

/// The adjoint of an iterator's items, which is as long as it turned out to be.
pub trait Gathered<To: Slot + ?Sized> {
    fn deliver(self, sink: Sink<'_, To>);
}

impl<A: Tangent> Gathered<[A]> for Vec<A> {
    #[inline]
    fn deliver(self, sink: Sink<'_, [A]>) {
        match sink {
            Sink::Lazy(sum) => sum.add_adjoint(self),
            exact => carry(exact.open(()), self),
        }
    }
}

impl Gathered<Opaque> for Opaque {
    #[inline]
    fn deliver(self, _: Sink<'_, Opaque>) {}
}

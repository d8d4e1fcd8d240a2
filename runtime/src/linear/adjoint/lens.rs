//! Steps into an adjoint that the user's own code has chosen: by returning a `&mut`, or in an impl
//! of `Index`.

use super::probe::Probe;
use super::sink::Sink;
use super::transfer::Pass;
use crate::data::part::{Inside, Part, Payload, Span};
use crate::data::slot::{Opaque, Slot};
use crate::linear::sweep::{Pullback, SecondOrder, delegate, supports};
use crate::linear::twins::functions::Plain;
use crate::tape::Tape;
use core::marker::PhantomData;

pub type Focus<'t, Root, P> = &'t dyn for<'a> Fn(Sink<'a, Root>) -> Option<&'a mut P>;

/// Finds in the adjoint of a lender the part that was lent.
pub trait Finds<Root: Slot + ?Sized, P: ?Sized>: Copy {
    fn find<'a>(self, whole: Sink<'a, Root>) -> Option<&'a mut P>;
}

impl<Root: Slot + ?Sized, P: ?Sized> Finds<Root, P> for Focus<'_, Root, P> {
    #[inline(always)]
    fn find<'a>(self, whole: Sink<'a, Root>) -> Option<&'a mut P> {
        self(whole)
    }
}

/// One as a step of a place. The part was in an `Option` if `OPTIONAL`.
pub struct Lens<'t, Root: Slot + ?Sized, P: ?Sized, const OPTIONAL: bool, F = Focus<'t, Root, P>>(
    Option<F>,
    PhantomData<Focus<'t, Root, P>>,
);

impl<Root: Slot + ?Sized, P: ?Sized, const O: bool, F: Copy> Clone for Lens<'_, Root, P, O, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Root: Slot + ?Sized, P: ?Sized, const O: bool, F: Copy> Copy for Lens<'_, Root, P, O, F> {}

impl<Root: Slot + ?Sized, P: ?Sized, const O: bool, F> Default for Lens<'_, Root, P, O, F> {
    #[inline]
    fn default() -> Self {
        Lens(None, PhantomData)
    }
}

impl<'t, Root: Slot + ?Sized, P: ?Sized, const OPTIONAL: bool> Lens<'t, Root, P, OPTIONAL> {
    #[inline]
    pub fn new(
        tape: &'t Tape,
        focus: impl for<'a> Fn(Sink<'a, Root>) -> Option<&'a mut P> + Copy + 't,
    ) -> Self {
        Lens::of(tape.keep(focus))
    }
}

impl<Root: Slot + ?Sized, P: ?Sized, const O: bool, F: Finds<Root, P>> Lens<'_, Root, P, O, F> {
    #[inline(always)]
    pub(crate) fn of(finder: F) -> Self {
        Lens(Some(finder), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn find<'a>(self, whole: Sink<'a, Root>) -> Option<&'a mut P> {
        self.0?.find(whole)
    }

    #[inline(always)]
    fn focus<A: Pass<Root> + ?Sized>(self, whole: Option<&mut A>) -> Option<&mut P> {
        self.find(whole?.pass())
    }
}

/// What the twin of a function that returns a `&mut` has for a pullback.
#[derive(Clone, Copy)]
pub struct Lent<Back, L>(pub Back, pub L);

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this call was taken to return a `&mut` into its argument",
    label = "its result is written to, or its name ends in `_mut`",
    note = "bind the result to a `mut` variable, and write to that"
)]
pub trait Lends {
    type Back;
    type Lens;
    fn split(self) -> (Self::Back, Self::Lens);
}

#[diagnostic::do_not_recommend]
impl<Back, L> Lends for Lent<Back, L> {
    type Back = Back;
    type Lens = L;
    #[inline(always)]
    fn split(self) -> (Back, L) {
        (self.0, self.1)
    }
}

/// A call that ran as it is had no float to lend.
#[diagnostic::do_not_recommend]
impl Lends for Plain {
    type Back = Plain;
    type Lens = ();
    #[inline(always)]
    fn split(self) -> (Plain, ()) {
        (self, ())
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this call returns a `&mut`, which the macro cannot tell",
    label = "what is written through it would be lost",
    note = "give the function a name that ends in `_mut`, or write `&mut *` before the call"
)]
pub trait Unexpected {}

/// Only for the message, where a caller takes the result for a value.
impl<Seed: Unexpected, Sinks, Back: Copy, L: Copy> Pullback<Seed, Sinks> for Lent<Back, L> {
    fn pull(self, _: Seed, _: Sinks) {}
    fn push(self, blank: Seed, _: Sinks, _: SecondOrder) -> Seed {
        blank
    }
}

supports!([Back, L] Lent<Back, L>, as Back);

/// The pullback of a call whose `&mut` is dropped.
#[derive(Clone, Copy)]
pub struct Dropped<Back>(Back);

supports!([Back] Dropped<Back>, as Back);
delegate!([Sinks, Back] Dropped<Back>: Opaque, Sinks => Back: (), Sinks;
    |this, _, sinks| this.0, (), sinks; |()| Opaque);

impl<Back, L> Probe<Lent<Back, L>> {
    #[inline(always)]
    pub fn without_lens(self, lent: Lent<Back, L>) -> Dropped<Back> {
        Dropped(lent.0)
    }
}

/// How a step is taken: by its key if this is `()`, and else by this lens.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this access to a part of a value",
    label = "no derivative follows this access",
    note = "an `Option` of a `&mut` has to be unwrapped or matched where it is returned"
)]
pub trait Hook<A: ?Sized, Key> {
    type Part: ?Sized;
    fn follow(self, whole: Option<&mut A>, key: Key) -> Option<&mut Self::Part>;

    #[inline(always)]
    fn has_parts(_whole: &A) -> bool {
        true
    }
}

impl<A: Part<K> + ?Sized, K> Hook<A, K> for () {
    type Part = A::Part;
    #[inline(always)]
    fn follow(self, whole: Option<&mut A>, key: K) -> Option<&mut A::Part> {
        crate::data::part::part(whole, key)
    }

    #[inline(always)]
    fn has_parts(whole: &A) -> bool {
        whole.has_parts()
    }
}

/// Whether a loop over `whole` can be reversed over slices of it.
#[inline(always)]
pub fn has_slices<H: Hook<A, Span>, A: ?Sized>(_: H, whole: Option<&mut A>) -> bool {
    whole.is_none_or(|whole| H::has_parts(whole))
}

macro_rules! hooks {
    ($([$($generics:tt)*] $optional:literal, $key:ty => $part:ty, |$found:pat_param| $body:expr;)*) => {$(
        impl<A: Pass<Root> + ?Sized, Root: Slot + ?Sized, F: Finds<Root, P>, $($generics)*> Hook<A, $key> for Lens<'_, Root, P, $optional, F> {
            type Part = $part;
            #[inline(always)]
            fn follow(self, whole: Option<&mut A>, _: $key) -> Option<&mut $part> {
                let $found = self.focus(whole);
                $body
            }
        }
    )*};
}

hooks! {
    [P: ?Sized + 'static] false, Opaque => P, |found| found;
    [P: ?Sized + 'static] false, usize => P, |found| found;
    [P: ?Sized + 'static] true, Inside => P, |found| found;
    [P: Part<Payload> + 'static] false, Inside => P::Part, |found| found.map(|it| it.part(Payload));
    // Only a loop that is reversed over slices asks for this, and under a lens none is.
    [P: 'static] false, Span => [P], |_| unreachable!("a lens has no slices");
}

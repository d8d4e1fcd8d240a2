//! What a twin takes for a parameter that is an iterator.

use super::Steps;
use super::numbered::{ItemOf, Numbered};
use crate::data::slot::{Opaque, Slot};
use crate::data::{Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Gathered, carry};
use crate::tape::Tape;
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Steps on their way from one function to another. It is no `Iterator`, which tells it from a value
/// whose adjoint is a list. If it is `FRESH`, nothing shares its adjoint, so the callee may rewrite that.
#[derive(Clone)]
pub struct Passed<S, const FRESH: bool = false>(pub(super) S);

has_tangent!([S: Steps, const FRESH: bool] Passed<S, FRESH> => S::Tangent);

/// The slot of a slice of items.
pub trait Items: Slot {
    type List: Tangent;
    type Seed: ItemOf<Self::List>;
    fn tangents(sink: &Sink<Self>) -> Self::List;
    fn deliver(adjoints: Self::List, sink: Sink<Self>);
}

impl<A: Tangent> Items for [A] {
    type List = Vec<A>;
    type Seed = Option<A>;

    #[inline]
    fn tangents(sink: &Sink<Self>) -> Vec<A> {
        sink.copied()
    }

    #[inline]
    fn deliver(adjoints: Vec<A>, sink: Sink<Self>) {
        adjoints.deliver(sink);
    }
}

impl Items for Opaque {
    type List = ();
    type Seed = Opaque;
    fn tangents(_: &Sink<Self>) {}
    fn deliver((): (), _: Sink<Self>) {}
}

/// Stands for a bound of `Iterator` or `IntoIterator`, and has their associated types.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate a call that takes this value as an iterator",
    label = "its items would lose their derivatives",
    note = "`collect` it first"
)]
pub trait ItemSource<List: Items + ?Sized>: Sized {
    type Item;
    type IntoIter: Steps<Item = Self::Item, Seed = List::Seed>;
    /// A type that the function itself would take.
    type Plain;
    type Slot: Slot + ?Sized;

    fn open(self) -> Self::IntoIter;

    /// The iterator's tangent, unless `stage` finds that in the sink.
    fn tangent(sink: &Sink<Self::Slot>) -> TangentOf<Self::IntoIter>;

    /// Where the callee keeps the iterator's adjoint.
    #[inline(always)]
    fn stage<'s>(
        _: &'s mut Sink<Self::Slot>,
        own: &'s mut TangentOf<Self::IntoIter>,
    ) -> &'s mut TangentOf<Self::IntoIter> {
        own
    }

    fn deliver(own: TangentOf<Self::IntoIter>, sink: Sink<Self::Slot>);
}

#[diagnostic::do_not_recommend]
impl<List: Items + ?Sized, I: IntoIterator> ItemSource<List> for I {
    type Item = I::Item;
    type IntoIter = Numbered<I::IntoIter, List::List, List::Seed>;
    type Plain = I;
    type Slot = List;

    #[inline(always)]
    fn open(self) -> <Self as ItemSource<List>>::IntoIter {
        Numbered::new(self)
    }

    #[inline(always)]
    fn tangent(sink: &Sink<List>) -> List::List {
        List::tangents(sink)
    }

    #[inline(always)]
    fn deliver(own: List::List, sink: Sink<List>) {
        List::deliver(own, sink);
    }
}

macro_rules! sources {
    ($([$($generics:tt)*] $source:ty => $steps:ty, in place: $in_place:expr, |$this:ident| $open:expr;)*) => {$(
        impl<$($generics)* List: Items + ?Sized, S: Steps<Seed = List::Seed>> ItemSource<List> for $source {
            type Item = S::Item;
            type IntoIter = $steps;
            type Plain = $steps;
            type Slot = S::Tangent;

            #[inline(always)]
            fn open(self) -> $steps {
                let $this = self;
                $open
            }

            #[inline(always)]
            fn tangent(sink: &Sink<S::Tangent>) -> S::Tangent {
                if $in_place { Tangent::lazy_zero() } else { sink.copied() }
            }

            #[inline(always)]
            fn stage<'s>(sink: &'s mut Sink<S::Tangent>, own: &'s mut S::Tangent) -> &'s mut S::Tangent {
                sink.reborrow().open(()).filter(|_| $in_place).unwrap_or(own)
            }

            #[inline(always)]
            fn deliver(own: S::Tangent, sink: Sink<S::Tangent>) {
                carry(sink.open(()).filter(|_| !$in_place), own);
            }
        }
    )*};
}

sources! {
    [const FRESH: bool,] Passed<S, FRESH> => S, in place: FRESH, |passed| passed.0;
    [] Box<Passed<S>> => S, in place: false, |passed| passed.0;
    ['a,] &'a mut Passed<S> => Borrowed<'a, S>, in place: true, |passed| Borrowed(&mut passed.0);
}

/// A `&mut` cannot be `Differentiable`.
pub struct Borrowed<'a, S>(&'a mut S);

has_tangent!([S: Steps] Borrowed<'_, S> => S::Tangent);

impl<S: Iterator> Iterator for Borrowed<'_, S> {
    type Item = S::Item;

    fn next(&mut self) -> Option<S::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<S: Steps> Steps for Borrowed<'_, S> {
    type Seed = S::Seed;
    type Back<'t> = S::Back<'t>;
    const IS_LENT: bool = true;

    #[inline(always)]
    fn recorded_next<'t>(&mut self, tape: &'t Tape) -> (Option<S::Item>, S::Back<'t>) {
        self.0.recorded_next(tape)
    }
}

//! An ordinary iterator, whose adjoint is that of a list of its items.

use super::sources::Passed;
use super::{BackSteps, Steps};
use crate::data::part::Part;
use crate::data::slot::{Opaque, Slot};
use crate::data::{Captures, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;
use core::marker::PhantomData;

/// `List` is that adjoint, and `Seed` the adjoint of an item in its `Option`.
pub struct Numbered<I, List, Seed> {
    items: I,
    /// The number of the next item from the front.
    front: usize,
    adjoints: PhantomData<fn() -> (List, Seed)>,
}

impl<I: Iterator, List, Seed> Numbered<I, List, Seed> {
    #[inline(always)]
    pub(super) fn new(items: impl IntoIterator<IntoIter = I>) -> Self {
        Numbered { items: items.into_iter(), front: 0, adjoints: PhantomData }
    }

    /// The number of the last item. Only a constant can be of unknown length.
    #[inline]
    fn last_number(&self) -> Option<usize> {
        let (least, most) = self.items.size_hint();
        self.front.checked_add(least.checked_sub(1).filter(|_| most == Some(least))?)
    }
}

impl<I: Clone, List, Seed> Clone for Numbered<I, List, Seed> {
    fn clone(&self) -> Self {
        Numbered { items: self.items.clone(), front: self.front, adjoints: PhantomData }
    }
}

impl<I: Iterator, List, Seed> Iterator for Numbered<I, List, Seed> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        let item = self.items.next()?;
        self.front = self.front.wrapping_add(1);
        Some(item)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator, List, Seed> DoubleEndedIterator for Numbered<I, List, Seed> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<I::Item> {
        self.items.next_back()
    }
}

impl<I: ExactSizeIterator, List, Seed> ExactSizeIterator for Numbered<I, List, Seed> {}

has_tangent!([I, List: Tangent, Seed] Numbered<I, List, Seed> => List);

impl<I: Iterator, List: Tangent, Seed: ItemOf<List>> Steps for Numbered<I, List, Seed> {
    type Seed = Seed;
    type Back<'t> = Taken<List, Seed>;
    const IS_LISTED: bool = true;

    #[inline]
    fn indexed_length(&self, _folds: bool) -> Option<usize> {
        let (least, most) = self.items.size_hint();
        most.filter(|&most| most == least)
    }

    #[inline(always)]
    fn recorded_next(&mut self, _: &Tape) -> (Option<I::Item>, Self::Back<'static>) {
        let (at, item) = (self.front, self.next());
        let at = if item.is_some() { at } else { NO_ITEM };
        (item, Taken::new(at))
    }
}

impl<I: DoubleEndedIterator, List: Tangent, Seed: ItemOf<List>> BackSteps
    for Numbered<I, List, Seed>
{
    #[inline]
    fn recorded_next_back(&mut self, _: &Tape) -> (Option<I::Item>, Self::Back<'static>) {
        let at = self.last_number().unwrap_or(NO_ITEM);
        (self.next_back(), Taken::new(at))
    }
}

const NO_ITEM: usize = usize::MAX;

/// The adjoint of an `Option` of an item, where `List` is that of them all.
pub trait ItemOf<List>: Slot<Owned = Self> + Sized {
    fn add_to(self, list: &mut List, at: usize);
    fn tangent_in(list: &mut List, at: usize) -> Self;
}

impl<A: Tangent, List: Part<usize, Part = A>> ItemOf<List> for Option<A> {
    #[inline(always)]
    fn add_to(self, list: &mut List, at: usize) {
        if let Some(adjoint) = self {
            list.part(at).add_adjoint(adjoint);
        }
    }

    #[inline(always)]
    fn tangent_in(list: &mut List, at: usize) -> Self {
        Some(list.part(at).clone())
    }
}

impl<List> ItemOf<List> for Opaque {
    #[inline(always)]
    fn add_to(self, _: &mut List, _: usize) {}

    #[inline(always)]
    fn tangent_in(_: &mut List, _: usize) -> Self {
        Opaque
    }
}

impl<A: Tangent> ItemOf<Captures> for Option<A> {
    #[inline(always)]
    fn add_to(self, _: &mut Captures, _: usize) {}

    #[inline(always)]
    fn tangent_in(_: &mut Captures, _: usize) -> Self {
        None
    }
}

/// A result that has no derivative, with the type of adjoint that any other has.
#[inline(always)]
pub fn constant_steps<I: IntoIterator, Seed>(
    items: I,
) -> Passed<Numbered<I::IntoIter, Captures, Seed>> {
    Passed(Numbered::new(items))
}

pullback! {
    Taken<List, Seed>(at: usize) where [List: Tangent, Seed: ItemOf<List>] |seed: Seed, list: List| {
        if let Some(list) = list.open(()).filter(|_| at != NO_ITEM) {
            seed.add_to(list, at);
        }
    } forwards {
        list.open(()).filter(|_| at != NO_ITEM).map_or(seed, |list| Seed::tangent_in(list, at))
    }
}

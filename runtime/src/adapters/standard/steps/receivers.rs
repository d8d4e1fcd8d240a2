//! How a value of unknown type is stepped, or listed for a library's function.
//!
//! Lookup tries the methods that take the [`Receiver`] itself, and then those that borrow it.

use super::Steps;
use super::numbered::Numbered;
use super::sources::Passed;
use crate::adapters::standard::conversions::CopyOf;
use crate::data::derived::CheckedFields;
use crate::data::part::Part;
use crate::data::{Differentiable, TangentOf};
use crate::linear::sweep::Back1;
use crate::linear::twins::call::Call;
use crate::linear::twins::functions::{Identity, Plain};
use alloc::vec::{IntoIter, Vec};

pub struct Receiver<C>(Option<C>);

#[inline(always)]
pub fn receiver<C>(value: C) -> Receiver<C> {
    Receiver(Some(value))
}

impl<C> Receiver<C> {
    #[inline(always)]
    fn take(&mut self) -> C {
        self.0.take().expect("a receiver serves one call")
    }
}

/// Prepares a constant to be asked for one item at a time.
pub trait Step: IntoIterator + Sized {
    #[inline(always)]
    fn into_stepper(self) -> Self::IntoIter {
        self.into_iter()
    }
}

impl<I: IntoIterator> Step for I {}

/// For a copy that no derivative depends on, and whose methods are to be the written ones.
pub trait Unpassed: Sized {
    #[inline(always)]
    fn into_plain(self) -> Self {
        self
    }
}

impl<T> Unpassed for T {}

impl<S: Steps, const FRESH: bool> Receiver<Passed<S, FRESH>> {
    #[inline(always)]
    pub fn differentiable_into_stepper(mut self, _: Call) -> (S, Identity<S::Tangent>) {
        (self.take().0, Identity::new())
    }

    #[inline]
    pub fn differentiable_into_materialised<'t, T: Differentiable>(
        mut self,
        call: Call<'t>,
    ) -> (IntoIter<T>, Back1<'t, Vec<T::Tangent>, S::Tangent>)
    where
        S: Steps<Item = T, Seed = Option<T::Tangent>>,
    {
        super::consumers::drained(self.take().0, call.tape)
    }
}

type Listing<C> = Numbered<
    <C as IntoIterator>::IntoIter,
    TangentOf<C>,
    Option<TangentOf<<C as IntoIterator>::Item>>,
>;

/// A collection, whose items a loop finds in its adjoint by their numbers.
pub trait ListStepRule<C: IntoIterator<Item: Differentiable> + Differentiable> {
    fn differentiable_into_stepper(self, _: Call) -> (Listing<C>, CopyOf<C>);
}

impl<C> ListStepRule<C> for Receiver<C>
where
    C: IntoIterator<Item: Differentiable> + Differentiable<Tangent: Part<usize>>,
{
    #[inline(always)]
    fn differentiable_into_stepper(mut self, _: Call) -> (Listing<C>, CopyOf<C>) {
        let list = self.take();
        let back = CopyOf::<C>::new(list.slot_extent());
        (Numbered::new(list), back)
    }
}

/// A derived type has twins of `next` and `next_back` from its annotated `impl`s.
pub trait DerivedStepRule<C: Differentiable> {
    fn differentiable_into_stepper(self, _: Call) -> (C, Identity<C::Tangent>);
}

impl<C: Iterator + Differentiable + CheckedFields> DerivedStepRule<C> for Receiver<C> {
    #[inline(always)]
    fn differentiable_into_stepper(mut self, _: Call) -> (C, Identity<C::Tangent>) {
        (self.take(), Identity::new())
    }
}

/// A parameter, or a copy of one.
pub trait OwnStepRules<S: Steps> {
    fn differentiable_into_stepper(self, _: Call) -> (S, Identity<S::Tangent>);
    fn differentiable_into_passed(self, _: Call) -> (Passed<S>, Identity<S::Tangent>);
}

impl<S: Steps> OwnStepRules<S> for Receiver<S> {
    #[inline(always)]
    fn differentiable_into_stepper(mut self, _: Call) -> (S, Identity<S::Tangent>) {
        (self.take(), Identity::new())
    }

    #[inline(always)]
    fn differentiable_into_passed(mut self, _: Call) -> (Passed<S>, Identity<S::Tangent>) {
        (Passed(self.take()), Identity::new())
    }
}

/// A collection stays as it is.
pub trait MaterialiseRule<C: Differentiable> {
    fn differentiable_into_materialised(self, _: Call) -> (C, CopyOf<C>);
}

impl<C: Differentiable> MaterialiseRule<C> for Receiver<C> {
    #[inline(always)]
    fn differentiable_into_materialised(mut self, _: Call) -> (C, CopyOf<C>) {
        let list = self.take();
        let back = CopyOf::<C>::new(list.slot_extent());
        (list, back)
    }
}

/// These compile only if the value holds no derivative.
pub trait PlainStepRules<C: IntoIterator> {
    fn differentiable_into_stepper(&mut self, _: Call) -> (C::IntoIter, Plain);
    fn differentiable_into_materialised(&mut self, _: Call) -> (C, Plain);
}

impl<C: IntoIterator> PlainStepRules<C> for Receiver<C> {
    #[inline(always)]
    fn differentiable_into_stepper(&mut self, _: Call) -> (C::IntoIter, Plain) {
        (self.take().into_iter(), Plain)
    }

    #[inline(always)]
    fn differentiable_into_materialised(&mut self, _: Call) -> (C, Plain) {
        (self.take(), Plain)
    }
}

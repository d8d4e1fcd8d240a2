//! Copies and conversions, which pass the adjoint through unchanged but for its type.

use super::clones::Original;
use super::slices::SliceRules;
use crate::data::slot::{Extent, Slot};
use crate::data::{Data, Differentiable, ErrorTangent, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::{cast_forwards, fetch};
use crate::linear::adjoint::transfer::{Carry, Cast, carry, cast};
use crate::linear::adjoint::views::{CloneView, HasView};
use crate::linear::sweep::Pullback;
use crate::linear::twins::call::Call;
use crate::linear::twins::casts::Converted;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

pullback! {
    /// Passes a seed of type `G` to a source with the slot `A`.
    Copied<A: ?Sized, G, E>(extent: E) where [E: Extent, A: Slot + Carry<G>] |seed: G, source: A| {
        carry(source.open(extent), seed);
    } forwards {
        fetch(source.open(extent), seed)
    }
}

impl<A: Slot> HasView<0> for Copied<A, A, ()> {
    type Back = Self;
    type View = CloneView<A>;

    #[inline(always)]
    fn split_view(self) -> (Self, CloneView<A>) {
        (self, CloneView::NEW)
    }
}

pullback! {
    TryConverted<A: ?Sized, G, E>(extent: E, succeeded: bool) where [G: Tangent, E: Extent, A: Slot + Cast<G>]
    |seed: Result<G, ErrorTangent>, source: A| {
        if let Ok(seed) = seed {
            cast(source.open(extent), seed);
        }
    } forwards {
        if succeeded { Ok(cast_forwards(source.open(extent), G::lazy_zero())) } else { seed }
    }
}

/// Between slices, arrays and vectors, `From` keeps the elements and their order.
macro_rules! sequence_casts {
    ($([$($generics:tt)*] $seed:ty => $source:ty),*) => {$(
        impl<A: Tangent, $($generics)*> Cast<$seed> for $source {
            #[inline]
            fn cast(&mut self, adjoint: $seed) {
                self.carry(adjoint);
            }
            #[inline]
            fn cast_forwards(&mut self, blank: $seed) -> $seed {
                self.fetch(blank)
            }
        }
    )*};
}
sequence_casts!(
    [] Vec<A> => Vec<A>,
    [] Vec<A> => [A],
    [const N: usize] Vec<A> => [A; N],
    [const N: usize] [A; N] => Vec<A>,
    [const N: usize] [A; N] => [A],
    [const N: usize] [A; N] => [A; N]
);

type SlotOf<T> = <T as Differentiable>::Slot;
type TangentOf<T> = <T as Differentiable>::Tangent;
type ExtentOf<T> = <SlotOf<T> as Slot>::Extent;

pub type CopyOf<T> = Copied<SlotOf<T>, TangentOf<T>, ExtentOf<T>>;
pub type Conversion<From, To> = Converted<SlotOf<From>, TangentOf<To>, ExtentOf<From>>;
type Attempt<From, To> = TryConverted<SlotOf<From>, TangentOf<To>, ExtentOf<From>>;

pub trait CloneRule: Differentiable + Clone {
    #[inline]
    #[track_caller]
    fn differentiable_clone(&self, _: Call) -> (Self, CopyOf<Self>)
    where
        Self::Slot: Carry<Self::Tangent>,
    {
        let copy = self.clone();
        Original::of(self).expect(&copy);
        (copy, Copied::new(self.slot_extent()))
    }
}

impl<T: Differentiable + Clone> CloneRule for T {}

// A view has a `to_owned` of its own, and is not `Data`.
pub trait ToOwnedRule: Data + Clone {
    #[inline]
    #[track_caller]
    fn differentiable_to_owned(&self, call: Call) -> (Self, CopyOf<Self>) {
        let (copy, back) = CloneRule::differentiable_clone(self, call);
        (copy.compacted_clone(), back)
    }
}

impl<T: Data + Clone> ToOwnedRule for T {}

extension! {
    SliceToOwnedRule<T: Differentiable> for [T] {
        fn differentiable_to_owned(&self, call: Call) -> (Vec<T>, CopyOf<[T]>) where [T: Clone] {
            self.differentiable_to_vec(call)
        }
    }
}

/// What a chain is collected into, where the macro cannot tell.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate a `collect` into `{Self}`",
    label = "the type is not written here",
    note = "write it, as in `collect::<HashMap<_, _>>()`, or collect into a `Vec`"
)]
pub trait Collection<T> {
    fn from_items(items: Vec<T>) -> Self;
}

macro_rules! collections {
    ($($Collection:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Collection<T> for $Collection {
            #[inline(always)]
            fn from_items(items: Vec<T>) -> Self {
                items.into()
            }
        }
    )*};
}

collections!(Vec<T>, VecDeque<T>, Box<[T]>, alloc::rc::Rc<[T]>, alloc::sync::Arc<[T]>);

#[inline(always)]
pub fn collected<T, C: Collection<T>>(items: Vec<T>) -> C {
    C::from_items(items)
}

#[allow(non_camel_case_types)]
pub struct collected {}

impl collected {
    #[inline(always)]
    pub fn twin<T: Differentiable, C: Differentiable>(
        self,
        function: fn(Vec<T>) -> C,
        items: Vec<T>,
        _: Call,
    ) -> (C, Conversion<Vec<T>, C>) {
        (function(items), Converted::new(()))
    }
}

/// The twin of `From`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate the conversion of `{S}` to `{Self}`",
    label = "the derivative would be lost here",
    note = "if the `impl From` is yours, put `#[differentiable]` on it",
    note = "if the value is meant to be a constant from here on, use `stop_gradient`"
)]
pub trait Convert<S>: Sized {
    type Back<'t>;
    fn differentiable_convert<'t>(source: S, call: Call<'t>) -> (Self, Self::Back<'t>);
}

/// The tangents of the standard library's types. It keeps the built-in conversions from overlapping
/// with a user's generic ones.
pub trait Standard {}

impl Standard for () {}
impl<F: Real> Standard for F {}
impl<F> Standard for num_complex::Complex<F> {}
impl<A> Standard for Vec<A> {}
impl<A> Standard for VecDeque<A> {}
impl<A, const N: usize> Standard for [A; N] {}

#[diagnostic::do_not_recommend]
impl<S, U: Differentiable<Tangent: Standard>> Convert<S> for U
where
    S: Differentiable<Slot: Cast<U::Tangent>> + Into<U>,
{
    type Back<'t> = Conversion<S, U>;
    #[inline]
    fn differentiable_convert<'t>(source: S, _: Call<'t>) -> (U, Conversion<S, U>) {
        let pullback = Converted::new(source.slot_extent());
        (source.into(), pullback)
    }
}

/// The derive's twin of the standard library's `From<T> for T`.
#[inline(always)]
pub fn unconverted<T: Differentiable>(value: T) -> (T, CopyOf<T>) {
    let pullback = Copied::new(value.slot_extent());
    (value, pullback)
}

/// Goes with a bound `Into<U>` in generic code, and so is found before [`ConversionRules`].
pub trait IntoRule<U: Differentiable>: Differentiable + Sized {
    type Back<'t>: for<'a> Pullback<U::Tangent, (Sink<'a, Self::Slot>,)> + 't;
    fn differentiable_into<'t>(self, call: Call<'t>) -> (U, Self::Back<'t>);
}

impl<S: Differentiable, U: Differentiable + Convert<S>> IntoRule<U> for S
where
    for<'t, 'a> U::Back<'t>: Pullback<U::Tangent, (Sink<'a, S::Slot>,)> + 't,
{
    type Back<'t> = U::Back<'t>;
    #[inline(always)]
    fn differentiable_into<'t>(self, call: Call<'t>) -> (U, U::Back<'t>) {
        U::differentiable_convert(self, call)
    }
}

pub trait ConversionRules: Differentiable + Sized {
    #[inline]
    fn differentiable_into<U: Convert<Self>>(self, call: Call<'_>) -> (U, U::Back<'_>)
    where
        Self: Into<U>,
    {
        U::differentiable_convert(self, call)
    }

    #[inline]
    fn differentiable_from<S>(source: S, call: Call<'_>) -> (Self, Self::Back<'_>)
    where
        Self: Convert<S> + From<S>,
    {
        Self::differentiable_convert(source, call)
    }

    #[inline]
    fn differentiable_try_into<U: Differentiable>(
        self,
        _: Call,
    ) -> (Result<U, Self::Error>, Attempt<Self, U>)
    where
        Self: TryInto<U>,
        Self::Slot: Cast<U::Tangent>,
    {
        let (extent, value) = (self.slot_extent(), self.try_into());
        let pullback = TryConverted::new(extent, value.is_ok());
        (value, pullback)
    }

    #[inline]
    fn differentiable_try_from<S>(
        source: S,
        call: Call,
    ) -> (Result<Self, S::Error>, Attempt<S, Self>)
    where
        S: Differentiable<Slot: Cast<Self::Tangent>> + TryInto<Self>,
    {
        source.differentiable_try_into(call)
    }
}

impl<T: Differentiable> ConversionRules for T {}

extension! {
    CopyRules<T: Differentiable> for Option<&T> {
        fn differentiable_copied(self, _: Call) -> (Option<T>, CopyOf<Option<T>>) where [T: Copy] {
            (self.copied(), Copied::new(()))
        }

        fn differentiable_cloned(self, _: Call) -> (Option<T>, CopyOf<Option<T>>) where [T: Clone] {
            let copy = self.cloned();
            self.iter().zip(&copy).for_each(|(&original, copy)| Original::of(original).expect(copy));
            (copy, Copied::new(()))
        }
    }
}

extension! {
    BoxRules<T: Differentiable> for Box<T> {
        fn differentiable_new(value: T, _: Call) -> (Box<T>, CopyOf<T>)
        where [T::Slot: Carry<T::Tangent>] {
            let pullback = Copied::new(value.slot_extent());
            (Box::new(value), pullback)
        }
    }
}

extension! {
    IntoBoxRule<T: Differentiable> for Vec<T> {
        fn differentiable_into_boxed_slice(self, _: Call) -> (Box<[T]>, CopyOf<Vec<T>>) {
            (self.into_boxed_slice(), Copied::new(()))
        }
    }
}

extension! {
    IntoVecRule<T: Differentiable> for Box<[T]> {
        fn differentiable_into_vec(self, _: Call) -> (Vec<T>, CopyOf<Vec<T>>) {
            (self.into_vec(), Copied::new(()))
        }
    }
}

//! The parameters of a function, as types.

use super::listing::Listing;
use super::{Names, Primal};
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, carry};
use crate::linear::sweep::Floats;
use crate::linear::twins::call::{Reads, Writes};
use core::borrow::Borrow;
use core::fmt;
use core::marker::PhantomData;

/// A [`Parameter`], an [`Undifferentiated`] one, or a tuple of these. Each associated type has the
/// same form.
pub trait Layout: 'static {
    type Gradient: Floats;
    /// For each parameter, an `Option<&mut _>` in the shape of its argument.
    type Buffers<'a>;
}

/// What drivers do with a [`Layout`]. Entry points ask only for that: the bounds of `check` keep
/// rustc from normalising a generic slot, and so from proving this.
pub trait Parameters: Layout {
    const COUNT: usize;
    /// How many of them have a part in the gradient.
    const DIFFERENTIABLE: usize;
    type Scratch;
    type Sinks<'a>;

    /// `gradient` must have the shapes of the arguments.
    fn buffers(gradient: &mut Self::Gradient) -> Self::Buffers<'_>;

    /// Sets the bit of each parameter that has no buffer. The first one is at `position`.
    fn unwanted(buffers: &Self::Buffers<'_>, position: usize) -> u64;

    fn scratch() -> Self::Scratch;

    /// A sweep into these, and then [`Self::flush`], adds its gradient to the buffers.
    fn sinks<'a>(
        buffers: &'a mut Self::Buffers<'_>,
        scratch: &'a mut Self::Scratch,
    ) -> Self::Sinks<'a>;

    fn flush(buffers: Self::Buffers<'_>, scratch: Self::Scratch);

    fn lazy_sinks(gradient: &mut Self::Gradient) -> Self::Sinks<'_>;

    /// Notes how many floats each differentiable part has.
    fn count_floats(gradient: &Self::Gradient, note: &mut impl FnMut(usize));

    fn list_parts(gradient: &Self::Gradient, listing: &mut Listing);
}

/// The arguments for `P`, as borrows of those that are differentiable.
pub trait Arguments<P: Parameters>: Copy {
    fn zeros(self) -> P::Gradient;

    /// Their names start at number `first`.
    #[track_caller]
    fn expect_shapes(self, buffers: &P::Buffers<'_>, names: Names, first: usize);

    fn list_parts(self, listing: &mut Listing);
}

/// One whose adjoint has the slot `S`. `M` is [`Writes`] for a `&mut`.
pub struct Parameter<S: ?Sized, M = Reads>(PhantomData<(M, S)>);

/// How a pullback's result gets to a buffer.
pub trait Passing<S: Slot + ?Sized>: 'static {
    type Scratch;
    fn scratch() -> Self::Scratch;
    fn sink<'a>(buffer: Option<&'a mut S>, scratch: &'a mut Self::Scratch) -> Sink<'a, S>;
    fn flush(buffer: Option<&mut S>, scratch: Self::Scratch);
}

impl<S: Slot + ?Sized> Passing<S> for Reads {
    type Scratch = ();
    #[inline(always)]
    fn scratch() {}
    #[inline(always)]
    fn sink<'a>(buffer: Option<&'a mut S>, (): &'a mut ()) -> Sink<'a, S> {
        match buffer {
            Some(buffer) => Sink::Exact(buffer),
            None => Sink::None,
        }
    }
    #[inline(always)]
    fn flush(_: Option<&mut S>, (): ()) {}
}

/// A pullback rewrites this sink, which therefore has to start at zero.
impl<S: Slot + Carry<S::Owned> + ?Sized> Passing<S> for Writes {
    type Scratch = S::Owned;
    #[inline(always)]
    fn scratch() -> S::Owned {
        S::zero()
    }
    #[inline(always)]
    fn sink<'a>(_: Option<&'a mut S>, scratch: &'a mut S::Owned) -> Sink<'a, S> {
        Sink::Lazy(scratch)
    }
    #[inline(always)]
    fn flush(buffer: Option<&mut S>, scratch: S::Owned) {
        carry(buffer, scratch);
    }
}

impl<S: Slot<Owned: Floats> + ?Sized, M: 'static> Layout for Parameter<S, M> {
    type Gradient = S::Owned;
    type Buffers<'a> = Option<&'a mut S>;
}

impl<S: Slot<Owned: Floats + Primal> + ?Sized, M: Passing<S>> Parameters for Parameter<S, M> {
    const COUNT: usize = 1;
    const DIFFERENTIABLE: usize = 1;
    type Scratch = M::Scratch;
    type Sinks<'a> = Sink<'a, S>;

    #[inline(always)]
    fn buffers(gradient: &mut S::Owned) -> Option<&mut S> {
        Some(S::view_mut(gradient))
    }
    #[inline(always)]
    fn unwanted(buffer: &Option<&mut S>, position: usize) -> u64 {
        if buffer.is_none() && position < u64::BITS as usize { 1 << position } else { 0 }
    }
    #[inline(always)]
    fn scratch() -> M::Scratch {
        M::scratch()
    }
    #[inline(always)]
    fn sinks<'a>(buffer: &'a mut Option<&mut S>, scratch: &'a mut M::Scratch) -> Sink<'a, S> {
        M::sink(buffer.as_deref_mut(), scratch)
    }
    #[inline(always)]
    fn flush(buffer: Option<&mut S>, scratch: M::Scratch) {
        M::flush(buffer, scratch);
    }
    #[inline(always)]
    fn lazy_sinks(gradient: &mut S::Owned) -> Sink<'_, S> {
        Sink::Lazy(gradient)
    }
    fn count_floats(gradient: &S::Owned, note: &mut impl FnMut(usize)) {
        note(gradient.count());
    }
    fn list_parts(gradient: &S::Owned, listing: &mut Listing) {
        gradient.list_floats(listing);
    }
}

impl<T, S, M> Arguments<Parameter<S, M>> for &T
where
    T: Primal + ?Sized,
    S: Slot<Owned = T::Tangent> + Borrow<T::Slot> + ?Sized,
    M: Passing<S>,
{
    #[inline(always)]
    fn zeros(self) -> S::Owned {
        T::tangent_of(self, 0.0)
    }
    #[inline(always)]
    fn expect_shapes(self, buffer: &Option<&mut S>, names: Names, first: usize) {
        if let Some(buffer) = buffer {
            let role = fmt::from_fn(move |f| {
                let name = names.parameters().nth(first).unwrap_or_default();
                write!(f, "the sink for `{name}` of `{}`", names.function())
            });
            T::expect_shape(self, S::borrow(buffer), role);
        }
    }
    fn list_parts(self, listing: &mut Listing) {
        T::list_floats(self, listing);
    }
}

/// One that has no part in the gradient. The twin still takes a sink for it, with the slot `S`.
pub struct Undifferentiated<S: ?Sized>(PhantomData<S>);

impl<S: ?Sized + 'static> Layout for Undifferentiated<S> {
    type Gradient = ();
    type Buffers<'a> = ();
}

impl<S: Slot + ?Sized> Parameters for Undifferentiated<S> {
    const COUNT: usize = 1;
    const DIFFERENTIABLE: usize = 0;
    type Scratch = ();
    type Sinks<'a> = Sink<'a, S>;

    #[inline(always)]
    fn buffers((): &mut ()) {}
    #[inline(always)]
    fn unwanted((): &(), _: usize) -> u64 {
        0
    }
    #[inline(always)]
    fn scratch() {}
    #[inline(always)]
    fn sinks<'a>((): &'a mut (), (): &'a mut ()) -> Sink<'a, S> {
        Sink::None
    }
    #[inline(always)]
    fn flush((): (), (): ()) {}
    #[inline(always)]
    fn lazy_sinks((): &mut ()) -> Sink<'_, S> {
        Sink::None
    }
    fn count_floats((): &(), _: &mut impl FnMut(usize)) {}
    fn list_parts((): &(), _: &mut Listing) {}
}

impl<S: Slot + ?Sized> Arguments<Undifferentiated<S>> for () {
    #[inline(always)]
    fn zeros(self) {}
    #[inline(always)]
    fn expect_shapes(self, (): &(), _: Names, _: usize) {}
    fn list_parts(self, _: &mut Listing) {}
}

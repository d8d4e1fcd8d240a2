//! Arrays as differentiable data, and their adjoints as places.

use super::adjoint::{add, from_list, into_list};
use super::sides::SideSlot;
use super::views::axes_of;
use super::{Rank, pool};
use crate::data::cascade::{DEPTH, have_at_most};
use crate::data::part::{Part, Span};
use crate::data::slot::{ConstantParameter, NoDerivative, Opaque, Slot};
use crate::data::{Differentiable, Inert, Perturb, Shape, Tangent, TangentOf, clones, fits};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, Pass, Receive};
use crate::linear::guards::ForNoDerivative;
use crate::linear::twins::call::{Reads, ReceiveAs, Takes, Writes};
use crate::linear::twins::gate::AnyFloat;
use crate::tape::Scoped;
use core::mem;
use ndarray::{
    Array, ArrayBase, ArrayRef, CowRepr, Data, Dimension, OwnedArcRepr, OwnedRepr, ShapeBuilder,
    ViewRepr, Zip,
};

/// Who owns an array's elements. Code that is generic over that gets this bound.
pub trait Storage: Data<Elem: Differentiable> {
    /// A view's adjoint is a part of some other, as a slice's is.
    type Slot<D: Rank>: ArraySlot<TangentOf<Self::Elem>, D> + ?Sized;
    const OWNS: bool = false;
    const LENDS: bool = false;

    #[doc(hidden)]
    fn compacted_array<D: Rank>(array: ArrayBase<Self, D>) -> ArrayBase<Self, D> {
        array
    }
}

macro_rules! storages {
    ($($S:ty => $Slot:ident $(, $flag:ident $(, $compact:ident)?)?;)*) => {$(
        impl<A: Differentiable> Storage for $S {
            type Slot<D: Rank> = $Slot<A::Tangent, D>;
            $(
                const $flag: bool = true;
                $(fn compacted_array<D: Rank>(array: Array<A, D>) -> Array<A, D> {
                    $compact(array)
                })?
            )?
        }
    )*};
}

storages! {
    OwnedRepr<A> => Array, OWNS, compacted;
    OwnedArcRepr<A> => ArrayRef;
    CowRepr<'_, A> => ArrayRef;
    ViewRepr<&A> => ArrayRef;
    ViewRepr<&mut A> => ArrayRef, LENDS;
}

/// With the layout that `to_owned` gives, and without the elements that were sliced away.
fn compacted<A, D: Rank>(array: Array<A, D>) -> Array<A, D> {
    let (shape, length) = (array.raw_dim(), array.len());
    if length == 0 || array.as_slice_memory_order().is_none() {
        return pool::shaped(shape, array.into_iter().collect());
    }
    let strides = axes_of(&shape, |axis| array.strides()[axis].cast_unsigned());
    let reversed = array.axes().filter(|axis| axis.stride < 0);
    let below: usize = reversed.map(|axis| (axis.len - 1) * axis.stride.unsigned_abs()).sum();
    let (mut elements, first) = array.into_raw_vec_and_offset();
    elements.drain(..first.map_or(0, |first| first - below));
    elements.truncate(length);
    Array::from_shape_vec(ShapeBuilder::strides(shape, strides), elements)
        .expect("the array had that layout")
}

/// `Array` or `ArrayRef`, with all that generated code does to either.
pub trait ArraySlot<G: Tangent, D: Rank>:
    Slot<Owned = Array<G, D>, Policy = ()>
    + Differentiable
    + SideSlot<G, Dim = D>
    + ToOwned<Owned = Array<G, D>>
    + Carry<Array<G, D>>
    + Part<usize, Part = G>
    + Part<Span, Part = [G]>
    + Pass<Self>
    + Pass<ArrayRef<G, D>>
    + Receive<Self>
    + Receive<ArrayRef<G, D>>
    + ReceiveAs<Reads, ArrayRef<G, D>>
    + ReceiveAs<Takes, ArrayRef<G, D>>
    + ReceiveAs<Writes, ArrayRef<G, D>>
{
    fn extent(length: usize) -> Self::Extent;
    fn elements(&self) -> &ArrayRef<G, D>;
}

impl<G: Tangent, D: Rank> ArraySlot<G, D> for Array<G, D> {
    #[inline]
    fn extent(_: usize) {}

    #[inline]
    fn elements(&self) -> &ArrayRef<G, D> {
        self
    }
}

impl<G: Tangent, D: Rank> ArraySlot<G, D> for ArrayRef<G, D> {
    #[inline]
    fn extent(length: usize) -> usize {
        length
    }

    #[inline]
    fn elements(&self) -> &Self {
        self
    }
}

macro_rules! by_elements {
    ($A:ty) => {
        type Tangent = Array<TangentOf<$A>, D>;
        type Saved = ();
        const HAS_STANDARD_CLONE: bool = <$A>::HAS_STANDARD_CLONE;
        clones!($A);

        #[inline]
        fn saved_operand(&self) {}

        #[inline]
        fn slot_extent(&self) -> <Self::Slot as Slot>::Extent {
            Self::Slot::extent(self.len())
        }

        fn filled_tangent(&self, entry: f64) -> Self::Tangent {
            let mut list = pool::with_capacity(self.len());
            let filled = |element: &$A| element.filled_tangent(entry);
            match self.as_slice() {
                Some(elements) => list.extend(elements.iter().map(filled)),
                None => list.extend(self.iter().map(filled)),
            }
            pool::shaped(self.raw_dim(), list)
        }

        fn fits_tangent(&self, tangent: &Self::Slot) -> bool {
            let tangent = tangent.elements();
            self.shape() == tangent.shape()
                && (<$A>::HAS_FIXED_SHAPE || self.iter().zip(tangent).all(|(it, d)| fits(it, d)))
        }

        fn shape_of_floats(&self) -> Shape {
            let elements = self.iter().take(if <$A>::HAS_FIXED_SHAPE { 1 } else { usize::MAX });
            Shape::Array(self.shape().to_vec(), elements.map(<$A>::shape_of_floats).collect())
        }

        fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
            self.iter().for_each(|element| element.visit_floats(visitor));
        }

        fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
            <$A>::freeze_numbers(self.as_slice_memory_order().unwrap_or_default(), tape);
        }
    };
}

impl<A: Differentiable, D: Rank> Differentiable for ArrayRef<A, D> {
    type Slot = ArrayRef<A::Tangent, D>;
    by_elements!(A);
}

impl<S: Storage, D: Rank> Differentiable for ArrayBase<S, D> {
    type Slot = S::Slot<D>;
    const IS_MUTABLE_VIEW: bool = S::LENDS;
    by_elements!(S::Elem);

    fn compacted_clone(self) -> Self {
        S::compacted_array(self)
    }
}

macro_rules! perturb {
    ($([$($bound:tt)*] $array:ty),*) => {$(
        impl<A: Perturb $($bound)*, D: Rank> Perturb for $array {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                self.iter_mut().for_each(|element| element.perturb_floats(change));
            }

            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                Zip::from(self).and(along.elements()).for_each(|element, along| {
                    element.step_floats(scale, A::Slot::view(along));
                });
            }
        }
    )*};
}

perturb!([] Array<A, D>, [] ArrayRef<A, D>, [+ Clone] ndarray::ArcArray<A, D>);

impl<G: Tangent, D: Rank> Tangent for Array<G, D> {
    #[inline]
    fn lazy_zero() -> Self {
        from_list(Vec::new())
    }

    #[inline]
    fn add_adjoint(&mut self, mut term: Self) {
        if self.len() < term.len() {
            mem::swap(self, &mut term);
        }
        if !term.is_empty() {
            add(self, term);
        }
    }

    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        G::coarsest_epsilon(depth)
    }

    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        have_at_most(self.iter(), floats)
    }

    fn discard_adjoint(self) {
        pool::recycle(self);
    }
}

impl<G: Tangent, D: Rank> Slot for ArrayRef<G, D> {
    type Owned = Array<G, D>;
    type Extent = usize;
    type Policy = ();

    #[inline]
    fn zero() -> Array<G, D> {
        Array::lazy_zero()
    }

    #[inline]
    fn epsilon() -> f64 {
        G::coarsest_epsilon(DEPTH)
    }

    #[inline]
    fn is_within(&self, floats: usize) -> bool {
        have_at_most(self.iter(), floats)
    }

    #[inline]
    fn length(&self) -> usize {
        self.len()
    }

    #[inline]
    fn is_longer_than(&self, floats: usize) -> bool {
        !self.is_within(floats)
    }

    #[inline]
    fn absorb(&mut self, term: Self::Owned) {
        add(self, term);
    }

    fn take(&mut self) -> Array<G, D> {
        let taken = pool::copy(self);
        self.fill(G::lazy_zero());
        taken
    }

    fn copy(&self) -> Array<G, D> {
        pool::copy(self)
    }

    fn put(&mut self, tangent: Array<G, D>) {
        self.fill(G::lazy_zero());
        add(self, tangent);
    }

    #[inline]
    fn fit(owned: &mut Array<G, D>, length: usize) -> &mut Self {
        if owned.len() < length {
            grow(owned, length);
        }
        owned
    }

    #[inline]
    fn view(owned: &Array<G, D>) -> &Self {
        owned
    }

    #[inline]
    fn view_mut(owned: &mut Array<G, D>) -> &mut Self {
        owned
    }
}

#[inline(never)]
fn grow<G: Tangent, D: Rank>(adjoint: &mut Array<G, D>, length: usize) {
    let mut list = match adjoint.is_empty() {
        true => pool::with_capacity(length),
        false => into_list(Slot::take(adjoint)),
    };
    list.resize_with(length, G::lazy_zero);
    *adjoint = from_list(list);
}

/// The index of the element that has `position` others before it.
#[inline(always)]
pub(super) fn unravel<D: Dimension>(mut position: usize, mut shape: D) -> D {
    for axis in (1..shape.ndim()).rev() {
        (position, shape[axis]) = divided(position, shape[axis]);
    }
    (0..shape.ndim().min(1)).for_each(|first| shape[first] = position);
    shape
}

/// A stencil reads the same few rows of each window. Branches on those are predicted, where a
/// store would have to wait for a division.
#[inline(always)]
fn divided(position: usize, length: usize) -> (usize, usize) {
    const FEW: usize = 5;
    if length == 1 {
        return (position, 0);
    }
    let mut rest = position;
    for quotient in 0..FEW {
        if rest < length {
            return (quotient, rest);
        }
        rest -= length;
    }
    (position / length, position % length)
}

macro_rules! places {
    ($($Adjoint:ident: |$this:ident, $length:pat_param| $fitted:expr;)*) => {$(
        impl<G: Tangent, D: Rank> Part<usize> for $Adjoint<G, D> {
            type Part = G;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn part(&mut self, at: usize) -> &mut G {
                let ($this, $length) = (self, at + 1);
                let all: &mut ArrayRef<G, D> = $fitted;
                if D::NDIM != Some(1) && all.is_standard_layout() {
                    return &mut all.as_slice_mut().expect("its layout is standard")[at];
                }
                let index = unravel(at, all.raw_dim());
                &mut all[index]
            }
        }

        impl<G: Tangent, D: Rank> Part<Span> for $Adjoint<G, D> {
            type Part = [G];

            #[inline]
            fn part(&mut self, Span(start, end): Span) -> &mut [G] {
                let ($this, $length) = (self, end);
                let all: &mut ArrayRef<G, D> = $fitted;
                let all = all.as_slice_mut().expect(
                    "cannot differentiate the windows of an array that the macro took for a \
                     slice; bind it with a `let` that names its type",
                );
                &mut all[start..end]
            }

            #[inline]
            fn has_parts(&self) -> bool {
                self.is_standard_layout()
            }
        }

        /// The step into a view of an array that turned out to hold no floats.
        impl<G: Tangent + ForNoDerivative, D: Rank> Part<Opaque> for $Adjoint<G, D> {
            type Part = Opaque;

            fn part(&mut self, _: Opaque) -> &mut Opaque {
                // A value of no size is never allocated.
                Box::leak(Box::new(Opaque))
            }
        }

        impl<G: Inert, D> Inert for $Adjoint<G, D> {}
    )*};
}

places! {
    Array: |all, length| ArrayRef::fit(all, length);
    ArrayRef: |all, _| all;
}

impl<G: Tangent, D: Rank> Carry<Array<G, D>> for ArrayRef<G, D> {
    #[inline]
    fn carry(&mut self, adjoint: Array<G, D>) {
        add(self, adjoint);
    }

    fn fetch(&mut self, _: Array<G, D>) -> Array<G, D> {
        pool::copy(self)
    }
}

impl<G: Tangent, D: Rank> Carry<Opaque> for ArrayRef<G, D> {
    #[inline]
    fn carry(&mut self, _: Opaque) {}

    #[inline]
    fn fetch(&mut self, blank: Opaque) -> Opaque {
        blank
    }
}

macro_rules! passes {
    ($($To:ty, |$this:pat_param| $sink:expr;)*) => {$(
        impl<G: Tangent, D: Rank> Pass<$To> for ArrayRef<G, D> {
            #[inline]
            fn pass(&mut self) -> Sink<'_, $To> {
                let $this = self;
                $sink
            }
        }
    )*};
}

passes! {
    ArrayRef<G, D>, |adjoint| Sink::Exact(adjoint);
    Opaque, |_| Sink::None;
    ConstantParameter, |_| Sink::None;
    NoDerivative, |_| Sink::None;
}

impl<G: Tangent, D: Rank, To: ?Sized> Receive<To> for ArrayRef<G, D> {}
impl<G: Tangent, D: Rank, M, To: ?Sized> ReceiveAs<M, To> for ArrayRef<G, D> {}
impl<S: Data<Elem: AnyFloat>, D> AnyFloat for ArrayBase<S, D> {}
impl<A: AnyFloat, D> AnyFloat for ArrayRef<A, D> {}

//! Views. Each rule selects from the adjoint as its method selects from the array.

use super::adjoint::{give, give_summed, shaped};
use super::backs::{First, Leading, Of, Seed, Sweep, linear};
use super::headers::{Erased, Select, Selection, lens};
use super::reshapes::{copied, in_any_rank};
use super::selections::*;
use super::tangents::repeated;
use super::walk::Walk;
use super::{Rank, Storage};
use crate::data::slot::Slot;
use crate::data::{Differentiable, Tangent, TangentOf};
use crate::linear::adjoint::lens::{Finds, Lends, Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, carry};
use crate::linear::sweep::{Way, delegate, supports};
use crate::linear::twins::call::{Call, Takes, Writes};
use crate::tape::Tape;
use core::ops::{Deref, DerefMut};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, ArrayViewMut1, Axis,
    Dimension, IntoDimension, Ix1, Ix2, IxDyn, MultiSliceArg, RemoveAxis, Slice, SliceArg,
};

/// Serves a view either way: as a place in its array's adjoint, if the macro knows it for a view,
/// and else as a value with an adjoint of its own, which the lens carries there.
pub type Selected<'t, Seed, G, D, T, S> = Leading<Seed, ArrayRef<G, D>, Selector<'t, G, D, T, S>>;

type Selector<'t, G, D, T, S> =
    Lens<'t, ArrayRef<G, D>, <T as Deref>::Target, false, Selection<'t, G, D, T, S>>;

impl<G: Tangent, Root: Slot + ?Sized, P: Carry<G> + ?Sized, F: Finds<Root, P>> Sweep<G, Root>
    for Lens<'_, Root, P, false, F>
{
    #[inline]
    fn sweep(self, way: Way<G>, sink: Sink<'_, Root>) -> Option<G> {
        match way {
            Way::Pull(seed, _) => carry(self.find(sink), seed),
            Way::Push(_) => return Some(self.find(sink)?.fetch(G::lazy_zero())),
        }
        None
    }
}

#[diagnostic::do_not_recommend]
impl<'t, G, Root: Slot + ?Sized, P: ?Sized, F> Lends
    for Leading<G, Root, Lens<'t, Root, P, false, F>>
{
    type Back = Still<Root>;
    type Lens = Lens<'t, Root, P, false, F>;

    #[inline(always)]
    fn split(self) -> (Self::Back, Self::Lens) {
        (Still::of(()), self.0)
    }
}

/// As [`Selected`], with a quicker way for a seed.
pub struct Viewed<'t, G, Root: Slot + ?Sized, L> {
    pub(super) back: First<'t, G, Root>,
    pub(super) lens: L,
}

impl<G, Root: Slot + ?Sized, L: Copy> Clone for Viewed<'_, G, Root, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, Root: Slot + ?Sized, L: Copy> Copy for Viewed<'_, G, Root, L> {}

supports!(['t, G, Root: Slot + ?Sized, L] Viewed<'t, G, Root, L>);
delegate!(['t, G, Root: Slot + ?Sized, L: Copy, Sinks] Viewed<'t, G, Root, L>: G, Sinks => First<'t, G, Root>: G, Sinks;
    |this, seed, sinks| this.back, seed, sinks; |tangent| tangent);

#[diagnostic::do_not_recommend]
impl<G, Root: Slot + ?Sized, L> Lends for Viewed<'_, G, Root, L> {
    type Back = Still<Root>;
    type Lens = L;

    #[inline(always)]
    fn split(self) -> (Self::Back, L) {
        (Still::of(()), self.lens)
    }
}

/// The pullback of a view that is a place.
pub type Still<Root> = Leading<(), Root, ()>;

pub type Loan<'t, Root, P, const OPTIONAL: bool = false> =
    Lent<Still<Root>, Lens<'t, Root, P, OPTIONAL>>;

/// As [`Loan`], for a selection that has a name.
pub type Borrowed<'t, G, D, T, S> = Lent<Still<ArrayRef<G, D>>, Selector<'t, G, D, T, S>>;

pub type View<'t, A, D, E, S> =
    Selected<'t, Seed<A, E>, TangentOf<A>, D, Erased<TangentOf<A>, E>, S>;
pub type ViewMut<'t, A, D, E, S> = Borrowed<'t, TangentOf<A>, D, Erased<TangentOf<A>, E>, S>;

/// A view of all the elements.
type Rearranged<'t, A, D, E, S> =
    Viewed<'t, Seed<A, E>, Of<A, D>, Selector<'t, TangentOf<A>, D, Erased<TangentOf<A>, E>, S>>;

#[inline(always)]
pub(super) fn viewed<'t, Seed: Tangent, G: Tangent, D: Rank, T, S: Select<G, D, T>>(
    shape: D,
    tape: &'t Tape,
    select: S,
) -> Selected<'t, Seed, G, D, T, S>
where
    T: DerefMut<Target: Carry<Seed>> + 'static,
{
    Leading::of(Lens::of(Selection::new(tape, shape, None, select)))
}

#[inline(always)]
pub(super) fn borrowed<'t, G: Tangent, D: Rank, T: DerefMut + 'static, S: Select<G, D, T>>(
    memory: Walk<D>,
    tape: &'t Tape,
    select: S,
) -> Borrowed<'t, G, D, T, S> {
    let memory = tape.own(memory);
    Lent(Still::of(()), Lens::of(Selection::new(tape, memory.shape.clone(), Some(memory), select)))
}

pub(super) fn lent<'t, G: Tangent, D: Rank, T: DerefMut + 'static, const OPTIONAL: bool>(
    memory: Walk<D>,
    tape: &'t Tape,
    select: impl Fn(Erased<G, D>) -> T + Copy + 't,
) -> Loan<'t, ArrayRef<G, D>, T::Target, OPTIONAL> {
    let memory = tape.own(memory);
    Lent(Still::of(()), lens(tape, memory.shape.clone(), Some(memory), select))
}

/// For a view of all the elements in their order, whose seed can be handed on as it is.
#[inline]
fn in_order<'t, A: Differentiable, D: Rank, E: Rank, S>(
    shape: D,
    tape: &'t Tape,
    select: S,
) -> Rearranged<'t, A, D, E, S>
where
    S: Select<A::Tangent, D, Erased<A::Tangent, E>>,
{
    Viewed { back: in_any_rank(tape), lens: Lens::of(Selection::new(tape, shape, None, select)) }
}

/// Axis `i` of the view is axis `axes[i]` of the array.
fn permuted<'t, A: Differentiable, D: Rank>(
    shape: D,
    axes: D,
    tape: &'t Tape,
) -> Rearranged<'t, A, D, D, Permuted<'t, D>> {
    let (shape, axes) = (tape.own(shape), tape.own(axes));
    Viewed {
        back: First::new(
            tape,
            linear!(
                |seed, sink| give(sink, unpermuted(seed, shape, axes)?),
                shaped(sink.copied(), shape)?.permuted_axes(axes.clone())
            ),
        ),
        lens: Lens::of(Selection::new(tape, shape.clone(), None, Permuted(axes))),
    }
}

/// The seed for an array of `shape` whose axes were permuted, with them as they were.
pub(super) fn unpermuted<G: Tangent, D: Rank>(
    seed: Array<G, D>,
    shape: &D,
    axes: &D,
) -> Option<Array<G, D>> {
    let (mut seen, mut inverse) = (shape.clone(), axes.clone());
    for at in 0..shape.ndim() {
        (seen[at], inverse[axes[at]]) = (shape[axes[at]], at);
    }
    Some(shaped(seed, &seen)?.permuted_axes(inverse))
}

/// The axes of `shape`, each put where `moved` says of its number.
pub(super) fn axes_of<D: Dimension>(shape: &D, moved: impl Fn(usize) -> usize) -> D {
    let mut axes = shape.clone();
    (0..shape.ndim()).for_each(|at| axes[at] = moved(at));
    axes
}

pub(super) fn reversed_axes<D: Rank>(shape: &D) -> D {
    axes_of(shape, |at| shape.ndim() - 1 - at)
}

/// Each entry gives the shared, the mutable and the consuming form of one selection.
macro_rules! selections {
    ($(
        $shared:ident $twin:ident, $mutable:ident $twin_mut:ident, $moved:ident $twin_move:ident:
        $Select:ident($($argument:ident: $Argument:ty),*) -> $E:ty $(, where [$($bounds:tt)*])?;
    )*) => {
        extension! {
            Selections<A: Differentiable, D: Rank> for ArrayRef<A, D> {$(
                fn $twin['t](&self, $($argument: $Argument,)* call: Call<'t>)
                    -> (ArrayView<'_, A, $E>, View<'t, A, D, $E, $Select>) $(where [$($bounds)*])?
                {
                    let back = viewed(self.raw_dim(), call.tape, $Select($($argument),*));
                    (self.$shared($($argument),*), back)
                }
                fn $twin_mut['t](&mut self, $($argument: $Argument,)* call: Call<'t, Writes>)
                    -> (ArrayViewMut<'_, A, $E>, ViewMut<'t, A, D, $E, $Select>) $(where [$($bounds)*])?
                {
                    let back = borrowed(Walk::of_memory(self), call.tape, $Select($($argument),*));
                    (self.$mutable($($argument),*), back)
                }
            )*}
        }
        extension! {
            MovedSelections<S: Storage, D: Rank> for ArrayBase<S, D> {$(
                fn $twin_move['t](self, $($argument: $Argument,)* call: Call<'t, Takes>)
                    -> (ArrayBase<S, $E>, View<'t, S::Elem, D, $E, $Select>) $(where [$($bounds)*])?
                {
                    let back = viewed(self.raw_dim(), call.tape, $Select($($argument),*));
                    (self.$moved($($argument),*), back)
                }
            )*}
        }
    };
}

selections! {
    index_axis differentiable_index_axis, index_axis_mut differentiable_index_axis_mut,
        index_axis_move differentiable_index_axis_move:
        Section(axis: Axis, index: usize) -> D::Smaller, where [D: RemoveAxis];
    slice_axis differentiable_slice_axis, slice_axis_mut differentiable_slice_axis_mut,
        slice_axis_move differentiable_slice_axis_move: Along(axis: Axis, range: Slice) -> D;
    diag differentiable_diag, diag_mut differentiable_diag_mut,
        into_diag differentiable_into_diag: Diagonal() -> Ix1;
}

extension! {
    Views<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_view['t](&self, call: Call<'t>) -> (ArrayView<'_, A, D>, Rearranged<'t, A, D, D, All>) {
            let lens = Lens::of(Selection::new(call.tape, self.raw_dim(), None, All()));
            (self.view(), Viewed { back: copied(call.tape), lens })
        }

        fn differentiable_view_mut['t](&mut self, call: Call<'t, Writes>)
            -> (ArrayViewMut<'_, A, D>, ViewMut<'t, A, D, D, All>)
        {
            let back = borrowed(Walk::of_memory(self), call.tape, All());
            (self.view_mut(), back)
        }

        fn differentiable_t['t](&self, call: Call<'t>) -> (ArrayView<'_, A, D>, Rearranged<'t, A, D, D, Permuted<'t, D>>) {
            (self.t(), permuted::<A, D>(self.raw_dim(), reversed_axes(&self.raw_dim()), call.tape))
        }

        fn differentiable_slice['t, I: SliceArg<D> + 'static](&self, info: I, call: Call<'t>)
            -> (ArrayView<'_, A, I::OutDim>, View<'t, A, D, I::OutDim, Cut<'t, I>>)
        {
            let info = call.tape.own(info);
            (self.slice(info), viewed(self.raw_dim(), call.tape, Cut(info)))
        }

        fn differentiable_slice_mut['t, I: SliceArg<D> + 'static](&mut self, info: I, call: Call<'t, Writes>)
            -> (ArrayViewMut<'_, A, I::OutDim>, ViewMut<'t, A, D, I::OutDim, Cut<'t, I>>)
        {
            let info = call.tape.own(info);
            let back = borrowed(Walk::of_memory(self), call.tape, Cut(info));
            (self.slice_mut(info), back)
        }

        fn differentiable_multi_slice_mut['a, 't, M](&'a mut self, info: M, call: Call<'t, Writes>)
            -> (Sliced<'a, M, A, D>, Loan<'t, Of<A, D>, Pieces<Sliced<'static, M, A, D>>>)
            where [A: Tangent, M: for<'b> MultiSliceArg<'b, A, D> + 'static]
        {
            let info = call.tape.own(info);
            let back = lent(Walk::of_memory(self), call.tape, move |it| Itself(Pieces(info.multi_slice_move(it))));
            (info.multi_slice_move(self.view_mut()), back)
        }

        // Its elements overlap, so it is no place.
        fn differentiable_broadcast['t, E: IntoDimension<Dim: 'static>](&self, to: E, call: Call<'t>)
            -> (Option<ArrayView<'_, A, E::Dim>>, First<'t, Option<Seed<A, E::Dim>>, Of<A, D>>)
        {
            let (shape, to) = call.tape.own((self.raw_dim(), to.into_dimension()));
            let back = First::new(call.tape, linear!(
                |seed: Option<_>, sink| give_summed(sink, shape, shaped(seed?, to)?),
                repeated(sink, shape, to)
            ));
            let view = self.broadcast(to.clone());
            let back = back.only_if(view.is_some());
            (view, back)
        }
    }
}

type Sliced<'a, M, A, D> = <M as MultiSliceArg<'a, A, D>>::Output;

macro_rules! lines {
    ($($twin:ident $twin_mut:ident $axis:literal;)*) => {
        extension! {
            Lines<A: Differentiable> for ArrayRef<A, Ix2> {$(
                fn $twin['t](&self, index: usize, call: Call<'t>) -> (ArrayView1<'_, A>, View<'t, A, Ix2, Ix1, Section>) {
                    self.differentiable_index_axis(Axis($axis), index, call)
                }
                fn $twin_mut['t](&mut self, index: usize, call: Call<'t, Writes>)
                    -> (ArrayViewMut1<'_, A>, ViewMut<'t, A, Ix2, Ix1, Section>)
                {
                    self.differentiable_index_axis_mut(Axis($axis), index, call)
                }
            )*}
        }
    };
}

lines! {
    differentiable_row differentiable_row_mut 0;
    differentiable_column differentiable_column_mut 1;
}

extension! {
    MovedViews<S: Storage, D: Rank> for ArrayBase<S, D> {
        fn differentiable_slice_move['t, I: SliceArg<D> + 'static](self, info: I, call: Call<'t, Takes>)
            -> (ArrayBase<S, I::OutDim>, View<'t, S::Elem, D, I::OutDim, Cut<'t, I>>)
        {
            let info = call.tape.own(info);
            let back = viewed(self.raw_dim(), call.tape, Cut(info));
            (self.slice_move(info), back)
        }

        fn differentiable_insert_axis['t](self, axis: Axis, call: Call<'t, Takes>)
            -> (ArrayBase<S, D::Larger>, Rearranged<'t, S::Elem, D, D::Larger, Inserted>)
        {
            let back = in_order::<S::Elem, _, _, _>(self.raw_dim(), call.tape, Inserted(axis));
            (self.insert_axis(axis), back)
        }

        fn differentiable_remove_axis['t](self, axis: Axis, call: Call<'t, Takes>)
            -> (ArrayBase<S, D::Smaller>, View<'t, S::Elem, D, D::Smaller, Section>) where [D: RemoveAxis]
        {
            self.differentiable_index_axis_move(axis, 0, call)
        }

        fn differentiable_into_dyn['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, IxDyn>, Rearranged<'t, S::Elem, D, IxDyn, Dynamic>)
        {
            let back = in_order::<S::Elem, _, _, _>(self.raw_dim(), call.tape, Dynamic());
            (self.into_dyn(), back)
        }

        fn differentiable_reversed_axes['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, D>, Rearranged<'t, S::Elem, D, D, Permuted<'t, D>>)
        {
            let back = permuted::<S::Elem, D>(self.raw_dim(), reversed_axes(&self.raw_dim()), call.tape);
            (self.reversed_axes(), back)
        }

        fn differentiable_permuted_axes['t, T: IntoDimension<Dim = D>](self, axes: T, call: Call<'t, Takes>)
            -> (ArrayBase<S, D>, Rearranged<'t, S::Elem, D, D, Permuted<'t, D>>)
        {
            let axes = axes.into_dimension();
            let back = permuted::<S::Elem, D>(self.raw_dim(), axes.clone(), call.tape);
            (self.permuted_axes(axes), back)
        }
    }
}

extension! {
    Squeeze<S: Storage> for ArrayBase<S, IxDyn> {
        fn differentiable_squeeze['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, IxDyn>, Rearranged<'t, S::Elem, IxDyn, IxDyn, Squeezed>)
        {
            let back = in_order::<S::Elem, _, _, _>(self.raw_dim(), call.tape, Squeezed());
            (self.squeeze(), back)
        }
    }
}

type Split<'t, A, D> = Selected<
    't,
    (Seed<A, D>, Seed<A, D>),
    TangentOf<A>,
    D,
    Itself<Halves<TangentOf<A>, D>>,
    Halved,
>;

macro_rules! splits {
    ($($Rule:ident for $View:ident),*) => {$(
        extension! {
            $Rule<A: Differentiable, D: Rank> for $View<'_, A, D> {
                fn differentiable_split_at['t](self, axis: Axis, at: usize, call: Call<'t, Takes>)
                    -> ((Self, Self), Split<'t, A, D>) where [Self: Sized]
                {
                    let back = viewed(self.raw_dim(), call.tape, Halved(axis, at));
                    (self.split_at(axis, at), back)
                }

                fn differentiable_reborrow['t](self, call: Call<'t, Takes>)
                    -> (Self, Rearranged<'t, A, D, D, All>) where [Self: Sized]
                {
                    let back = in_order::<A, _, _, _>(self.raw_dim(), call.tape, All());
                    (self, back)
                }
            }
        }
    )*};
}

splits!(SharedSplits for ArrayView, MutableSplits for ArrayViewMut);

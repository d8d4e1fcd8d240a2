//! Views. Each rule selects from the adjoint as its method selects from the array.

use super::adjoint::{give, give_summed, shaped};
use super::backs::{First, Of, Seed, linear};
use super::headers::{Erased, lens};
use super::reshapes::{copied, in_any_rank};
use super::tangents::repeated;
use super::walk::Walk;
use super::{Rank, Storage};
use crate::adjoint::lens::{Lends, Lens, Lent};
use crate::adjoint::part::{Field, Part};
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::{Carry, carry};
use crate::data::{Differentiable, Tangent, TangentOf};
use crate::rules::call::{Call, Takes, Writes};
use crate::sweep::{delegate, supports};
use crate::tape::Tape;
use core::ops::{Deref, DerefMut};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, ArrayViewMut1, Axis,
    Dimension, IntoDimension, Ix1, Ix2, IxDyn, MultiSliceArg, RemoveAxis, Slice, SliceArg,
};

/// Serves a view either way: as a place in its array's adjoint, if the macro knows it for a view,
/// and else as a value with an adjoint of its own.
pub struct Viewed<'t, G, Root: Slot + ?Sized, P: ?Sized, const OPTIONAL: bool = false> {
    pub(super) back: First<'t, G, Root>,
    pub(super) lens: Lens<'t, Root, P, OPTIONAL>,
}

impl<G, Root: Slot + ?Sized, P: ?Sized, const O: bool> Clone for Viewed<'_, G, Root, P, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, Root: Slot + ?Sized, P: ?Sized, const O: bool> Copy for Viewed<'_, G, Root, P, O> {}

supports!(['t, G, Root: Slot + ?Sized, P: ?Sized, const O: bool] Viewed<'t, G, Root, P, O>, as First<'t, G, Root>);
delegate!(['t, G, Root: Slot + ?Sized, P: ?Sized, Sinks, const O: bool] Viewed<'t, G, Root, P, O>: G, Sinks => First<'t, G, Root>: G, Sinks;
    |this, seed, sinks| this.back, seed, sinks; |tangent| tangent);

#[diagnostic::do_not_recommend]
impl<'t, G, Root: Slot + ?Sized, P: ?Sized, const O: bool> Lends for Viewed<'t, G, Root, P, O> {
    type Back = First<'t, (), Root>;
    type Lens = Lens<'t, Root, P, O>;

    #[inline]
    fn split(self) -> (Self::Back, Self::Lens) {
        (First::nothing(), self.lens)
    }
}

pub type View<'t, A, D, E> = Viewed<'t, Seed<A, E>, Of<A, D>, Of<A, E>>;

pub type Loan<'t, Root, P, const OPTIONAL: bool = false> =
    Lent<First<'t, (), Root>, Lens<'t, Root, P, OPTIONAL>>;

pub type ViewMut<'t, A, D, E> = Loan<'t, Of<A, D>, Of<A, E>>;

pub(super) fn viewed<'t, G: Tangent, D: Rank, T, S: Tangent>(
    shape: D,
    tape: &'t Tape,
    select: impl Fn(Erased<G, D>) -> T + Copy + 't,
) -> Viewed<'t, S, ArrayRef<G, D>, T::Target>
where
    T: DerefMut<Target: Carry<S>> + 'static,
{
    let lens = lens(tape, tape.own(shape), None, select);
    let back = First::new(
        tape,
        linear!(|seed, sink| carry(lens.find(sink), seed), lens.find(sink)?.fetch(S::lazy_zero())),
    );
    Viewed { back, lens }
}

pub(super) fn lent<'t, G: Tangent, D: Rank, T: DerefMut + 'static, const OPTIONAL: bool>(
    memory: Walk<D>,
    tape: &'t Tape,
    select: impl Fn(Erased<G, D>) -> T + Copy + 't,
) -> Loan<'t, ArrayRef<G, D>, T::Target, OPTIONAL> {
    let memory = tape.own(memory);
    Lent(First::nothing(), lens(tape, &memory.shape, Some(memory), select))
}

/// For a view of all the elements in their order, whose seed can be handed on as it is.
fn in_order<'t, G: Tangent, D: Rank, E: Rank>(
    shape: D,
    tape: &'t Tape,
    select: impl Fn(Erased<G, D>) -> Erased<G, E> + Copy + 't,
) -> Viewed<'t, Array<G, E>, ArrayRef<G, D>, ArrayRef<G, E>> {
    Viewed { back: in_any_rank(tape), lens: lens(tape, tape.own(shape), None, select) }
}

/// Axis `i` of the view is axis `axes[i]` of the array.
fn permuted<'t, G: Tangent, D: Rank>(
    shape: D,
    axes: D,
    tape: &'t Tape,
) -> Viewed<'t, Array<G, D>, ArrayRef<G, D>, ArrayRef<G, D>> {
    let (shape, axes) = (tape.own(shape), tape.own(axes));
    Viewed {
        back: First::new(
            tape,
            linear!(
                |seed, sink| give(sink, unpermuted(seed, shape, axes)?),
                shaped(sink.copied(), shape)?.permuted_axes(axes.clone())
            ),
        ),
        lens: lens(tape, shape, None, move |whole| whole.permuted_axes(axes.clone())),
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
        ($($argument:ident: $Argument:ty),*) -> $E:ty $(, where [$($bounds:tt)*])?;
    )*) => {
        extension! {
            Selections<A: Differentiable, D: Rank> for ArrayRef<A, D> {$(
                fn $twin['t](&self, $($argument: $Argument,)* call: Call<'t>)
                    -> (ArrayView<'_, A, $E>, View<'t, A, D, $E>) $(where [$($bounds)*])?
                {
                    let back = viewed(self.raw_dim(), call.tape, move |it| it.$moved($($argument),*));
                    (self.$shared($($argument),*), back)
                }
                fn $twin_mut['t](&mut self, $($argument: $Argument,)* call: Call<'t, Writes>)
                    -> (ArrayViewMut<'_, A, $E>, ViewMut<'t, A, D, $E>) $(where [$($bounds)*])?
                {
                    let back = lent(Walk::of_memory(self), call.tape, move |it| it.$moved($($argument),*));
                    (self.$mutable($($argument),*), back)
                }
            )*}
        }
        extension! {
            MovedSelections<S: Storage, D: Rank> for ArrayBase<S, D> {$(
                fn $twin_move['t](self, $($argument: $Argument,)* call: Call<'t, Takes>)
                    -> (ArrayBase<S, $E>, View<'t, S::Elem, D, $E>) $(where [$($bounds)*])?
                {
                    let back = viewed(self.raw_dim(), call.tape, move |it| it.$moved($($argument),*));
                    (self.$moved($($argument),*), back)
                }
            )*}
        }
    };
}

selections! {
    index_axis differentiable_index_axis, index_axis_mut differentiable_index_axis_mut,
        index_axis_move differentiable_index_axis_move:
        (axis: Axis, index: usize) -> D::Smaller, where [D: RemoveAxis];
    slice_axis differentiable_slice_axis, slice_axis_mut differentiable_slice_axis_mut,
        slice_axis_move differentiable_slice_axis_move: (axis: Axis, range: Slice) -> D;
    diag differentiable_diag, diag_mut differentiable_diag_mut,
        into_diag differentiable_into_diag: () -> Ix1;
}

extension! {
    Views<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_view['t](&self, call: Call<'t>) -> (ArrayView<'_, A, D>, View<'t, A, D, D>) {
            let lens = lens(call.tape, call.tape.own(self.raw_dim()), None, |it| it);
            (self.view(), Viewed { back: copied(call.tape), lens })
        }

        fn differentiable_view_mut['t](&mut self, call: Call<'t, Writes>)
            -> (ArrayViewMut<'_, A, D>, ViewMut<'t, A, D, D>)
        {
            let back = lent(Walk::of_memory(self), call.tape, |it| it);
            (self.view_mut(), back)
        }

        fn differentiable_t['t](&self, call: Call<'t>) -> (ArrayView<'_, A, D>, View<'t, A, D, D>) {
            (self.t(), permuted(self.raw_dim(), reversed_axes(&self.raw_dim()), call.tape))
        }

        fn differentiable_slice['t, I: SliceArg<D> + 'static](&self, info: I, call: Call<'t>)
            -> (ArrayView<'_, A, I::OutDim>, View<'t, A, D, I::OutDim>)
        {
            let info = call.tape.own(info);
            (self.slice(info), viewed(self.raw_dim(), call.tape, move |it| it.slice_move(info)))
        }

        fn differentiable_slice_mut['t, I: SliceArg<D> + 'static](&mut self, info: I, call: Call<'t, Writes>)
            -> (ArrayViewMut<'_, A, I::OutDim>, ViewMut<'t, A, D, I::OutDim>)
        {
            let info = call.tape.own(info);
            let back = lent(Walk::of_memory(self), call.tape, move |it| it.slice_move(info));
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
                fn $twin['t](&self, index: usize, call: Call<'t>) -> (ArrayView1<'_, A>, View<'t, A, Ix2, Ix1>) {
                    self.differentiable_index_axis(Axis($axis), index, call)
                }
                fn $twin_mut['t](&mut self, index: usize, call: Call<'t, Writes>)
                    -> (ArrayViewMut1<'_, A>, ViewMut<'t, A, Ix2, Ix1>)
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
            -> (ArrayBase<S, I::OutDim>, View<'t, S::Elem, D, I::OutDim>)
        {
            let info = call.tape.own(info);
            let back = viewed(self.raw_dim(), call.tape, move |it| it.slice_move(info));
            (self.slice_move(info), back)
        }

        fn differentiable_insert_axis['t](self, axis: Axis, call: Call<'t, Takes>)
            -> (ArrayBase<S, D::Larger>, View<'t, S::Elem, D, D::Larger>)
        {
            let back = in_order(self.raw_dim(), call.tape, move |it| it.insert_axis(axis));
            (self.insert_axis(axis), back)
        }

        fn differentiable_remove_axis['t](self, axis: Axis, call: Call<'t, Takes>)
            -> (ArrayBase<S, D::Smaller>, View<'t, S::Elem, D, D::Smaller>) where [D: RemoveAxis]
        {
            self.differentiable_index_axis_move(axis, 0, call)
        }

        fn differentiable_into_dyn['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, IxDyn>, View<'t, S::Elem, D, IxDyn>)
        {
            let back = in_order(self.raw_dim(), call.tape, ArrayBase::into_dyn);
            (self.into_dyn(), back)
        }

        fn differentiable_reversed_axes['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, D>, View<'t, S::Elem, D, D>)
        {
            let back = permuted(self.raw_dim(), reversed_axes(&self.raw_dim()), call.tape);
            (self.reversed_axes(), back)
        }

        fn differentiable_permuted_axes['t, T: IntoDimension<Dim = D>](self, axes: T, call: Call<'t, Takes>)
            -> (ArrayBase<S, D>, View<'t, S::Elem, D, D>)
        {
            let axes = axes.into_dimension();
            let back = permuted(self.raw_dim(), axes.clone(), call.tape);
            (self.permuted_axes(axes), back)
        }
    }
}

extension! {
    Squeeze<S: Storage> for ArrayBase<S, IxDyn> {
        fn differentiable_squeeze['t](self, call: Call<'t, Takes>)
            -> (ArrayBase<S, IxDyn>, View<'t, S::Elem, IxDyn, IxDyn>)
        {
            let back = in_order(self.raw_dim(), call.tape, ArrayBase::squeeze);
            (self.squeeze(), back)
        }
    }
}

/// A header that is the place, and does not only point at it.
pub struct Itself<T>(pub T);

impl<T> Deref for Itself<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Itself<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A tuple of views of one adjoint.
pub struct Pieces<T>(T);

impl<const AT: u64, T: Part<Field<AT>, Part: DerefMut + 'static>> Part<Field<AT>> for Pieces<T> {
    type Part = <T::Part as Deref>::Target;

    #[inline]
    fn part(&mut self, at: Field<AT>) -> &mut Self::Part {
        self.0.part(at)
    }
}

type Halves<G, D> = Pieces<(Erased<G, D>, Erased<G, D>)>;

impl<G: Tangent, D: Rank> Carry<(Array<G, D>, Array<G, D>)> for Halves<G, D> {
    fn carry(&mut self, (first, second): (Array<G, D>, Array<G, D>)) {
        give(Sink::Exact(&mut self.0.0), first);
        give(Sink::Exact(&mut self.0.1), second);
    }

    fn fetch(&mut self, _: (Array<G, D>, Array<G, D>)) -> (Array<G, D>, Array<G, D>) {
        (super::pool::copy(&self.0.0), super::pool::copy(&self.0.1))
    }
}

type Split<'t, A, D> = Viewed<'t, (Seed<A, D>, Seed<A, D>), Of<A, D>, Halves<TangentOf<A>, D>>;

macro_rules! splits {
    ($($Rule:ident for $View:ident),*) => {$(
        extension! {
            $Rule<A: Differentiable, D: Rank> for $View<'_, A, D> {
                fn differentiable_split_at['t](self, axis: Axis, at: usize, call: Call<'t, Takes>)
                    -> ((Self, Self), Split<'t, A, D>) where [Self: Sized]
                {
                    let back = viewed(self.raw_dim(), call.tape, move |it| Itself(Pieces(it.split_at(axis, at))));
                    (self.split_at(axis, at), back)
                }

                fn differentiable_reborrow['t](self, call: Call<'t, Takes>)
                    -> (Self, View<'t, A, D, D>) where [Self: Sized]
                {
                    let back = in_order(self.raw_dim(), call.tape, |it| it);
                    (self, back)
                }
            }
        }
    )*};
}

splits!(SharedSplits for ArrayView, MutableSplits for ArrayViewMut);

//! Methods that write the elements of an array, or change its axes in place.

use super::adjoint::{give, give_summed, is_wanted, open_unless_zero, shaped, taken, total_of};
use super::backs::{Back2, Back3, First, Fixed, Of, Seed, record2, record3};
use super::kept::Kept;
use super::reshapes::Fallible;
use super::views::{axes_of, reversed_axes, unpermuted};
use super::{ArraySink, Rank, Scalar, Storage, pool};
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::carry;
use crate::data::{Differentiable, Tangent};
use crate::rules::call::{Call, Writes};
use crate::tape::Tape;
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, Axis, IntoDimension,
    IntoNdProducer, Ix1, Ix2, IxDyn, RemoveAxis, ShapeError, Slice, SliceArg, Zip,
};

fn overwritten<G: Tangent, D: Rank, E: Rank>(
    (shape, from): &(D, E),
    target: ArraySink<G, D>,
    source: ArraySink<G, E>,
) {
    if let Some(seed) = taken(target, shape) {
        give_summed(source, from, seed);
    }
}

extension! {
    Overwrites<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_assign['t, E: Rank](&mut self, source: &ArrayRef<A, E>, call: Call<'t, Writes>)
            -> ((), Back2<'t, (), Of<A, D>, Of<A, E>>) where [A: Clone]
        {
            let shapes = call.tape.own((self.raw_dim(), source.raw_dim()));
            (self.assign(source), record2(call.tape, move |(), (to, from)| overwritten(shapes, to, from)))
        }

        fn differentiable_assign_to['a, 't](&self, target: impl IntoNdProducer<Dim = D, Item = &'a mut A>, call: Call<'t>)
            -> ((), Back2<'t, (), Of<A, D>, Of<A, D>>) where [A: Clone + 'a]
        {
            let shapes = call.tape.own((self.raw_dim(), self.raw_dim()));
            (self.assign_to(target), record2(call.tape, move |(), (from, to)| overwritten(shapes, to, from)))
        }

        fn differentiable_fill['t](&mut self, value: A, call: Call<'t, Writes>)
            -> ((), Back2<'t, (), Of<A, D>, A::Tangent>) where [A: Clone]
        {
            let shape = call.tape.own(self.raw_dim());
            let back = record2(call.tape, move |(), (all, value)| {
                if let Some(seed) = taken(all, shape) {
                    carry(value.open(()), total_of(&seed));
                    pool::recycle(seed);
                }
            });
            (self.fill(value), back)
        }
    }
}

extension! {
    ScaledAdd<A: Scalar, D: Rank> for ArrayRef<A, D> {
        fn differentiable_scaled_add['t, E: Rank](&mut self, factor: A, term: &ArrayRef<A, E>, call: Call<'t, Writes>)
            -> ((), Back3<'t, (), ArrayRef<A, D>, A, ArrayRef<A, E>>)
        {
            let (shape, from) = call.tape.own((self.raw_dim(), term.raw_dim()));
            let kept = call.wants(1).then(|| Kept::of(term, call.tape));
            let scaled = |g: A, by: A| if g.is_zero() { g } else { g * by.conjugate() };
            let back = record3(call.tape, move |(), (sum, by_factor, by_term): (_, Sink<'_, A>, _)| {
                let Some(seed) = open_unless_zero(sum, shape) else { return };
                if let Some((by_factor, term)) = by_factor.open(()).zip(kept) {
                    let add = |sum: A, &g: &A, &term: &A| sum + scaled(g, term);
                    *by_factor = Zip::from(&seed).and_broadcast(term.view()).fold(*by_factor, add);
                }
                if is_wanted(&by_term) {
                    let mut terms = pool::copy(&seed);
                    terms.mapv_inplace(|g| scaled(g, factor));
                    give_summed(by_term, from, terms);
                }
            });
            (self.scaled_add(factor, term), back)
        }
    }
}

/// Its sink is a whole array, which a view that is a place does not have.
type Rearranged<'t, A, D> = First<'t, (), Seed<A, D>>;

/// `undo` makes the earlier adjoint of the later one.
fn rearranged<'t, G: Tangent, D: Rank>(
    tape: &'t Tape,
    undo: impl Fn(Array<G, D>) -> Option<Array<G, D>> + Copy + 't,
) -> First<'t, (), Array<G, D>> {
    First::new(tape, move |(), sink: Sink<'_, Array<G, D>>| {
        if let Some(adjoint) = sink.open(()) {
            *adjoint = undo(adjoint.take()).unwrap_or_else(Array::lazy_zero);
        }
    })
}

fn permuted<'t, G: Tangent, D: Rank>(
    shape: D,
    axes: D,
    tape: &'t Tape,
) -> First<'t, (), Array<G, D>> {
    let (shape, axes) = tape.own((shape, axes));
    rearranged(tape, move |later| unpermuted(later, shape, axes))
}

/// For a change that keeps a part of an array of `shape`, which `narrow` selects again.
fn narrowed<'t, G: Tangent, D: Rank>(
    shape: D,
    tape: &'t Tape,
    narrow: impl Fn(&mut ArrayViewMut<G, D>) + Copy + 't,
) -> First<'t, (), Array<G, D>> {
    let shape = tape.own(shape);
    rearranged(tape, move |later| {
        let mut earlier = pool::filled(shape.clone(), G::lazy_zero());
        let mut part = earlier.view_mut();
        narrow(&mut part);
        give(Sink::Exact(&mut part), later);
        Some(earlier)
    })
}

macro_rules! in_place {
    ($Rules:ident<$($D:ident)?> for $Dim:ty { $($twin:ident = $method:ident($($argument:ident: $Argument:ty),*);)* } $($others:tt)*) => {
        extension! {
            $Rules<S: Storage $(, $D: Rank)?> for ArrayBase<S, $Dim> {
                $(fn $twin['t](&mut self, $($argument: $Argument,)* call: Call<'t, Writes>) -> ((), Rearranged<'t, S::Elem, $Dim>) {
                    let back = narrowed(self.raw_dim(), call.tape, move |it| it.$method($($argument),*));
                    (self.$method($($argument),*), back)
                })*
                $($others)*
            }
        }
    };
}

in_place! {
    DynamicRearrangements<> for IxDyn {
        differentiable_insert_axis_inplace = insert_axis_inplace(axis: Axis);
        differentiable_index_axis_inplace = index_axis_inplace(axis: Axis, index: usize);
    }
}

in_place! {
    Rearrangements<D> for D {
        differentiable_invert_axis = invert_axis(axis: Axis);
        differentiable_collapse_axis = collapse_axis(axis: Axis, index: usize);
        differentiable_slice_axis_inplace = slice_axis_inplace(axis: Axis, range: Slice);
    }

    fn differentiable_slice_collapse['t](&mut self, info: impl SliceArg<D> + 'static, call: Call<'t, Writes>)
        -> ((), Rearranged<'t, S::Elem, D>)
    {
        let info = call.tape.own(info);
        let back = narrowed(self.raw_dim(), call.tape, move |it| it.slice_collapse(info));
        (self.slice_collapse(info), back)
    }

    fn differentiable_swap_axes['t](&mut self, a: usize, b: usize, call: Call<'t, Writes>)
        -> ((), Rearranged<'t, S::Elem, D>)
    {
        let axes = axes_of(&self.raw_dim(), |at| if at == a { b } else if at == b { a } else { at });
        let back = permuted(self.raw_dim(), axes, call.tape);
        (self.swap_axes(a, b), back)
    }

    fn differentiable_permute_axes['t](&mut self, axes: impl IntoDimension<Dim = D>, call: Call<'t, Writes>)
        -> ((), Rearranged<'t, S::Elem, D>)
    {
        let axes = axes.into_dimension();
        let back = permuted(self.raw_dim(), axes.clone(), call.tape);
        (self.permute_axes(axes), back)
    }

    fn differentiable_reverse_axes['t](&mut self, call: Call<'t, Writes>) -> ((), Rearranged<'t, S::Elem, D>) {
        let back = permuted(self.raw_dim(), reversed_axes(&self.raw_dim()), call.tape);
        (self.reverse_axes(), back)
    }
}

/// The array grew from `before` to `shape` along `axis`. Its adjoint shrinks in place, so that a
/// row costs its length.
fn shrink<G: Tangent, D: Rank, E: Rank>(
    (shape, axis, before): &(D, Axis, usize),
    all: Sink<'_, Array<G, D>>,
    added: ArraySink<G, E>,
) {
    let Some(all) = all.open(()) else { return };
    let Some(mut adjoint) = shaped(all.take(), shape) else { return };
    let last = pool::list(&adjoint.slice_axis(*axis, Slice::from(*before..)));
    give(added, super::adjoint::from_list(last));
    adjoint.slice_axis_inplace(*axis, Slice::from(..*before));
    if !adjoint.is_empty() {
        *all = adjoint;
    }
}

type Grown<'t, A, D, E> = Back3<'t, Fallible<()>, Seed<A, D>, Fixed, Of<A, E>>;

fn grown<'t, A: Differentiable, D: Rank, E: Rank>(
    array: &mut Array<A, D>,
    axis: Axis,
    tape: &'t Tape,
    grow: impl FnOnce(&mut Array<A, D>) -> Result<(), ShapeError>,
) -> (Result<(), ShapeError>, Grown<'t, A, D, E>) {
    let before = array.shape().get(axis.0).copied().unwrap_or(0);
    let outcome = grow(array);
    let growth = tape.own((array.raw_dim(), axis, before));
    (outcome, record3(tape, move |_, (all, _, added)| shrink(growth, all, added)))
}

extension! {
    Growth<A: Differentiable, D: Rank> for Array<A, D> {
        fn differentiable_append['t](&mut self, axis: Axis, more: ArrayView<A, D>, call: Call<'t, Writes>)
            -> (Result<(), ShapeError>, Grown<'t, A, D, D>) where [A: Clone, D: RemoveAxis]
        {
            grown(self, axis, call.tape, |array| array.append(axis, more))
        }

        fn differentiable_push['t](&mut self, axis: Axis, more: ArrayView<A, D::Smaller>, call: Call<'t, Writes>)
            -> (Result<(), ShapeError>, Grown<'t, A, D, D::Smaller>) where [A: Clone, D: RemoveAxis]
        {
            grown(self, axis, call.tape, |array| array.push(axis, more))
        }
    }
}

macro_rules! lines {
    ($($twin:ident $axis:literal),*) => {
        extension! {
            MatrixGrowth<A: Differentiable> for Array<A, Ix2> {$(
                fn $twin['t](&mut self, line: ArrayView1<A>, call: Call<'t, Writes>)
                    -> (Result<(), ShapeError>, Back2<'t, Fallible<()>, Seed<A, Ix2>, Of<A, Ix1>>) where [A: Clone]
                {
                    let (outcome, back) = self.differentiable_push(Axis($axis), line, call);
                    (outcome, record2(call.tape, move |seed, (all, line)| back(seed, (all, Sink::None, line))))
                }
            )*}
        }
    };
}

lines!(differentiable_push_row 0, differentiable_push_column 1);

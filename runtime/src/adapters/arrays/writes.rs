//! Methods that write the elements of an array, or change its axes in place.

use super::adjoint::{
    full, give, give_summed, is_wanted, open_unless_zero, shaped, taken, total_of,
};
use super::backs::{First, Fixed, Of, Seed, linear};
use super::kept::Kept;
use super::reshapes::Fallible;
use super::tangents::{put, relisted, repeated, times, times_conjugate};
use super::views::{axes_of, reversed_axes, unpermuted};
use super::walk::{outline_of, strides_of};
use super::{ArraySink, Rank, Scalar, Storage, pool};
use crate::adapters::standard::clones::only_if_copied;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Back2, Back3, Way, record2, record3};
use crate::linear::twins::call::{Call, Writes};
use crate::tape::Tape;
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, Axis, IntoDimension,
    IntoNdProducer, Ix1, Ix2, IxDyn, RemoveAxis, ShapeBuilder, ShapeError, Slice, SliceArg, Zip,
};

fn overwritten<G: Tangent, D: Rank, E: Rank>(
    way: Way<()>,
    (shape, from): &(D, E),
    target: ArraySink<G, D>,
    source: ArraySink<G, E>,
) -> Option<()> {
    match way {
        Way::Pull(..) => give_summed(source, from, taken(target, shape)?),
        Way::Push(_) => put(target, repeated(source, from, shape)),
    }
    None
}

extension! {
    Overwrites<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_assign['t, E: Rank](&mut self, source: &ArrayRef<A, E>, call: Call<'t, Writes>)
            -> ((), Back2<'t, (), Of<A, D>, Of<A, E>>) where [A: Clone]
        {
            only_if_copied::<A>();
            let shapes = call.tape.own((self.raw_dim(), source.raw_dim()));
            (self.assign(source), record2(call.tape, move |way, (to, from)| overwritten(way, shapes, to, from)))
        }

        fn differentiable_assign_to['a, 't](&self, target: impl IntoNdProducer<Dim = D, Item = &'a mut A>, call: Call<'t>)
            -> ((), Back2<'t, (), Of<A, D>, Of<A, D>>) where [A: Clone + 'a]
        {
            only_if_copied::<A>();
            let shapes = call.tape.own((self.raw_dim(), self.raw_dim()));
            (self.assign_to(target), record2(call.tape, move |way, (from, to)| overwritten(way, shapes, to, from)))
        }

        fn differentiable_fill['t](&mut self, value: A, call: Call<'t, Writes>)
            -> ((), Back2<'t, (), Of<A, D>, A::Tangent>) where [A: Clone]
        {
            only_if_copied::<A>();
            let shape = call.tape.own(self.raw_dim());
            let back = record2(call.tape, linear!(|(), (all, value): (_, Sink<A::Tangent>)| {
                let seed = taken(all, shape)?;
                carry(value.open(()), total_of(&seed));
                pool::recycle(seed);
            }, put(all, Some(pool::filled(shape.clone(), value.copied())))));
            (self.fill(value), back)
        }
    }
}

fn pull_scaled<A: Scalar, D: Rank, E: Rank>(
    seed: &ArrayRef<A, D>,
    (factor, by_factor): (A, Sink<A>),
    (term, by_term): (Option<Kept<A, E>>, ArraySink<A, E>),
    from: &E,
) {
    if let Some((by_factor, term)) = by_factor.open(()).zip(term) {
        let mut terms = pool::copy(seed);
        terms.zip_mut_with(&term.view(), |g, &term| *g = times_conjugate(*g, term));
        by_factor.add_adjoint(total_of(&terms));
        pool::recycle(terms);
    }
    if is_wanted(&by_term) {
        let mut terms = pool::copy(seed);
        terms.mapv_inplace(|g| times(g, factor.conjugate()));
        give_summed(by_term, from, terms);
    }
}

extension! {
    ScaledAdd<A: Scalar, D: Rank> for ArrayRef<A, D> {
        fn differentiable_scaled_add['t, E: Rank](&mut self, factor: A, term: &ArrayRef<A, E>, call: Call<'t, Writes>)
            -> ((), Back3<'t, (), ArrayRef<A, D>, A, ArrayRef<A, E>>)
        {
            let shapes = call.tape.own((self.raw_dim(), term.raw_dim()));
            let kept = call.wants(1).then(|| Kept::of(term, call.tape));
            let back = record3(call.tape, move |way, (sum, mut by_factor, mut by_term): (ArraySink<A, D>, Sink<A>, ArraySink<A, E>)| {
                let (shape, from) = shapes;
                match way {
                    Way::Pull((), second_order) => {
                        if let Some((first, second)) = kept.and(second_order).and_then(|it| it.exchange_whole::<_, (A, Array<A, D>)>(&sum.copied())) {
                            carry(by_factor.reborrow().open(()), first);
                            give_summed(by_term.reborrow(), from, second);
                        }
                        pull_scaled(&open_unless_zero(sum, shape)?, (factor, by_factor), (kept, by_term), from);
                    }
                    Way::Push(second_order) => {
                        let d_factor = by_factor.copied();
                        let mut d_term = repeated(by_term, from, shape).unwrap_or_else(|| pool::filled(shape.clone(), A::lazy_zero()));
                        if let Some(curvature) = kept.and(second_order) {
                            curvature.make_whole_terms(|seed: &Array<A, D>| {
                                let seed = full(seed.clone(), shape);
                                let first = total_of(&Zip::from(&seed).and(&d_term).map_collect(|&g, &it| times_conjugate(g, it)));
                                (first, seed.mapv_into(|g| times_conjugate(g, d_factor)))
                            });
                        }
                        d_term.mapv_inplace(|it| times(it, factor));
                        if let Some(term) = kept.filter(|_| !d_factor.is_zero()) {
                            d_term.zip_mut_with(&term.view(), |sum, &it| sum.add_adjoint(times(d_factor, it)));
                        }
                        give(sum, d_term);
                    }
                }
                None
            });
            (self.scaled_add(factor, term), back)
        }
    }
}

/// Its sink is a whole array, which a view that is a place does not have.
type Rearranged<'t, A, D> = First<'t, (), Seed<A, D>>;

/// Replaces an adjoint or a tangent by what `change` makes of it. `None` is zero.
fn rearrange<G: Tangent, D: Rank>(
    sink: Sink<'_, Array<G, D>>,
    change: impl FnOnce(Array<G, D>) -> Option<Array<G, D>>,
) {
    if let Some(lazy) = sink.open(()) {
        *lazy = change(lazy.take()).unwrap_or_else(Array::lazy_zero);
    }
}

fn permuted<'t, G: Tangent, D: Rank>(
    shape: D,
    axes: D,
    tape: &'t Tape,
) -> First<'t, (), Array<G, D>> {
    let (shape, axes) = tape.own((shape, axes));
    First::new(
        tape,
        linear!(
            |(), sink| rearrange(sink, |later| unpermuted(later, shape, axes)),
            rearrange(sink, |earlier| Some(shaped(earlier, shape)?.permuted_axes(axes.clone())))
        ),
    )
}

/// For a change that keeps a part of an array of `shape`, which `narrow` selects again.
fn narrowed<'t, G: Tangent, D: Rank>(
    shape: D,
    tape: &'t Tape,
    narrow: impl Fn(&mut ArrayViewMut<G, D>) + Copy + 't,
) -> First<'t, (), Array<G, D>> {
    let shape = tape.own(shape);
    First::new(
        tape,
        linear!(
            |(), sink| rearrange(sink, |later| {
                let mut earlier = pool::filled(shape.clone(), G::lazy_zero());
                let mut part = earlier.view_mut();
                narrow(&mut part);
                give(Sink::Exact(&mut part), later);
                Some(earlier)
            }),
            rearrange(sink, |earlier| {
                let mut earlier = shaped(earlier, shape)?;
                let mut part = earlier.view_mut();
                narrow(&mut part);
                Some(pool::copy(&part))
            })
        ),
    )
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
        // ndarray does not always move the axes where it is told to, so see where it moves strides.
        let shape = self.raw_dim();
        let mut numbered = outline_of(axes_of(&shape, |_| 1).strides(axes_of(&shape, |at| at)));
        numbered.permute_axes(axes.clone());
        (self.permute_axes(axes), permuted(shape, strides_of(&numbered), call.tape))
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

/// The transpose of [`shrink`].
fn extend<G: Tangent, D: Rank + RemoveAxis, E: Rank>(
    (shape, axis, before): &(D, Axis, usize),
    all: Sink<'_, Array<G, D>>,
    added: ArraySink<G, E>,
) {
    let with = |length| axes_of(shape, |at| if at == axis.0 { length } else { shape[at] });
    // A call that failed added nothing.
    let Some(all) = all.open(()).filter(|_| shape[axis.0] > *before) else { return };
    let added = full(relisted(added.copied()), &with(shape[axis.0] - before));
    *all = full(all.take(), &with(*before));
    all.append(*axis, added.view()).expect("the array grew so");
    pool::recycle(added);
}

type Grown<'t, A, D, E> = Back3<'t, Fallible<()>, Seed<A, D>, Fixed, Of<A, E>>;

fn grown<'t, A: Differentiable, D: Rank + RemoveAxis, E: Rank>(
    array: &mut Array<A, D>,
    axis: Axis,
    tape: &'t Tape,
    grow: impl FnOnce(&mut Array<A, D>) -> Result<(), ShapeError>,
) -> (Result<(), ShapeError>, Grown<'t, A, D, E>) {
    let before = array.shape().get(axis.0).copied().unwrap_or(0);
    let outcome = grow(array);
    let growth = tape.own((array.raw_dim(), axis, before));
    let back = record3(tape, move |way, (all, _, added)| {
        match way {
            Way::Pull(..) => shrink(growth, all, added),
            Way::Push(_) => extend(growth, all, added),
        }
        None
    });
    (outcome, back)
}

extension! {
    Growth<A: Differentiable, D: Rank> for Array<A, D> {
        fn differentiable_append['t](&mut self, axis: Axis, more: ArrayView<A, D>, call: Call<'t, Writes>)
            -> (Result<(), ShapeError>, Grown<'t, A, D, D>) where [A: Clone, D: RemoveAxis]
        {
            only_if_copied::<A>();
            grown(self, axis, call.tape, |array| array.append(axis, more))
        }

        fn differentiable_push['t](&mut self, axis: Axis, more: ArrayView<A, D::Smaller>, call: Call<'t, Writes>)
            -> (Result<(), ShapeError>, Grown<'t, A, D, D::Smaller>) where [A: Clone, D: RemoveAxis]
        {
            only_if_copied::<A>();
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
                    (outcome, record2(call.tape, move |way, (all, line)| back.0(way, (all, Sink::None, line))))
                }
            )*}
        }
    };
}

lines!(differentiable_push_row 0, differentiable_push_column 1);

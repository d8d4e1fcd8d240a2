//! The same elements in another shape, in a slice, or in a copy.

use super::adjoint::{from_list, give, into_list, padded, shaped};
use super::backs::{First, Of, Seed, linear};
use super::headers::lens;
use super::tangents::relisted;
use super::views::{Loan, Viewed, axes_of, lent};
use super::walk::Walk;
use super::{Rank, Storage};
use crate::adapters::standard::clones::{Original, only_if_copied};
use crate::adapters::standard::options::Wrapper;
use crate::data::slot::Slot;
use crate::data::{Differentiable, ErrorTangent, Tangent, TangentOf};
use crate::linear::adjoint::lens::Lens;
use crate::linear::twins::call::{Call, Takes, Writes};
use crate::tape::Tape;
use ndarray::{
    ArcArray, Array, ArrayBase, ArrayRef, ArrayView, CowArray, DataOwned, IntoDimension, Ix0, Ix1,
    Order, ShapeArg, ShapeError,
};

const GAPS: &str = "cannot differentiate a mutable reshape or slice of a parameter that is not \
    row-major and is a view or an `ArrayRef`; have an annotated caller pass `view_mut()`, or take \
    a `&mut Array`";

pub(super) type Fallible<G> = Result<G, ErrorTangent>;

/// A lazy array of `shape` with the shape `to`, both read in `order`.
fn reshape<G: Tangent, D: Rank, E: Rank>(
    lazy: Array<G, D>,
    shape: &D,
    to: &E,
    order: Order,
) -> Option<Array<G, E>> {
    if order.is_row_major() {
        return Some(relisted(lazy));
    }
    let turned = axes_of(to, |at| to[to.ndim() - 1 - at]);
    Some(
        super::pool::shaped(turned, into_list(shaped(lazy, shape)?.reversed_axes()))
            .reversed_axes(),
    )
}

/// For a result with the elements of an array of `shape`, both read in `order`.
fn reshaped<'t, G: Tangent, D: Rank, E: Rank>(
    (shape, to): &'t (D, E),
    order: Order,
    tape: &'t Tape,
) -> First<'t, Array<G, E>, ArrayRef<G, D>> {
    First::new(
        tape,
        linear!(
            |seed, sink| give(sink, reshape(seed, to, shape, order)?),
            reshape(sink.copied(), shape, to, order)?
        ),
    )
}

/// The same, for a result in an `Option` or a `Result`.
fn wrapped<'t, W: Wrapper, G: Tangent, D: Rank>(
    back: First<'t, W::Payload, ArrayRef<G, D>>,
    tape: &'t Tape,
) -> First<'t, W, ArrayRef<G, D>> {
    back.converted(tape, W::payload, W::wrap)
}

/// A call that failed has no derivative.
fn tried<'t, T, G, Root: Slot + ?Sized>(
    result: Result<T, ShapeError>,
    back: First<'t, G, Root>,
) -> (Result<T, ShapeError>, First<'t, G, Root>) {
    let back = back.only_if(result.is_ok());
    (result, back)
}

pub(super) fn copied<'t, G: Tangent, D: Rank>(
    tape: &'t Tape,
) -> First<'t, Array<G, D>, ArrayRef<G, D>> {
    First::new(tape, linear!(|seed, sink| give(sink, seed), sink.copied()))
}

/// For a result with all the elements in their order.
pub(super) fn in_any_rank<'t, G: Tangent, D: Rank, E: Rank>(
    tape: &'t Tape,
) -> First<'t, Array<G, E>, ArrayRef<G, D>> {
    First::new(tape, linear!(|seed, sink| give(sink, relisted(seed)), relisted(sink.copied())))
}

fn listed<'t, G: Tangent, D: Rank>(
    walk: Walk<D>,
    tape: &'t Tape,
) -> First<'t, Vec<G>, ArrayRef<G, D>> {
    let walk = tape.own(walk);
    First::new(
        tape,
        linear!(
            |seed, sink| give(sink, walk.restore(padded(from_list::<G, Ix1>(seed), walk.count()))),
            walk.list(sink.copied())
        ),
    )
}

type Same<'t, A, D, E = D> = First<'t, Seed<A, E>, Of<A, D>>;
type Tried<'t, A, D, E> = First<'t, Fallible<Seed<A, E>>, Of<A, D>>;
type Reshaped<'t, A, D, E> =
    Viewed<'t, Fallible<Seed<A, E>>, Of<A, D>, Lens<'t, Of<A, D>, Of<A, E>, true>>;
type Sliced<'t, A, D> = First<'t, Option<Vec<TangentOf<A>>>, Of<A, D>>;

fn viewed_as<'t, A: Differentiable, D: Rank, E: Rank>(
    memory: Walk<D>,
    to: E,
    order: Order,
    tape: &'t Tape,
) -> Reshaped<'t, A, D, E> {
    let shapes @ (shape, to) = tape.own((memory.shape.clone(), to));
    Viewed {
        back: wrapped(reshaped(shapes, order, tape), tape),
        lens: lens(tape, shape.clone(), Some(tape.own(memory)), move |it| {
            it.into_shape_with_order((to.clone(), order)).expect(GAPS)
        }),
    }
}

fn ordered<E: ShapeArg>(shape: E) -> (E::Dim, Order) {
    let (shape, order) = shape.into_shape_and_order();
    (shape, order.unwrap_or(Order::RowMajor))
}

extension! {
    Reshapes<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_to_owned['t](&self, call: Call<'t>) -> (Array<A, D>, Same<'t, A, D>) where [A: Clone] {
            let copy = self.to_owned();
            Original::of(self).expect(&copy);
            (copy, copied(call.tape))
        }

        fn differentiable_as_standard_layout['t](&self, call: Call<'t>) -> (CowArray<'_, A, D>, Same<'t, A, D>)
            where [A: Clone]
        {
            only_if_copied::<A>();
            (self.as_standard_layout(), copied(call.tape))
        }

        fn differentiable_to_shape['t, E: ShapeArg<Dim: 'static>](&self, shape: E, call: Call<'t>)
            -> (Result<CowArray<'_, A, E::Dim>, ShapeError>, Tried<'t, A, D, E::Dim>) where [A: Clone]
        {
            only_if_copied::<A>();
            let (shape, order) = ordered(shape);
            let back = reshaped(call.tape.own((self.raw_dim(), shape.clone())), order, call.tape);
            tried(self.to_shape((shape, order)), wrapped(back, call.tape))
        }

        fn differentiable_flatten['t](&self, call: Call<'t>) -> (CowArray<'_, A, Ix1>, Same<'t, A, D, Ix1>)
            where [A: Clone]
        {
            self.differentiable_flatten_with_order(Order::RowMajor, call)
        }

        fn differentiable_flatten_with_order['t](&self, order: Order, call: Call<'t>)
            -> (CowArray<'_, A, Ix1>, Same<'t, A, D, Ix1>) where [A: Clone]
        {
            only_if_copied::<A>();
            let shapes = call.tape.own((self.raw_dim(), Ix1(self.len())));
            (self.flatten_with_order(order), reshaped(shapes, order, call.tape))
        }

        fn differentiable_as_slice['t](&self, call: Call<'t>) -> (Option<&[A]>, Sliced<'t, A, D>) {
            (self.as_slice(), self.differentiable_as_slice_memory_order(call).1.only_if(self.is_standard_layout()))
        }

        fn differentiable_as_slice_memory_order['t](&self, call: Call<'t>) -> (Option<&[A]>, Sliced<'t, A, D>) {
            let slice = self.as_slice_memory_order();
            (slice, wrapped(listed(Walk::of_map(self), call.tape), call.tape).only_if(slice.is_some()))
        }

        fn differentiable_as_slice_mut['t](&mut self, call: Call<'t, Writes>)
            -> (Option<&mut [A]>, Loan<'t, Of<A, D>, [A::Tangent], true>)
        {
            let back = lent(Walk::of_memory(self), call.tape, |it| it.into_slice().expect(GAPS));
            (self.as_slice_mut(), back)
        }

        fn differentiable_as_slice_memory_order_mut['t](&mut self, call: Call<'t, Writes>)
            -> (Option<&mut [A]>, Loan<'t, Of<A, D>, [A::Tangent], true>)
        {
            let walk = call.tape.own(Walk::of_map(self));
            let back = lent(Walk::of_memory(self), call.tape, move |it| walk.arrange(it).into_slice().expect(GAPS));
            (self.as_slice_memory_order_mut(), back)
        }
    }
}

pub trait ToSliceRules<'a, A: Differentiable, D: Rank> {
    fn differentiable_to_slice<'t>(&self, call: Call<'t>) -> (Option<&'a [A]>, Sliced<'t, A, D>);
    fn differentiable_to_slice_memory_order<'t>(
        &self,
        call: Call<'t>,
    ) -> (Option<&'a [A]>, Sliced<'t, A, D>);
}

impl<'a, A: Differentiable, D: Rank> ToSliceRules<'a, A, D> for ArrayView<'a, A, D> {
    #[inline]
    fn differentiable_to_slice<'t>(&self, call: Call<'t>) -> (Option<&'a [A]>, Sliced<'t, A, D>) {
        (self.to_slice(), self.differentiable_as_slice(call).1)
    }

    #[inline]
    fn differentiable_to_slice_memory_order<'t>(
        &self,
        call: Call<'t>,
    ) -> (Option<&'a [A]>, Sliced<'t, A, D>) {
        (self.to_slice_memory_order(), self.differentiable_as_slice_memory_order(call).1)
    }
}

extension! {
    ToVecRule<A: Differentiable> for ArrayRef<A, Ix1> {
        fn differentiable_to_vec['t](&self, call: Call<'t>) -> (Vec<A>, First<'t, Vec<A::Tangent>, Of<A, Ix1>>)
            where [A: Clone]
        {
            only_if_copied::<A>();
            (self.to_vec(), First::new(call.tape, linear!(|seed, sink| give(sink, from_list(seed)), into_list(sink.copied()))))
        }
    }
}

extension! {
    MovedReshapes<S: Storage, D: Rank> for ArrayBase<S, D> {
        fn differentiable_into_shape_with_order['t, E: ShapeArg<Dim: 'static>](self, shape: E, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E::Dim>, ShapeError>, Reshaped<'t, S::Elem, D, E::Dim>)
        {
            let (shape, order) = ordered(shape);
            let Viewed { back, lens } = viewed_as::<S::Elem, _, _>(Walk::of_memory(&self), shape.clone(), order, call.tape);
            let (result, back) = tried(self.into_shape_with_order((shape, order)), back);
            (result, Viewed { back, lens })
        }

        fn differentiable_into_shape['t, E: IntoDimension<Dim: 'static>](self, shape: E, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E::Dim>, ShapeError>, Reshaped<'t, S::Elem, D, E::Dim>)
        {
            let order = Order::row_major(self.is_standard_layout());
            self.differentiable_into_shape_with_order((shape.into_dimension(), order), call)
        }

        fn differentiable_into_dimensionality['t, E: Rank](self, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E>, ShapeError>, Reshaped<'t, S::Elem, D, E>)
        {
            let select = |it: super::headers::Erased<_, D>| it.into_dimensionality().expect("the array had that rank");
            let lens = lens(call.tape, self.raw_dim(), None, select);
            let (result, back) = tried(self.into_dimensionality(), wrapped(in_any_rank(call.tape), call.tape));
            (result, Viewed { back, lens })
        }

        fn differentiable_into_shape_clone['t, E: ShapeArg<Dim: 'static>](self, shape: E, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E::Dim>, ShapeError>, Tried<'t, S::Elem, D, E::Dim>)
            where [S: DataOwned, S::Elem: Clone]
        {
            only_if_copied::<S::Elem>();
            let (shape, order) = ordered(shape);
            let back = reshaped(call.tape.own((self.raw_dim(), shape.clone())), order, call.tape);
            tried(self.into_shape_clone((shape, order)), wrapped(back, call.tape))
        }

        fn differentiable_into_flat['t](self, call: Call<'t, Takes>) -> (ArrayBase<S, Ix1>, Same<'t, S::Elem, D, Ix1>)
            where [S: DataOwned, S::Elem: Clone]
        {
            only_if_copied::<S::Elem>();
            let shapes = call.tape.own((self.raw_dim(), Ix1(self.len())));
            (self.into_flat(), reshaped(shapes, Order::RowMajor, call.tape))
        }

        fn differentiable_into_owned['t](self, call: Call<'t, Takes>) -> (Array<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S::Elem: Clone]
        {
            only_if_copied::<S::Elem>();
            (self.into_owned(), copied(call.tape))
        }

        fn differentiable_to_shared['t](&self, call: Call<'t>) -> (ArcArray<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S::Elem: Clone]
        {
            only_if_copied::<S::Elem>();
            (self.to_shared(), copied(call.tape))
        }

        fn differentiable_into_shared['t](self, call: Call<'t, Takes>) -> (ArcArray<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S: DataOwned, S::Elem: Clone]
        {
            only_if_copied::<S::Elem>();
            (self.into_shared(), copied(call.tape))
        }
    }
}

type Raw<'t, A, D> = First<'t, (Vec<TangentOf<A>>, Option<()>), Of<A, D>>;

extension! {
    RawVecRules<A: Differentiable, D: Rank> for Array<A, D> {
        fn differentiable_into_raw_vec_and_offset['t](self, call: Call<'t, Takes>)
            -> ((Vec<A>, Option<usize>), Raw<'t, A, D>)
        {
            let (length, back) = (self.len(), listed(Walk::of_map(&self), call.tape));
            let raw = self.into_raw_vec_and_offset();
            assert!(
                raw.0.len() == length,
                "cannot differentiate the raw vector of an array that was sliced in place; use \
                 `to_owned` on it first"
            );
            (raw, back.converted(call.tape, |(seed, _)| Some(seed), |list| (list, None)))
        }

        fn differentiable_into_raw_vec['t](self, call: Call<'t, Takes>)
            -> (Vec<A>, First<'t, Vec<A::Tangent>, Of<A, D>>)
        {
            let ((list, _), back) = self.differentiable_into_raw_vec_and_offset(call);
            (list, back.converted(call.tape, |seed| Some((seed, None)), |(list, _)| list))
        }
    }
}

extension! {
    ScalarRule<A: Differentiable> for Array<A, Ix0> {
        fn differentiable_into_scalar['t](self, call: Call<'t, Takes>) -> (A, First<'t, A::Tangent, Of<A, Ix0>>) {
            (self.into_scalar(), copied(call.tape).converted(call.tape, |seed| Some(ndarray::arr0(seed)), Array::into_scalar))
        }
    }
}

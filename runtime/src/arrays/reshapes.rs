//! The same elements in another shape, in a slice, or in a copy.

use super::adjoint::{from_list, give, into_list, padded, shaped};
use super::backs::{First, Of, Seed};
use super::headers::lens;
use super::views::{Loan, Viewed, axes_of, lent};
use super::walk::Walk;
use super::{Rank, Storage};
use crate::data::{Differentiable, ErrorTangent, Tangent, TangentOf};
use crate::rules::call::{Call, Takes, Writes};
use crate::rules::clones::Original;
use crate::rules::options::Wrapper;
use crate::tape::Tape;
use ndarray::{
    ArcArray, Array, ArrayBase, ArrayRef, CowArray, DataOwned, IntoDimension, Ix0, Ix1, Order,
    ShapeArg, ShapeError,
};

const GAPS: &str = "cannot differentiate a mutable reshape or slice of an array that is not in \
    row-major order; call `as_standard_layout` on it first";

pub(super) type Fallible<G> = Result<G, ErrorTangent>;

/// For a result with the elements of an array of `shape`, both read in `order`.
fn reshaped<'t, G: Tangent, D: Rank, E: Rank>(
    (shape, to): &'t (D, E),
    order: Order,
    tape: &'t Tape,
) -> First<'t, Array<G, E>, ArrayRef<G, D>> {
    First::new(tape, move |seed, sink| {
        if order.is_row_major() {
            give(sink, from_list(into_list(seed)));
        } else if let Some(seed) = shaped(seed, to) {
            let turned = axes_of(shape, |at| shape[shape.ndim() - 1 - at]);
            give(
                sink,
                super::pool::shaped(turned, into_list(seed.reversed_axes())).reversed_axes(),
            );
        }
    })
}

/// The same, for a result in an `Option` or a `Result`.
fn wrapped<'t, W: Wrapper, G: Tangent, D: Rank>(
    back: First<'t, W::Payload, ArrayRef<G, D>>,
    tape: &'t Tape,
) -> First<'t, W, ArrayRef<G, D>> {
    First::new(tape, move |seed: W, sink| {
        if let Some(seed) = seed.payload() {
            back.call(seed, sink);
        }
    })
}

fn copied<'t, G: Tangent, D: Rank>(tape: &'t Tape) -> First<'t, Array<G, D>, ArrayRef<G, D>> {
    First::new(tape, |seed, sink| give(sink, seed))
}

fn listed<'t, G: Tangent, D: Rank>(
    walk: Walk<D>,
    tape: &'t Tape,
) -> First<'t, Vec<G>, ArrayRef<G, D>> {
    let walk = tape.own(walk);
    First::new(tape, move |seed: Vec<G>, sink| {
        give(sink, walk.restore(padded(from_list::<G, Ix1>(seed), walk.count())));
    })
}

type Same<'t, A, D, E = D> = First<'t, Seed<A, E>, Of<A, D>>;
type Tried<'t, A, D, E> = First<'t, Fallible<Seed<A, E>>, Of<A, D>>;
type Reshaped<'t, A, D, E> = Viewed<'t, Fallible<Seed<A, E>>, Of<A, D>, Of<A, E>, true>;
type Sliced<'t, A, D> = First<'t, Option<Vec<TangentOf<A>>>, Of<A, D>>;

fn viewed_as<'t, A: Differentiable, D: Rank, E: Rank>(
    shapes: (D, E),
    order: Order,
    tape: &'t Tape,
) -> Reshaped<'t, A, D, E> {
    let shapes @ (shape, to) = tape.own(shapes);
    Viewed {
        back: wrapped(reshaped(shapes, order, tape), tape),
        lens: lens(tape, shape, true, move |it| {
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
            (self.as_standard_layout(), copied(call.tape))
        }

        fn differentiable_to_shape['t, E: ShapeArg<Dim: 'static>](&self, shape: E, call: Call<'t>)
            -> (Result<CowArray<'_, A, E::Dim>, ShapeError>, Tried<'t, A, D, E::Dim>) where [A: Clone]
        {
            let (shape, order) = ordered(shape);
            let back = reshaped(call.tape.own((self.raw_dim(), shape.clone())), order, call.tape);
            (self.to_shape((shape, order)), wrapped(back, call.tape))
        }

        fn differentiable_flatten['t](&self, call: Call<'t>) -> (CowArray<'_, A, Ix1>, Same<'t, A, D, Ix1>)
            where [A: Clone]
        {
            self.differentiable_flatten_with_order(Order::RowMajor, call)
        }

        fn differentiable_flatten_with_order['t](&self, order: Order, call: Call<'t>)
            -> (CowArray<'_, A, Ix1>, Same<'t, A, D, Ix1>) where [A: Clone]
        {
            let shapes = call.tape.own((self.raw_dim(), Ix1(self.len())));
            (self.flatten_with_order(order), reshaped(shapes, order, call.tape))
        }

        fn differentiable_as_slice['t](&self, call: Call<'t>) -> (Option<&[A]>, Sliced<'t, A, D>) {
            (self.as_slice(), wrapped(listed(Walk::of_map(self), call.tape), call.tape))
        }

        fn differentiable_as_slice_memory_order['t](&self, call: Call<'t>) -> (Option<&[A]>, Sliced<'t, A, D>) {
            (self.as_slice_memory_order(), self.differentiable_as_slice(call).1)
        }

        fn differentiable_as_slice_mut['t](&mut self, call: Call<'t, Writes>)
            -> (Option<&mut [A]>, Loan<'t, Of<A, D>, [A::Tangent], true>)
        {
            let back = lent(self.raw_dim(), call.tape, |it| it.into_slice().expect(GAPS));
            (self.as_slice_mut(), back)
        }

        fn differentiable_as_slice_memory_order_mut['t](&mut self, call: Call<'t, Writes>)
            -> (Option<&mut [A]>, Loan<'t, Of<A, D>, [A::Tangent], true>)
        {
            let walk = call.tape.own(Walk::of_map(self));
            let back = lent(self.raw_dim(), call.tape, move |it| walk.arrange(it).into_slice().expect(GAPS));
            (self.as_slice_memory_order_mut(), back)
        }
    }
}

extension! {
    ToVecRule<A: Differentiable> for ArrayRef<A, Ix1> {
        fn differentiable_to_vec['t](&self, call: Call<'t>) -> (Vec<A>, First<'t, Vec<A::Tangent>, Of<A, Ix1>>)
            where [A: Clone]
        {
            (self.to_vec(), First::new(call.tape, |seed, sink| give(sink, from_list(seed))))
        }
    }
}

extension! {
    MovedReshapes<S: Storage, D: Rank> for ArrayBase<S, D> {
        fn differentiable_into_shape_with_order['t, E: ShapeArg<Dim: 'static>](self, shape: E, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E::Dim>, ShapeError>, Reshaped<'t, S::Elem, D, E::Dim>)
        {
            let (shape, order) = ordered(shape);
            let back = viewed_as::<S::Elem, _, _>((self.raw_dim(), shape.clone()), order, call.tape);
            (self.into_shape_with_order((shape, order)), back)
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
            let back = First::new(call.tape, |seed, sink| give(sink, from_list(into_list(seed))));
            let select = |it: super::headers::Erased<_, D>| it.into_dimensionality().expect("the array had that rank");
            let lens = lens(call.tape, call.tape.own(self.raw_dim()), false, select);
            (self.into_dimensionality(), Viewed { back: wrapped(back, call.tape), lens })
        }

        fn differentiable_into_shape_clone['t, E: ShapeArg<Dim: 'static>](self, shape: E, call: Call<'t, Takes>)
            -> (Result<ArrayBase<S, E::Dim>, ShapeError>, Tried<'t, S::Elem, D, E::Dim>)
            where [S: DataOwned, S::Elem: Clone]
        {
            let (shape, order) = ordered(shape);
            let back = reshaped(call.tape.own((self.raw_dim(), shape.clone())), order, call.tape);
            (self.into_shape_clone((shape, order)), wrapped(back, call.tape))
        }

        fn differentiable_into_flat['t](self, call: Call<'t, Takes>) -> (ArrayBase<S, Ix1>, Same<'t, S::Elem, D, Ix1>)
            where [S: DataOwned, S::Elem: Clone]
        {
            let shapes = call.tape.own((self.raw_dim(), Ix1(self.len())));
            (self.into_flat(), reshaped(shapes, Order::RowMajor, call.tape))
        }

        fn differentiable_into_owned['t](self, call: Call<'t, Takes>) -> (Array<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S::Elem: Clone]
        {
            (self.into_owned(), copied(call.tape))
        }

        fn differentiable_to_shared['t](&self, call: Call<'t>) -> (ArcArray<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S::Elem: Clone]
        {
            (self.to_shared(), copied(call.tape))
        }

        fn differentiable_into_shared['t](self, call: Call<'t, Takes>) -> (ArcArray<S::Elem, D>, Same<'t, S::Elem, D>)
            where [S: DataOwned, S::Elem: Clone]
        {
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
            (raw, First::new(call.tape, move |(seed, _), sink| back.call(seed, sink)))
        }

        fn differentiable_into_raw_vec['t](self, call: Call<'t, Takes>)
            -> (Vec<A>, First<'t, Vec<A::Tangent>, Of<A, D>>)
        {
            let ((list, _), back) = self.differentiable_into_raw_vec_and_offset(call);
            (list, First::new(call.tape, move |seed, sink| back.call((seed, None), sink)))
        }
    }
}

extension! {
    ScalarRule<A: Differentiable> for Array<A, Ix0> {
        fn differentiable_into_scalar['t](self, call: Call<'t, Takes>) -> (A, First<'t, A::Tangent, Of<A, Ix0>>) {
            (self.into_scalar(), First::new(call.tape, |seed, sink| give(sink, ndarray::arr0(seed))))
        }
    }
}

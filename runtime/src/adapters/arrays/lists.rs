//! What the macro makes of `mapv`, `Zip` and their kin: it lists the elements of each array, runs
//! one loop over the lists, and makes arrays of the results.

use super::adjoint::{from_list, give, give_summed, open_unless_zero, padded, taken};
use super::backs::{First, Fixed, Of, Seed, linear};
use super::tangents::put;
use super::walk::{Outline, Walk, outline, strides_of};
use super::zips::{Reordered, Reordering, Stride, outline_of_parts, walk_of_lanes};
use super::{ArraySink, Rank, Storage, pool};
use crate::adapters::standard::clones::only_if_copied;
use crate::data::{Differentiable, Sequence, Shape, Tangent, not_a_number};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::steady::PureIndex;
use crate::linear::sweep::{Back3, record3};
use crate::linear::twins::call::{Call, Writes};
use crate::tape::Tape;
use core::any::{Any, TypeId};
use core::ops::{Deref, DerefMut};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, Axis, DataMut, DataOwned, Ix1, NdProducer, ShapeBuilder,
    aview_mut1, aview1,
};

/// Unlike that of a `Vec`, its adjoint comes from the pool.
pub struct List<'a, T> {
    borrowed: &'a [T],
    owned: Vec<T>,
}

impl<T> List<'_, T> {
    fn owned(owned: Vec<T>) -> Self {
        List { borrowed: &[], owned }
    }

    /// Room for a result at each step of `walk`.
    pub fn for_results<D: Rank>(walk: &Walk<D>) -> Self {
        List::owned(Vec::with_capacity(walk.count()))
    }

    /// The macro takes this for a store at `_at`, which has to be the next position.
    #[inline(always)]
    pub fn put_result(&mut self, _at: usize, result: T) {
        self.owned.push(result);
    }
}

impl<T> PureIndex for List<'_, T> {}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        if self.borrowed.is_empty() { &self.owned } else { self.borrowed }
    }
}

/// Only a list that owns its elements is written.
impl<T> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.owned
    }
}

impl<T: Differentiable> Sequence for List<'_, T> {
    type Item = T;

    #[inline(always)]
    fn items(&self) -> &[T] {
        self
    }
}

/// It never reaches an entry point, so it shows no floats.
impl<T: Differentiable> Differentiable for List<'_, T> {
    type Tangent = Seed<T, Ix1>;
    not_a_number!();

    fn filled_tangent(&self, _: f64) -> Self::Tangent {
        Tangent::lazy_zero()
    }

    fn fits_tangent(&self, _: &Self::Tangent) -> bool {
        true
    }

    fn shape_of_floats(&self) -> Shape {
        Shape::Tuple(Vec::new())
    }

    fn visit_floats(&self, _: &mut impl FnMut(f64, f64)) {}
}

fn arranged<'a, A, D: Rank, E: Rank>(
    array: &'a ArrayRef<A, D>,
    walk: &Walk<E>,
) -> ArrayView<'a, A, E> {
    walk.arrange(array.broadcast(walk.shape.clone()).expect("the outlines have been zipped"))
}

fn copied<A: Clone, D: Rank>(array: ArrayView<A, D>) -> Vec<A> {
    let mut list = Vec::with_capacity(array.len());
    for row in array.rows() {
        match row.as_slice() {
            Some(row) => list.extend_from_slice(row),
            None => list.extend((0..row.len()).map(|at| row[at].clone())),
        }
    }
    list
}

extension! {
    Listing<A, D: Rank> for ArrayRef<A, D> {
        fn walk_to_map(&self) -> Walk<D> {
            Walk::of_map(self)
        }

        fn walk_to_fold(&self) -> Walk<D> {
            Walk::of_fold(self)
        }

        // `mapv_into_any` works in place if the type of its results allows it.
        fn walk_to_convert[B: 'static](&self, _: &List<B>) -> Walk<D> where [A: 'static] {
            if TypeId::of::<A>() == TypeId::of::<B>() { Walk::of_fold(self) } else { Walk::of_map(self) }
        }

        fn walk_to_update[E: Rank](&self, other: Outline<E>) -> Walk<D> {
            Walk::of_update(self, other)
        }

        fn walk_to_accumulate(&self, axis: Axis) -> Walk<D> {
            Walk::of_accumulation(self, axis)
        }

        fn walk_to_map_axis(&self, axis: Axis) -> Walk<D::Smaller> {
            walk_of_lanes(self, axis)
        }

        fn walk_outline(&self) -> Outline<D> {
            outline(self)
        }

        // Broadcast to the shape of the walk.
        fn walk_shared[E: Rank](&self, walk: &Walk<E>) -> List<'_, A> where [A: Clone] {
            let array = arranged(self, walk);
            let borrowed = array.to_slice().map(|borrowed| List { borrowed, owned: Vec::new() });
            borrowed.unwrap_or_else(|| List::owned(copied(array)))
        }

        fn walk_copied['a](&self, walk: &Walk<D>) -> List<'a, A> where [A: Clone] {
            List::owned(copied(walk.arrange(self.view())))
        }

        fn walk_stored(&mut self, list: List<A>, walk: &Walk<D>) -> () where [A: Clone] {
            self.assign(&walk.restore(list.owned));
        }
    }
}

extension! {
    TotalledElements<A, D: Rank> for ArrayRef<A, D> {
        fn items_of_total(&self) -> ndarray::iter::Iter<'_, A, D> {
            self.iter()
        }
    }
}

extension! {
    OutlinedParts<P: NdProducer> for P {
        fn walk_outline_of_parts(&self) -> Outline<P::Dim> where [P::Stride: Stride] {
            outline_of_parts(self)
        }
    }
}

extension! {
    ReorderedParts<I: Iterator> for I {
        fn walk_reordered(self, order: Reordering) -> Reordered<I> {
            order.apply(self)
        }
    }
}

/// The array that a lazy list is a walk through, unless that is zero.
fn restored<G: Tangent, D: Rank>(list: Array<G, Ix1>, walk: &Walk<D>) -> Option<Array<G, D>> {
    (!list.is_empty()).then(|| walk.restore(padded(list, walk.count())))
}

fn unlisted<'t, G: Tangent, D: Rank, E: Rank>(
    shape: D,
    walk: &Walk<E>,
    tape: &'t Tape,
) -> First<'t, Array<G, Ix1>, ArrayRef<G, D>> {
    let (shape, walk) = tape.own((shape, walk.clone()));
    First::new(
        tape,
        linear!(
            |seed, sink| give_summed(sink, shape, restored(seed, walk)?),
            from_list(pool::list(&arranged(&open_unless_zero(sink, shape)?, walk)))
        ),
    )
}

type Unlisted<'t, A, Root> = First<'t, Seed<A, Ix1>, Root>;
type Stored<'t, A, Root> = Back3<'t, (), Root, Of<A, Ix1>, Fixed>;

fn stored<'t, G: Tangent, D: Rank>(
    walk: &Walk<D>,
    tape: &'t Tape,
) -> Back3<'t, (), ArrayRef<G, D>, ArrayRef<G, Ix1>, Fixed> {
    let walk = tape.own(walk.clone());
    record3(
        tape,
        linear!(
            |(), (array, list, _)| give(list, from_list(walk.list(taken(array, &walk.shape)?))),
            put(array, restored(list.copied(), walk))
        ),
    )
}

extension! {
    ListingRules<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_walk_shared['t, E: Rank](&self, walk: &Walk<E>, call: Call<'t>)
            -> (List<'_, A>, Unlisted<'t, A, Of<A, D>>) where [A: Clone]
        {
            only_if_copied::<A>();
            (self.walk_shared(walk), unlisted(self.raw_dim(), walk, call.tape))
        }

        fn differentiable_walk_copied['a, 't](&self, walk: &Walk<D>, call: Call<'t>)
            -> (List<'a, A>, Unlisted<'t, A, Of<A, D>>) where [A: Clone]
        {
            only_if_copied::<A>();
            (self.walk_copied(walk), unlisted(self.raw_dim(), walk, call.tape))
        }

        fn differentiable_walk_stored['t](&mut self, list: List<A>, walk: &Walk<D>, call: Call<'t, Writes>)
            -> ((), Stored<'t, A, Of<A, D>>) where [A: Clone]
        {
            only_if_copied::<A>();
            (self.walk_stored(list, walk), stored(walk, call.tape))
        }
    }
}

// `Zip` takes slices too.
extension! {
    SliceListing<A> for [A] {
        fn walk_outline(&self) -> Outline<Ix1> {
            outline(&aview1(self))
        }

        fn walk_shared[E: Rank](&self, walk: &Walk<E>) -> List<'_, A> where [A: Clone] {
            match walk.shape.ndim() == 1 && walk.count() == self.len() {
                true => List { borrowed: self, owned: Vec::new() },
                false => List::owned(copied(arranged(&aview1(self), walk))),
            }
        }

        fn walk_copied['a](&self, _: &Walk<Ix1>) -> List<'a, A> where [A: Clone] {
            List::owned(self.to_vec())
        }

        fn walk_stored(&mut self, list: List<A>, _: &Walk<Ix1>) -> () where [A: Clone] {
            self.clone_from_slice(&list);
        }
    }
}

/// Runs `run` with the adjoint of a slice as that of an array.
pub(super) fn as_array<G: Tangent, R>(
    sink: Sink<'_, [G]>,
    length: usize,
    run: impl FnOnce(ArraySink<'_, G, Ix1>) -> R,
) -> R {
    match sink.open(length) {
        Some(adjoint) => run(Sink::Exact(&mut aview_mut1(adjoint))),
        None => run(Sink::None),
    }
}

extension! {
    SliceListingRules<A: Differentiable> for [A] {
        fn differentiable_walk_shared['t, E: Rank](&self, walk: &Walk<E>, call: Call<'t>)
            -> (List<'_, A>, Unlisted<'t, A, [A::Tangent]>) where [A: Clone]
        {
            only_if_copied::<A>();
            let (length, back) = (self.len(), unlisted(Ix1(self.len()), walk, call.tape));
            let back = First::new(call.tape, move |way, all| as_array(all, length, |all| back.sweep(way, all)));
            (self.walk_shared(walk), back)
        }

        fn differentiable_walk_copied['a, 't](&self, walk: &Walk<Ix1>, call: Call<'t>)
            -> (List<'a, A>, Unlisted<'t, A, [A::Tangent]>) where [A: Clone]
        {
            (self.walk_copied(walk), self.differentiable_walk_shared(walk, call).1)
        }

        fn differentiable_walk_stored['t](&mut self, list: List<A>, walk: &Walk<Ix1>, call: Call<'t, Writes>)
            -> ((), Stored<'t, A, [A::Tangent]>) where [A: Clone]
        {
            only_if_copied::<A>();
            let (length, back) = (self.len(), stored(walk, call.tape));
            let back = record3(call.tape, move |way, (all, list, _)| {
                as_array(all, length, |all| back.0(way, (all, list, Sink::None)))
            });
            (self.walk_stored(list, walk), back)
        }
    }
}

extension! {
    Results<S: DataOwned, D: Rank> for ArrayBase<S, D> {
        fn from_walk(results: List<S::Elem>, walk: &Walk<D>) -> ArrayBase<S, D> {
            let array = walk.results(results.owned);
            let layout = array.raw_dim().strides(strides_of(&array));
            ArrayBase::from_shape_vec(layout, array.into_raw_vec_and_offset().0)
                .expect("the array had that layout")
        }

        // `mapv_into_any` gives back `array` itself, gaps and all, if it can hold the results.
        fn from_walk_into[T: DataMut](results: List<S::Elem>, walk: &Walk<D>, array: ArrayBase<T, D>)
            -> ArrayBase<S, D> where [S: 'static, S::Elem: 'static, T::Elem: Clone + 'static]
        {
            let (mut results, mut array) = (ArrayBase::from_walk(results, walk), array);
            if let Some(results) = <dyn Any>::downcast_mut::<Array<T::Elem, D>>(&mut results) {
                array.assign(results);
                *results = array.into_owned();
            }
            results
        }
    }
}

type Gathered<'t, A, D> = First<'t, Seed<A, D>, Of<A, Ix1>>;

fn gathered<'t, A: Differentiable, D: Rank>(walk: &Walk<D>, tape: &'t Tape) -> Gathered<'t, A, D> {
    let walk = tape.own(walk.clone());
    First::new(
        tape,
        linear!(
            |seed, results| give(results, from_list(walk.list(seed))),
            restored(results.copied(), walk)?
        ),
    )
}

pub trait ResultRules<S: Storage + DataOwned, D: Rank> {
    #[inline]
    fn differentiable_from_walk<'t>(
        results: List<S::Elem>,
        walk: &Walk<D>,
        call: Call<'t>,
    ) -> (ArrayBase<S, D>, Gathered<'t, S::Elem, D>) {
        (ArrayBase::from_walk(results, walk), gathered::<S::Elem, D>(walk, call.tape))
    }

    fn differentiable_from_walk_into<'t, T: DataMut<Elem: Clone + 'static>>(
        results: List<S::Elem>,
        walk: &Walk<D>,
        array: ArrayBase<T, D>,
        call: Call<'t>,
    ) -> (ArrayBase<S, D>, Gathered<'t, S::Elem, D>)
    where
        S: 'static,
        S::Elem: 'static,
    {
        (ArrayBase::from_walk_into(results, walk, array), gathered::<S::Elem, D>(walk, call.tape))
    }
}

impl<S: Storage + DataOwned, D: Rank> ResultRules<S, D> for ArrayBase<S, D> {}

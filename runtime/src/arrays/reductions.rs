//! Sums, products, moments and differences, of all elements or along an axis.

use super::adjoint::{give, open, shaped, target};
use super::backs::First;
use super::kept::Kept;
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::Real;
use crate::rules::call::Call;
use crate::tape::Tape;
use ndarray::{Array, ArrayRef, ArrayView1, ArrayViewMut1, Axis, RemoveAxis, Slice, Zip};
use num_traits::FromPrimitive;

type Reduced<'t, G, A, D> = First<'t, G, ArrayRef<A, D>>;
type Along<'t, A, D> = Reduced<'t, Array<A, <D as ndarray::Dimension>::Smaller>, A, D>;

/// Adds `term` to every element.
fn spread<A: Scalar, D: Rank>(sink: ArraySink<A, D>, shape: &D, term: A) {
    match target(sink, shape) {
        Some((mut sum, true)) => sum.mapv_inplace(|sum| sum + term),
        Some((mut sum, false)) => sum.fill(term),
        None => {}
    }
}

/// Adds each element of the seed, divided by `count`, to its lane.
fn spread_along<A: Scalar, D: Rank + RemoveAxis>(
    seed: Array<A, D::Smaller>,
    sink: ArraySink<A, D>,
    (shape, axis): &(D, Axis),
    count: usize,
) {
    let Some(mut seed) = shaped(seed, &shape.remove_axis(*axis)) else { return };
    if count > 1 {
        seed.mapv_inplace(|term| term / A::of_count(count));
    }
    let terms = seed.view().insert_axis(*axis);
    match target(sink, shape) {
        Some((mut sum, true)) => sum.zip_mut_with(&terms, |sum, &term| *sum = *sum + term),
        Some((mut sum, false)) => sum.assign(&terms),
        None => {}
    }
    pool::recycle(seed);
}

/// `pull` gets each lane's seed unless that is zero, the lane, and the lane's adjoint.
fn by_lanes<'t, A: Scalar, D: Rank + RemoveAxis>(
    array: &ArrayRef<A, D>,
    axis: Axis,
    tape: &'t Tape,
    pull: impl Fn(A, ArrayView1<A>, ArrayViewMut1<A>) + Copy + 't,
) -> Along<'t, A, D> {
    let kept = Kept::of(array, tape);
    First::new(tape, move |seed, sink| {
        let (array, shape) = (kept.view(), kept.view().raw_dim());
        if let Some((seed, mut sum)) =
            shaped(seed, &shape.remove_axis(axis)).zip(open(sink, &shape))
        {
            Zip::from(&seed).and(array.lanes(axis)).and(sum.lanes_mut(axis)).for_each(
                |&g: &A, lane, sum| {
                    if !g.is_zero() {
                        pull(g, lane, sum);
                    }
                },
            );
        }
    })
}

/// As [`by_lanes`], with all the elements as one lane.
fn as_one_lane<'t, A: Scalar, D: Rank>(
    array: &ArrayRef<A, D>,
    tape: &'t Tape,
    pull: impl Fn(A, ArrayView1<A>, ArrayViewMut1<A>) + Copy + 't,
) -> Reduced<'t, A, A, D> {
    let kept = Kept::of(array, tape);
    First::new(tape, move |seed: A, sink| {
        if !seed.is_zero() {
            let array = kept.view();
            let mut terms = pool::filled(ndarray::Ix1(array.len()), A::lazy_zero());
            pull(seed, array.flatten().view(), terms.view_mut());
            give(sink, super::adjoint::from_list(super::adjoint::into_list(terms)));
        }
    })
}

/// It divides by nothing, so it is right where a factor is zero.
fn pull_product<A: Scalar>(seed: A, factors: ArrayView1<A>, mut sum: ArrayViewMut1<A>) {
    let running =
        |product: &mut A, &factor: &A| Some(core::mem::replace(product, *product * factor));
    let before: Vec<A> = factors.iter().scan(A::one(), running).collect();
    let mut behind = A::one();
    for at in (0..factors.len()).rev() {
        sum[at] = sum[at] + seed * (before[at] * behind).conjugate();
        behind = behind * factors[at];
    }
}

/// For the variance, or for its root.
fn pull_moment<F: Real>(
    seed: F,
    ddof: F,
    is_root: bool,
    lane: ArrayView1<F>,
    mut sum: ArrayViewMut1<F>,
) {
    let count = F::of_count(lane.len());
    // The second pass takes out the rounding of the first, which a large mean would magnify.
    let rough = lane.sum() / count;
    let rest = lane.fold(F::zero(), |sum, &x| sum + (x - rough)) / count;
    let offset = |x: F| x - rough - rest;
    let scale = match is_root {
        true => {
            seed / (lane.fold(F::zero(), |sum, &x| sum + offset(x).powi(2)) * (count - ddof)).sqrt()
        }
        false => (seed + seed) / (count - ddof),
    };
    sum.zip_mut_with(&lane, |sum, &x| *sum += scale * offset(x));
}

macro_rules! moments {
    ($($twin:ident = $all:ident, $twin_along:ident = $along:ident: $is_root:literal;)*) => {
        extension! {
            Moments<F: Real, D: Rank> for ArrayRef<F, D> {$(
                fn $twin['t](&self, ddof: F, call: Call<'t>) -> (F, Reduced<'t, F, F, D>)
                    where [F: FromPrimitive]
                {
                    let pull = move |seed, lane: ArrayView1<F>, sum: ArrayViewMut1<F>| pull_moment(seed, ddof, $is_root, lane, sum);
                    (self.$all(ddof), as_one_lane(self, call.tape, pull))
                }
                fn $twin_along['t](&self, axis: Axis, ddof: F, call: Call<'t>) -> (Array<F, D::Smaller>, Along<'t, F, D>)
                    where [F: FromPrimitive, D: RemoveAxis]
                {
                    let pull = move |seed, lane: ArrayView1<F>, sum: ArrayViewMut1<F>| pull_moment(seed, ddof, $is_root, lane, sum);
                    (self.$along(axis, ddof), by_lanes(self, axis, call.tape, pull))
                }
            )*}
        }
    };
}

moments! {
    differentiable_var = var, differentiable_var_axis = var_axis: false;
    differentiable_std = std, differentiable_std_axis = std_axis: true;
}

extension! {
    Reductions<A: Scalar, D: Rank> for ArrayRef<A, D> {
        fn differentiable_sum['t](&self, call: Call<'t>) -> (A, Reduced<'t, A, A, D>) {
            let shape = call.tape.own(self.raw_dim());
            (self.sum(), First::new(call.tape, move |seed, sink| spread(sink, shape, seed)))
        }

        fn differentiable_mean['t](&self, call: Call<'t>) -> (Option<A>, Reduced<'t, Option<A>, A, D>)
            where [A: FromPrimitive]
        {
            let shape = call.tape.own(self.raw_dim());
            let back = First::new(call.tape, move |seed: Option<A>, sink| {
                if let Some(seed) = seed {
                    spread(sink, shape, seed / A::of_count(shape.size()));
                }
            });
            (self.mean(), back)
        }

        fn differentiable_product['t](&self, call: Call<'t>) -> (A, Reduced<'t, A, A, D>) {
            (self.product(), as_one_lane(self, call.tape, pull_product))
        }

        fn differentiable_sum_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D::Smaller>, Along<'t, A, D>) where [D: RemoveAxis]
        {
            let lanes = call.tape.own((self.raw_dim(), axis));
            (self.sum_axis(axis), First::new(call.tape, move |seed, sink| spread_along(seed, sink, lanes, 1)))
        }

        fn differentiable_mean_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Option<Array<A, D::Smaller>>, Reduced<'t, Option<Array<A, D::Smaller>>, A, D>)
            where [A: FromPrimitive, D: RemoveAxis]
        {
            let lanes = call.tape.own((self.raw_dim(), axis));
            let back = First::new(call.tape, move |seed: Option<_>, sink| {
                if let Some(seed) = seed {
                    spread_along(seed, sink, lanes, lanes.0[axis.0]);
                }
            });
            (self.mean_axis(axis), back)
        }

        fn differentiable_product_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D::Smaller>, Along<'t, A, D>) where [D: RemoveAxis]
        {
            (self.product_axis(axis), by_lanes(self, axis, call.tape, pull_product))
        }

        fn differentiable_cumprod['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D>, Reduced<'t, Array<A, D>, A, D>) where [A: core::ops::MulAssign, D: RemoveAxis]
        {
            let value = self.cumprod(axis);
            let (factors, products) = (Kept::of(self, call.tape), Kept::of(&value, call.tape));
            let back = First::new(call.tape, move |seed, sink| {
                let (factors, products) = (factors.view(), products.view());
                let Some(mut seed) = shaped(seed, &factors.raw_dim()) else { return };
                let scaled = |g: A, by: A| if g.is_zero() { g } else { g * by.conjugate() };
                let lanes = Zip::from(seed.lanes_mut(axis)).and(factors.lanes(axis)).and(products.lanes(axis));
                lanes.for_each(|mut g, factors, products| {
                    for at in (1..g.len()).rev() {
                        g[at - 1] = g[at - 1] + scaled(g[at], factors[at]);
                        g[at] = scaled(g[at], products[at - 1]);
                    }
                });
                give(sink, seed);
            });
            (value, back)
        }

        fn differentiable_diff['t](&self, times: usize, axis: Axis, call: Call<'t>)
            -> (Array<A, D>, Reduced<'t, Array<A, D>, A, D>)
        {
            let value = self.diff(times, axis);
            let shape = call.tape.own(value.raw_dim());
            let back = First::new(call.tape, move |seed, sink| {
                let widen = |later: Array<A, D>, _| {
                    let mut shape = later.raw_dim();
                    shape[axis.0] += 1;
                    let mut earlier = pool::filled(shape, A::lazy_zero());
                    earlier.slice_axis_mut(axis, Slice::from(1..)).assign(&later);
                    earlier.slice_axis_mut(axis, Slice::from(..-1)).zip_mut_with(&later, |g, &it| *g = *g - it);
                    pool::recycle(later);
                    earlier
                };
                if let Some(seed) = shaped(seed, shape) {
                    give(sink, (0..times).fold(seed, widen));
                }
            });
            (value, back)
        }
    }
}

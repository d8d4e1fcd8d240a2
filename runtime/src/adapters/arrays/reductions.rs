//! Sums, products, moments and differences, of all elements or along an axis.

use super::adjoint::{add_spread, add_summed, full, give, open_unless_zero, shaped, total_of};
use super::backs::{First, Leading, Sweep, linear};
use super::kept::Kept;
use super::kinks::{of_deviation, positions, with_kinks};
use super::lanes::{as_one_lane, by_lanes};
use super::tangents::{relisted, times, times_conjugate};
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::{Real, Tangent};
use crate::dense::reductions::{Moment, Product};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::Way;
use crate::linear::twins::call::Call;
use ndarray::{Array, ArrayRef, Axis, RemoveAxis, Slice, Zip, aview0};
use num_traits::FromPrimitive;

type Reduced<'t, G, A, D> = First<'t, G, ArrayRef<A, D>>;
type Along<'t, A, D> = Reduced<'t, Array<A, <D as ndarray::Dimension>::Smaller>, A, D>;

/// The sum of an array of this shape.
pub struct Total<'t, D>(&'t D);

impl<D> Clone for Total<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Total<'_, D> {}

impl<A: Scalar, D: Rank> Sweep<A, ArrayRef<A, D>> for Total<'_, D> {
    #[inline]
    fn sweep(self, way: Way<A>, sink: ArraySink<A, D>) -> Option<A> {
        match way {
            Way::Pull(seed, _) => add_spread(sink, self.0, &aview0(&seed)),
            Way::Push(_) => return Some(total_of(&open_unless_zero(sink, self.0)?)),
        }
        None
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
    add_spread(sink, shape, &seed.view().insert_axis(*axis));
    pool::recycle(seed);
}

/// The transpose of [`spread_along`].
fn gather_along<A: Scalar, D: Rank + RemoveAxis>(
    sink: ArraySink<A, D>,
    (shape, axis): &(D, Axis),
    count: usize,
) -> Option<Array<A, D::Smaller>> {
    let (mut sums, mut kept) = (Array::lazy_zero(), shape.clone());
    kept[axis.0] = 1;
    add_summed(Sink::Lazy(&mut sums), &kept, &open_unless_zero(sink, shape)?);
    Some(relisted(sums.mapv_into(|sum: A| sum / A::of_count(count))))
}

/// Through the running `products` of `factors` along `axis`.
fn sweep_products<A: Scalar, D: Rank>(
    way: Way<Array<A, D>>,
    mut sink: ArraySink<A, D>,
    [factors, products]: [&ArrayRef<A, D>; 2],
    axis: Axis,
) -> Option<Array<A, D>> {
    let shape = factors.raw_dim();
    let lanes = || Zip::from(factors.lanes(axis)).and(products.lanes(axis));
    match way {
        Way::Pull(seed, second_order) => {
            if let Some(terms) = second_order.and_then(|it| it.exchange_whole(&seed)) {
                give(sink.reborrow(), terms);
            }
            let mut seed = shaped(seed, &shape)?;
            lanes().and(seed.lanes_mut(axis)).for_each(|factors, products, mut g| {
                for at in (1..g.len()).rev() {
                    g[at - 1] = g[at - 1] + times_conjugate(g[at], factors[at]);
                    g[at] = times_conjugate(g[at], products[at - 1]);
                }
            });
            give(sink, seed);
            None
        }
        Way::Push(second_order) => {
            let mut tangent = full(sink.copied(), &shape);
            let of_factors = second_order.map(|curvature| (curvature, tangent.clone()));
            lanes().and(tangent.lanes_mut(axis)).for_each(|factors, products, mut d| {
                for at in 1..d.len() {
                    d[at] = times(d[at - 1], factors[at]) + times(d[at], products[at - 1]);
                }
            });
            if let Some((curvature, of_factors)) = of_factors {
                curvature.make_whole_terms(|seed: &Array<A, D>| {
                    let mut terms = full(seed.clone(), &shape);
                    let all = lanes().and(of_factors.lanes(axis)).and(tangent.lanes(axis));
                    // The loop of the reverse sweep, on a running adjoint and its tangent.
                    all.and(terms.lanes_mut(axis)).for_each(|x, y, dx, dy, mut g| {
                        let mut moved = A::lazy_zero();
                        for at in (1..g.len()).rev() {
                            let adjoint = g[at];
                            g[at - 1] = g[at - 1] + times_conjugate(adjoint, x[at]);
                            g[at] = times_conjugate(moved, y[at - 1])
                                + times_conjugate(adjoint, dy[at - 1]);
                            moved =
                                times_conjugate(moved, x[at]) + times_conjugate(adjoint, dx[at]);
                        }
                        g.first_mut().into_iter().for_each(|first| *first = moved);
                    });
                    terms
                });
            }
            Some(tangent)
        }
    }
}

macro_rules! moments {
    ($($twin:ident = $all:ident, $twin_along:ident = $along:ident: $is_root:literal;)*) => {
        extension! {
            Moments<F: Real, D: Rank> for ArrayRef<F, D> {$(
                fn $twin['t](&self, ddof: F, call: Call<'t>) -> (F, Reduced<'t, F, F, D>)
                    where [F: FromPrimitive]
                {
                    let value = self.$all(ddof);
                    let mut back = as_one_lane(self, call.tape, Moment::<F, $is_root>(ddof));
                    if $is_root && call.curves() && value.is_zero() {
                        let kink = of_deviation(self.iter().zip(0..self.len()), ddof);
                        back = with_kinks(back, Vec::from_iter(kink), (self.len(), F::zero()), call.tape);
                    }
                    (value, back)
                }
                fn $twin_along['t](&self, axis: Axis, ddof: F, call: Call<'t>) -> (Array<F, D::Smaller>, Along<'t, F, D>)
                    where [F: FromPrimitive, D: RemoveAxis]
                {
                    let value = self.$along(axis, ddof);
                    let mut back = by_lanes(self, axis, call.tape, Moment::<F, $is_root>(ddof));
                    if $is_root && call.curves() && value.iter().any(F::is_zero) {
                        let positions = positions(self);
                        let lanes = self.lanes(axis).into_iter().zip(positions.lanes(axis));
                        let kinks = lanes.enumerate().filter_map(|(output, (lane, positions))| {
                            Some(of_deviation(lane.iter().zip(positions.iter().copied()), ddof)?.of(output))
                        });
                        back = with_kinks(back, kinks.collect(), (self.len(), Array::zeros(value.raw_dim())), call.tape);
                    }
                    (value, back)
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
        fn differentiable_sum['t](&self, call: Call<'t>) -> (A, Leading<A, ArrayRef<A, D>, Total<'t, D>>) {
            (self.sum(), Leading::of(Total(call.tape.own(self.raw_dim()))))
        }

        fn differentiable_mean['t](&self, call: Call<'t>) -> (Option<A>, Reduced<'t, Option<A>, A, D>)
            where [A: FromPrimitive]
        {
            let (total, count) = (Total(call.tape.own(self.raw_dim())), A::of_count(self.len()));
            let back = First::new(call.tape, linear!(
                |seed: Option<A>, sink| total.sweep(Way::Pull(seed? / count, None), sink),
                Some(total.sweep(Way::<A>::Push(None), sink)? / count)
            ));
            (self.mean(), back.only_if(!self.is_empty()))
        }

        fn differentiable_product['t](&self, call: Call<'t>) -> (A, Reduced<'t, A, A, D>) {
            (self.product(), as_one_lane(self, call.tape, Product))
        }

        fn differentiable_sum_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D::Smaller>, Along<'t, A, D>) where [D: RemoveAxis]
        {
            let lanes = call.tape.own((self.raw_dim(), axis));
            let back = First::new(call.tape, linear!(
                |seed, sink| spread_along(seed, sink, lanes, 1),
                gather_along(sink, lanes, 1)?
            ));
            (self.sum_axis(axis), back)
        }

        fn differentiable_mean_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Option<Array<A, D::Smaller>>, Reduced<'t, Option<Array<A, D::Smaller>>, A, D>)
            where [A: FromPrimitive, D: RemoveAxis]
        {
            let lanes = call.tape.own((self.raw_dim(), axis));
            let back = First::new(call.tape, linear!(
                |seed: Option<_>, sink| spread_along(seed?, sink, lanes, lanes.0[lanes.1.0]),
                gather_along(sink, lanes, lanes.0[lanes.1.0])
            ));
            (self.mean_axis(axis), back.only_if(self.len_of(axis) > 0))
        }

        fn differentiable_product_axis['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D::Smaller>, Along<'t, A, D>) where [D: RemoveAxis]
        {
            (self.product_axis(axis), by_lanes(self, axis, call.tape, Product))
        }

        fn differentiable_cumprod['t](&self, axis: Axis, call: Call<'t>)
            -> (Array<A, D>, Reduced<'t, Array<A, D>, A, D>) where [A: core::ops::MulAssign, D: RemoveAxis]
        {
            let value = self.cumprod(axis);
            let (factors, products) = (Kept::of(self, call.tape), Kept::of(&value, call.tape));
            let back = First::new(call.tape, move |way, sink| {
                sweep_products(way, sink, [&factors.view(), &products.view()], axis)
            });
            (value, back)
        }

        fn differentiable_diff['t](&self, order: usize, axis: Axis, call: Call<'t>)
            -> (Array<A, D>, Reduced<'t, Array<A, D>, A, D>)
        {
            let value = self.diff(order, axis);
            let shape = call.tape.own(value.raw_dim());
            let back = First::new(call.tape, linear!(|seed, sink| {
                let widen = |later: Array<A, D>, _| {
                    let mut shape = later.raw_dim();
                    shape[axis.0] += 1;
                    let mut earlier = pool::filled(shape, A::lazy_zero());
                    earlier.slice_axis_mut(axis, Slice::from(1..)).assign(&later);
                    earlier.slice_axis_mut(axis, Slice::from(..-1)).zip_mut_with(&later, |g, &it| *g = *g - it);
                    pool::recycle(later);
                    earlier
                };
                give(sink, (0..order).fold(shaped(seed, shape)?, widen));
            }, {
                let mut wider = shape.clone();
                wider[axis.0] += order;
                open_unless_zero(sink, &wider)?.diff(order, axis)
            }));
            (value, back)
        }
    }
}

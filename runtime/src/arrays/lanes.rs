//! The reductions that are not linear, one lane at a time.

use super::adjoint::{full, give, open, shaped};
use super::backs::First;
use super::kept::Kept;
use super::tangents::{relisted, times, times_conjugate};
use super::{Rank, Scalar, pool};
use crate::data::{Real, Tangent};
use crate::rules::floats::n;
use crate::rules::zeros::over;
use crate::sweep::Way;
use crate::tape::Tape;
use ndarray::{Array, Array1, ArrayRef, ArrayView1, ArrayViewMut1, Axis, Ix1, RemoveAxis, Zip};

/// A function from a lane to a number. Its seed is never zero.
pub(super) trait Reduction<A: Scalar>: Copy + 'static {
    /// Adds to the lane's adjoint.
    fn pull(self, seed: A, lane: ArrayView1<A>, sum: ArrayViewMut1<A>);

    /// The tangent of what `pull` adds.
    fn terms(self, seed: A, lane: ArrayView1<A>, tangent: ArrayView1<A>) -> Array1<A>;

    fn pulled(self, seed: A, lane: ArrayView1<A>) -> Array1<A> {
        let mut sum = pool::filled(Ix1(lane.len()), A::lazy_zero());
        self.pull(seed, lane, sum.view_mut());
        sum
    }

    fn push(self, lane: ArrayView1<A>, tangent: ArrayView1<A>) -> A {
        let slopes = self.pulled(A::one(), lane);
        let add = |sum: A, &tangent: &A, slope: &A| sum + times(tangent, slope.conjugate());
        let sum = Zip::from(tangent).and(&slopes).fold(A::lazy_zero(), add);
        pool::recycle(slopes);
        sum
    }

    /// As `terms`, for any seed and tangent. It is empty if either is zero.
    fn lazy_terms(self, seed: A, lane: ArrayView1<A>, tangent: ArrayView1<A>) -> Array1<A> {
        match seed.is_zero() || tangent.iter().all(A::is_zero) {
            true => Array::lazy_zero(),
            false => self.terms(seed, lane, tangent),
        }
    }
}

pub(super) fn by_lanes<'t, A: Scalar, D: Rank + RemoveAxis>(
    array: &ArrayRef<A, D>,
    axis: Axis,
    tape: &'t Tape,
    rule: impl Reduction<A>,
) -> First<'t, Array<A, D::Smaller>, ArrayRef<A, D>> {
    let kept = Kept::of(array, tape);
    First::new(tape, move |way, mut sink| {
        let (array, shape) = (kept.view(), kept.view().raw_dim());
        let (lanes, reduced) = (array.lanes(axis), shape.remove_axis(axis));
        match way {
            Way::Pull(seed, second_order) => {
                if let Some(terms) = second_order.and_then(|it| it.exchange_whole(&seed)) {
                    give(sink.reborrow(), terms);
                }
                let (seed, mut sum) = (shaped(seed, &reduced)?, open(sink, &shape)?);
                Zip::from(&seed).and(lanes).and(sum.lanes_mut(axis)).for_each(
                    |&g: &A, lane, sum| {
                        if !g.is_zero() {
                            rule.pull(g, lane, sum);
                        }
                    },
                );
                None
            }
            Way::Push(second_order) => {
                let tangent = full(sink.copied(), &shape);
                let both = || Zip::from(lanes.clone()).and(tangent.lanes(axis));
                if let Some(curvature) = second_order {
                    curvature.make_whole_terms(|seed: &Array<A, D::Smaller>| {
                        let seed = full(seed.clone(), &reduced);
                        let mut terms = pool::filled(shape.clone(), A::lazy_zero());
                        both().and(&seed).and(terms.lanes_mut(axis)).for_each(
                            |lane, tangent, &g, mut sum| {
                                super::adjoint::add(&mut sum, rule.lazy_terms(g, lane, tangent));
                            },
                        );
                        terms
                    });
                }
                Some(both().map_collect(|lane, tangent| rule.push(lane, tangent)))
            }
        }
    })
}

/// As [`by_lanes`], with all the elements as one lane.
pub(super) fn as_one_lane<'t, A: Scalar, D: Rank>(
    array: &ArrayRef<A, D>,
    tape: &'t Tape,
    rule: impl Reduction<A>,
) -> First<'t, A, ArrayRef<A, D>> {
    let kept = Kept::of(array, tape);
    First::new(tape, move |way: Way<A>, mut sink| {
        let array = kept.view();
        match way {
            Way::Pull(seed, second_order) => {
                if let Some(terms) =
                    second_order.and_then(|it| it.exchange_whole::<A, Array1<A>>(&seed))
                {
                    give(sink.reborrow(), relisted(terms));
                }
                if !seed.is_zero() {
                    give(sink, relisted(rule.pulled(seed, array.flatten().view())));
                }
                None
            }
            Way::Push(second_order) => {
                let (lane, tangent) =
                    (array.flatten(), full(relisted(sink.copied()), &Ix1(array.len())));
                if let Some(curvature) = second_order {
                    curvature.make_whole_terms(|&seed: &A| {
                        rule.lazy_terms(seed, lane.view(), tangent.view())
                    });
                }
                Some(rule.push(lane.view(), tangent.view()))
            }
        }
    })
}

/// It divides by nothing, so it is right where a factor is zero.
#[derive(Clone, Copy)]
pub(super) struct Product;

impl<A: Scalar> Reduction<A> for Product {
    fn pull(self, seed: A, factors: ArrayView1<A>, mut sum: ArrayViewMut1<A>) {
        let running = |product: &mut A, &factor: &A| {
            Some(core::mem::replace(product, times(*product, factor)))
        };
        let before: Vec<A> = factors.iter().scan(A::one(), running).collect();
        let mut behind = A::one();
        for at in (0..factors.len()).rev() {
            sum[at] = sum[at] + times_conjugate(seed, times(before[at], behind));
            behind = times(behind, factors[at]);
        }
    }

    fn terms(self, seed: A, factors: ArrayView1<A>, tangent: ArrayView1<A>) -> Array1<A> {
        let multiplied =
            |[a, da]: [A; 2], [b, db]: [A; 2]| [times(a, b), times(da, b) + times(db, a)];
        let running = |product: &mut [A; 2], at: usize| {
            Some(core::mem::replace(product, multiplied(*product, [factors[at], tangent[at]])))
        };
        let (one, all) = ([A::one(), A::lazy_zero()], 0..factors.len());
        let behind = Vec::from_iter(all.clone().rev().scan(one, running));
        let others = all.scan(one, running).zip(behind.into_iter().rev());
        others
            .map(|(before, behind)| times_conjugate(seed, multiplied(before, behind)[1]))
            .collect()
    }
}

/// The variance, or its root.
#[derive(Clone, Copy)]
pub(super) struct Moment<F, const IS_ROOT: bool> {
    pub(super) ddof: F,
}

/// In `f64`, so that a long lane keeps its digits.
fn sum_over<F: Real>(lane: ArrayView1<F>, term: impl Fn(F) -> f64) -> f64 {
    lane.fold(0.0, |sum, &x| sum + term(x))
}

/// Takes the mean of `lane` from a number. That leaves exactly zero if all are equal.
fn centring<F: Real>(lane: ArrayView1<F>) -> impl Fn(F) -> F + use<F> {
    let (first, count) = (lane.first().map_or(0.0, |x| x.widened()), lane.len() as f64);
    // The second pass takes out the rounding of the first, which a large mean would magnify.
    let rough = first + sum_over(lane, |x| x.widened() - first) / count;
    let rest = sum_over(lane, |x| x.widened() - rough) / count;
    move |x| n(x.widened() - rough - rest)
}

/// That of the offsets, with no overflow or underflow on the way.
fn norm<F: Real>(lane: ArrayView1<F>, offset: impl Fn(F) -> F) -> F {
    let square = sum_over(lane, |x| offset(x).widened().powi(2));
    n(match square.is_normal() {
        true => square.sqrt(),
        false => lane.fold(0.0, |norm, &x| offset(x).widened().hypot(norm)),
    })
}

impl<F: Real, const IS_ROOT: bool> Reduction<F> for Moment<F, IS_ROOT> {
    fn pull(self, seed: F, lane: ArrayView1<F>, mut sum: ArrayViewMut1<F>) {
        let (offset, freedom) = (centring(lane), F::of_count(lane.len()) - self.ddof);
        // Equal values have no offsets, and so a slope of 0, as a norm has at the origin.
        let divisor = if IS_ROOT { norm(lane, &offset) * freedom.sqrt() } else { freedom / n(2.0) };
        sum.zip_mut_with(&lane, |sum, &x| *sum += times(seed, over(offset(x), divisor)));
    }

    fn terms(self, seed: F, lane: ArrayView1<F>, tangent: ArrayView1<F>) -> Array1<F> {
        // The slopes of the variance are linear in the lane.
        if !IS_ROOT {
            return self.pulled(seed, tangent);
        }
        // Those of its root are the offsets over their norm, which moves only across them.
        let (offset, mut moved) = (centring(lane), tangent.mapv(centring(tangent)));
        let norm = norm(lane, &offset);
        if norm.is_zero() {
            return Array::lazy_zero();
        }
        let units = lane.mapv(|x| offset(x) / norm);
        let along =
            n(Zip::from(&units).and(&moved).fold(0.0, |sum, &a, &b| sum + times(a, b).widened()));
        let scale = seed / norm / (F::of_count(lane.len()) - self.ddof).sqrt();
        moved.zip_mut_with(&units, |it, &unit| *it = times(scale, *it - times(unit, along)));
        moved
    }
}

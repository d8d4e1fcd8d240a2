//! The reductions that are not linear, one lane at a time.

use super::adjoint::{full, give, open, shaped};
use super::backs::First;
use super::kept::Kept;
use super::tangents::{bent, relisted, times};
use super::{Rank, Scalar, pool};
use crate::data::{Real, Tangent};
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
            Way::Pull(seed, bend) => {
                if let Some(terms) = bend.and_then(|it| it.exchange_whole(&seed)) {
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
            Way::Push(bend) => {
                let tangent = full(sink.copied(), &shape);
                let both = || Zip::from(lanes.clone()).and(tangent.lanes(axis));
                if let Some(curvature) = bend {
                    curvature.bend_whole(|seed: &Array<A, D::Smaller>| {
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
            Way::Pull(seed, bend) => {
                if let Some(terms) = bend.and_then(|it| it.exchange_whole::<A, Array1<A>>(&seed)) {
                    give(sink.reborrow(), relisted(terms));
                }
                if !seed.is_zero() {
                    give(sink, relisted(rule.pulled(seed, array.flatten().view())));
                }
                None
            }
            Way::Push(bend) => {
                let (lane, tangent) =
                    (array.flatten(), full(relisted(sink.copied()), &Ix1(array.len())));
                if let Some(curvature) = bend {
                    curvature
                        .bend_whole(|&seed: &A| rule.lazy_terms(seed, lane.view(), tangent.view()));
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
        let running =
            |product: &mut A, &factor: &A| Some(core::mem::replace(product, *product * factor));
        let before: Vec<A> = factors.iter().scan(A::one(), running).collect();
        let mut behind = A::one();
        for at in (0..factors.len()).rev() {
            sum[at] = sum[at] + seed * (before[at] * behind).conjugate();
            behind = behind * factors[at];
        }
    }

    fn terms(self, seed: A, factors: ArrayView1<A>, tangent: ArrayView1<A>) -> Array1<A> {
        let multiplied = |[a, da]: [A; 2], [b, db]: [A; 2]| [a * b, times(da, b) + times(db, a)];
        let running = |product: &mut [A; 2], at: usize| {
            Some(core::mem::replace(product, multiplied(*product, [factors[at], tangent[at]])))
        };
        let (one, all) = ([A::one(), A::lazy_zero()], 0..factors.len());
        let behind = Vec::from_iter(all.clone().rev().scan(one, running));
        let others = all.scan(one, running).zip(behind.into_iter().rev());
        others.map(|(before, behind)| bent(seed, multiplied(before, behind)[1])).collect()
    }
}

/// The variance, or its root.
#[derive(Clone, Copy)]
pub(super) struct Moment<F, const IS_ROOT: bool> {
    pub(super) ddof: F,
}

/// Takes the mean of `lane` from a number.
fn centring<F: Real>(lane: ArrayView1<F>) -> impl Fn(F) -> F + use<F> {
    let count = F::of_count(lane.len());
    // The second pass takes out the rounding of the first, which a large mean would magnify.
    let rough = lane.sum() / count;
    let rest = lane.fold(F::zero(), |sum, &x| sum + (x - rough)) / count;
    move |x| x - rough - rest
}

impl<F: Real, const IS_ROOT: bool> Reduction<F> for Moment<F, IS_ROOT> {
    fn pull(self, seed: F, lane: ArrayView1<F>, mut sum: ArrayViewMut1<F>) {
        let (offset, freedom) = (centring(lane), F::of_count(lane.len()) - self.ddof);
        let scale = match IS_ROOT {
            true => {
                seed / (lane.fold(F::zero(), |sum, &x| sum + offset(x).powi(2)) * freedom).sqrt()
            }
            false => (seed + seed) / freedom,
        };
        sum.zip_mut_with(&lane, |sum, &x| *sum += scale * offset(x));
    }

    fn terms(self, seed: F, lane: ArrayView1<F>, tangent: ArrayView1<F>) -> Array1<F> {
        // The slopes of the variance are linear in the lane.
        if !IS_ROOT {
            return self.pulled(seed, tangent);
        }
        // Those of its root are the offsets over their norm, which moves only across them.
        let (offsets, mut moved) = (lane.mapv(centring(lane)), tangent.mapv(centring(tangent)));
        let inner = |other: &Array1<F>| {
            Zip::from(&offsets).and(other).fold(F::zero(), |sum, &a, &b| sum + a * b)
        };
        let (square, along) = (inner(&offsets), inner(&moved));
        let scale = seed / (square * (F::of_count(lane.len()) - self.ddof)).sqrt();
        moved.zip_mut_with(&offsets, |it, &offset| *it = scale * (*it - offset * (along / square)));
        moved
    }
}

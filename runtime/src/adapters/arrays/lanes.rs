//! The reductions that are not linear, one lane at a time.

use super::adjoint::{from_list, full, give, open, padded, shaped};
use super::backs::First;
use super::kept::Kept;
use super::{Rank, Scalar, pool};
use crate::dense::buffer::Buffer;
use crate::dense::reductions::Reduction;
use crate::linear::sweep::Way;
use crate::tape::Tape;
use core::mem;
use ndarray::{Array, ArrayRef, ArrayViewMut1, Axis, Dimension, RemoveAxis, Zip};

/// Shows the elements in row-major order.
#[inline]
fn listed<A: Scalar, D: Dimension, R>(array: &ArrayRef<A, D>, read: impl FnOnce(&[A]) -> R) -> R {
    match array.as_slice() {
        Some(list) => read(list),
        None => read(&Buffer::from(pool::list(array))),
    }
}

fn add_to_lane<A: Scalar>(mut sum: ArrayViewMut1<A>, terms: Buffer<A>) {
    sum.iter_mut().zip(&*terms).for_each(|(sum, &term)| sum.add_adjoint(term));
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
                            add_to_lane(sum, listed(&lane, |lane| rule.pulled(g, lane)));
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
                            |lane, tangent, &g, sum| {
                                let curved =
                                    |lane: &[A]| listed(&tangent, |it| rule.curved(g, lane, it));
                                add_to_lane(sum, listed(&lane, curved));
                            },
                        );
                        terms
                    });
                }
                Some(both().map_collect(|lane, tangent| {
                    listed(&lane, |lane| listed(&tangent, |it| rule.pushed(lane, it)))
                }))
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
        let term = |mut terms: Buffer<A>| from_list::<A, D>(mem::take(&mut terms));
        listed(&array, |lane| match way {
            Way::Pull(seed, second_order) => {
                let terms = second_order.and_then(|it| it.exchange_whole::<A, Buffer<A>>(&seed));
                if let Some(terms) = terms.filter(|it| !it.is_empty()) {
                    give(sink.reborrow(), term(terms));
                }
                if !seed.is_zero() {
                    give(sink, term(rule.pulled(seed, lane)));
                }
                None
            }
            Way::Push(second_order) => {
                let tangent = Buffer::from(padded(sink.copied(), lane.len()));
                if let Some(curvature) = second_order {
                    curvature.make_whole_terms(|&seed: &A| rule.curved(seed, lane, &tangent));
                }
                Some(rule.pushed(lane, &tangent))
            }
        })
    })
}

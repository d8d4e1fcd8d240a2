//! Functions of a row, and their slopes.

use super::lanes::{fold, sum_of};
use super::primitive::{n, times};
use crate::arrays::Scalar;
use crate::data::Real;

pub fn extreme<F: Real>(row: &[F], pick: impl Fn(F, F) -> F, of_none: F) -> F {
    row.first().map_or(of_none, |&first| fold(row, first, &pick, &pick))
}

pub fn shares<F: Real>(row: &[F], extreme: F, slopes: &mut [F]) {
    let share = F::of_count(row.iter().filter(|&&x| x == extreme).count()).recip();
    slopes.iter_mut().zip(row).for_each(|(d, &x)| *d = if x == extreme { share } else { n(0.0) });
}

pub fn cofactors<F: Real>(row: &[F], _: F, slopes: &mut [F]) {
    let (mut before, mut after) = (F::one(), F::one());
    for (slope, &x) in slopes.iter_mut().zip(row) {
        (*slope, before) = (before, times(before, x));
    }
    for (slope, &x) in slopes.iter_mut().zip(row).rev() {
        (*slope, after) = (times(*slope, after), times(after, x));
    }
}

pub fn cofactor_changes<F: Real>(row: &[F], tangents: &mut [F]) {
    let product = |(a, ta): (F, F), (b, tb): (F, F)| (times(a, b), times(ta, b) + times(tb, a));
    let (mut before, mut after) = (vec![(F::one(), F::zero())], (F::one(), F::zero()));
    (0..row.len()).for_each(|at| before.push(product(before[at], (row[at], tangents[at]))));
    for (at, t) in tangents.iter_mut().enumerate().rev() {
        (*t, after) = (product(before[at], after).1, product(after, (row[at], *t)));
    }
}

/// The mean and the variance, in two passes so that a large mean cancels nothing.
pub fn moments<F: Real>(row: &[F]) -> (F, F) {
    let count = F::of_count(row.len());
    let mean = sum_of(row, |x| x) / count;
    (mean, sum_of(row, |x| (x - mean) * (x - mean)) / count)
}

pub fn deviations<F: Real>(row: &[F], _: F, slopes: &mut [F]) {
    let count = F::of_count(row.len());
    let mean = sum_of(row, |x| x) / count;
    slopes.iter_mut().zip(row).for_each(|(slope, &x)| *slope = (x - mean) * n(2.0) / count);
}

//! Functions of a row, and their slopes.

use super::lanes::{fold, sum_of};
use super::primitive::n;
use crate::data::Real;
use crate::dense::element::Element;

pub fn extreme<F: Real>(row: &[F], pick: impl Fn(F, F) -> F, of_none: F) -> F {
    row.first().map_or(of_none, |&first| fold(row, first, &pick, &pick))
}

pub fn shares<F: Real>(row: &[F], extreme: F, slopes: &mut [F]) {
    let share = F::of_count(row.iter().filter(|&&x| x == extreme).count()).recip();
    slopes.iter_mut().zip(row).for_each(|(d, &x)| *d = if x == extreme { share } else { n(0.0) });
}

/// The mean and the variance, in two passes so that a large mean cancels nothing.
pub fn moments<F: Real>(row: &[F]) -> (F, F) {
    let count = F::of_count(row.len());
    let mean = sum_of(row, |x| x) / count;
    (mean, sum_of(row, |x| (x - mean) * (x - mean)) / count)
}

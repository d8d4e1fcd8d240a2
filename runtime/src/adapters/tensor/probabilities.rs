//! The softmax and its kin.
//!
//! Each works on *weights*: the exponentials of a row less its peak, of which the largest is 1.
//! That 1 is kept out of sums and differences, where it would drown the others.

use super::arguments::{Axes, Indices, checked, marks};
use super::flat::{Buffer, Flat, elements, keep_copy, rows, rows_mut};
use super::lanes::{Lanes, fold, sum_of};
use super::primitive::{along, n, products, times};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::dense::element::Element;
use crate::kernels;
use crate::kernels::vectorised;
use ndarray::Array;

/// Takes the row's peak from it, and returns that. A row of −∞ stays as it is.
#[inline(always)]
fn lower<F: Real>(row: &mut [F]) -> F {
    let larger = |a: F, b: F| if b > a { b } else { a };
    let peak = fold(row, F::min_value(), larger, larger);
    row.iter_mut().for_each(|x| *x = if *x == peak { n(0.0) } else { *x - peak });
    peak
}

/// The sum of a row's weights, less 1.
#[inline(always)]
fn excess<F: Real>(weights: &[F]) -> F {
    let ones = sum_of(weights, |weight| n(if weight == n(1.0) { 1.0 } else { 0.0 }));
    sum_of(weights, |weight| if weight == n(1.0) { n(0.0) } else { weight }) + (ones - n(1.0))
}

/// From a row's weights to its probabilities.
#[inline(always)]
pub(super) fn normalise<F: Real>(weights: &mut [F]) {
    let total = sum_of(weights, |weight| weight);
    let scale = if total.is_zero() { total } else { total.recip() };
    weights.iter_mut().for_each(|weight| *weight *= scale);
}

/// Turns rows into their weights, and returns the `logsumexp` of each.
pub(super) fn log_totals<F: Real>(x: &mut [F], length: usize, count: usize) -> Buffer<F> {
    let mut totals = Buffer::filled(count, F::neg_infinity());
    rows_mut(x, length).zip(&mut *totals).for_each(|(row, total)| *total = lower(row));
    kernels::exp(x);
    rows(x, length).zip(&mut *totals).for_each(|(row, total)| *total += excess(row).ln_1p());
    totals
}

/// The position of the largest.
fn top<F: Real>(row: &[F]) -> usize {
    (0..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best })
}

primitive! {
    /// `exp(x) / sum(exp(x))` over `axes`, without overflow. An entry of −∞ gets 0, also if there
    /// is no other, so a row that is masked out entirely is zeros.
    pub fn softmax<F: Real, D>(x: impl Tensor<Elem = F, Dim = D>, axes: impl Axes) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let (shape, lanes) = (x.dim(), Lanes::new(x.shape(), &marks(axes, x.shape())));
            let mut y = lanes.rows_of(x).into_buffer();
            softmax_rows(&mut y, lanes.length);
            let y = lanes.restore(y).shaped(shape);
        }
        save(call) { let (lanes, y) = (call.tape.own(lanes), call.tape.snapshot(elements(&y))); }
        pullback(seed => dx, ()) { dx.give(|| pull_lanes(lanes, y, seed, pull_softmax)) }
        push(tx, ()) { pull_lanes(lanes, y, Buffer::copy_of(tx), pull_softmax) }
        curve(seed, [tx, ()] => dx, ()) {
            let [seed, tx] = [seed, Buffer::copy_of(tx)].map(|it| pull_lanes(lanes, y, it, centre));
            dx.give(|| pull_lanes(lanes, y, products(&seed, &tx), pull_softmax))
        }
    }
}

fn softmax_rows<F: Real>(x: &mut [F], length: usize) {
    vectorised(|| rows_mut(x, length).for_each(|row| _ = lower(row)));
    kernels::exp(x);
    vectorised(|| rows_mut(x, length).for_each(normalise));
}

fn pull_lanes<F: Real>(
    lanes: &Lanes,
    y: &[F],
    seed: Buffer<F>,
    pull: fn(&[F], &mut [F], usize),
) -> Buffer<F> {
    let moved = lanes.moved(y);
    lanes.in_rows(seed, |seed| pull(moved.as_ref().map_or(y, |rows| rows), seed, lanes.length))
}

/// The Jacobian is symmetric, so this also pushes.
pub(super) fn pull_softmax<F: Real>(y: &[F], seed: &mut [F], length: usize) {
    let mut terms = Buffer::scratch(length);
    for (y, seed) in rows(y, length).zip(rows_mut(seed, length)) {
        // A constant added to the seed changes nothing, and this one spares a cancellation.
        let base = seed[top(y)];
        terms
            .iter_mut()
            .zip(seed.iter().zip(y))
            .for_each(|(it, (&d, &y))| *it = times(d - base, y));
        let total = sum_of(&terms, |term| term);
        seed.iter_mut()
            .zip(terms.iter().zip(y))
            .for_each(|(d, (&it, &y))| *d = it - times(total, y));
    }
}

/// Takes from each row its mean under these probabilities.
fn centre<F: Real>(chances: &[F], x: &mut [F], length: usize) {
    for (chances, x) in rows(chances, length).zip(rows_mut(x, length)) {
        // As in the pullback, this spares a cancellation. A row that is masked out has no mean.
        let top = top(chances);
        let base = if chances[top].is_zero() { n(0.0) } else { x[top] };
        x.iter_mut().for_each(|x| *x = *x - base);
        let mean = along(x, chances);
        x.iter_mut().for_each(|x| *x = *x - mean);
    }
}

fn exponentials<F: Real>(x: &[F]) -> Buffer<F> {
    let mut y = Buffer::copy_of(x);
    kernels::exp(&mut y);
    y
}

primitive! {
    /// The logarithm of [`softmax()`], accurate also where that is nearly 0 or 1.
    pub fn log_softmax<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        axes: impl Axes,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let (shape, lanes) = (x.dim(), Lanes::new(x.shape(), &marks(axes, x.shape())));
            let mut y = lanes.rows_of(x).into_buffer();
            log_softmax_rows(&mut y, lanes.length);
            let y = lanes.restore(y).shaped(shape);
        }
        save(call) { let (lanes, y) = (call.tape.own(lanes), call.tape.snapshot(elements(&y))); }
        pullback(seed => dx, ()) { dx.give(|| pull_lanes(lanes, y, seed, pull_log_softmax)) }
        push(tx, ()) { pull_lanes(lanes, &exponentials(y), Buffer::copy_of(tx), centre) }
        curve(seed, [tx, ()] => dx, ()) {
            let changes = pull_lanes(lanes, &exponentials(y), Buffer::copy_of(tx), pull_softmax);
            let totals = lanes.in_rows(seed, |seed| {
                rows_mut(seed, lanes.length).for_each(|row| row.fill(-sum_of(row, |d| d)));
            });
            dx.give(|| products(&totals, &changes))
        }
    }
}

fn log_softmax_rows<F: Real>(x: &mut [F], length: usize) {
    vectorised(|| rows_mut(x, length).for_each(|row| _ = lower(row)));
    let weights = exponentials(x);
    for (row, weights) in rows_mut(x, length).zip(rows(&weights, length)) {
        let excess = excess(weights);
        let log_total = if excess == n(-1.0) { n(0.0) } else { excess.ln_1p() };
        row.iter_mut().for_each(|x| *x = *x - log_total);
    }
}

fn pull_log_softmax<F: Real>(y: &[F], seed: &mut [F], length: usize) {
    let chances = exponentials(y);
    for ((y, chances), seed) in
        rows(y, length).zip(rows(&chances, length)).zip(rows_mut(seed, length))
    {
        let top = top(y);
        let own = core::mem::take(&mut seed[top]);
        let others = sum_of(seed, |d| d);
        seed.iter_mut().zip(chances).for_each(|(d, &p)| *d = *d - times(others + own, p));
        seed[top] = -times(own, y[top].exp_m1()) - times(others, chances[top]);
    }
}

primitive! {
    /// The mean of `-log_softmax(logits, -1)` at the right classes. `labels` has the shape of
    /// `logits` without its last axis.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let loss = pullback::tensor::cross_entropy(array![[0.0, 0.0], [5.0, 5.0]], [1, 0]);
    /// assert_eq!(loss, 2f64.ln());
    /// ```
    pub fn cross_entropy<F: Real, D>(
        logits: impl Tensor<Elem = F, Dim = D>,
        labels: impl Indices,
    ) -> F {
        value(loss) {
            let (logits, labels) = (Flat::of(logits), labels.as_indices());
            let classes = classes(logits.shape(), labels.shape());
            let labels = checked(&labels, classes, "classes");
            let mut weights = logits.into_buffer();
            let loss = mean_loss(&mut weights, classes, &labels);
        }
        save(call) { let (weights, labels) = (weights.keep(call), keep_copy(&labels, call)); }
        pullback(seed => dx, ()) { dx.give(|| pull_mean_loss(weights, classes, labels, seed)) }
        push(tx, ()) { along(tx, &pull_mean_loss(weights, classes, labels, F::one())) }
        curve(seed, [tx, ()] => dx, ()) {
            let (mut chances, mut term) = (Buffer::copy_of(weights), Buffer::copy_of(tx));
            rows_mut(&mut chances, classes).for_each(normalise);
            pull_softmax(&chances, &mut term, classes);
            term.iter_mut().for_each(|it| *it = times(seed / F::of_count(labels.len()), *it));
            dx.give(|| term)
        }
    }
}

#[track_caller]
fn classes(logits: &[usize], labels: &[usize]) -> usize {
    match logits.split_last() {
        Some((&classes, cases)) if cases == labels => classes,
        _ => panic!("logits of shape {logits:?} do not fit labels of shape {labels:?}"),
    }
}

/// Leaves the weights in `x`.
fn mean_loss<F: Real>(x: &mut [F], classes: usize, labels: &[usize]) -> F {
    let mut total = 0.0;
    for (row, &label) in rows_mut(x, classes).zip(labels) {
        lower(row);
        total -= row[label].widened();
    }
    kernels::exp(x);
    // A row of −∞ has an infinite loss already.
    let excess = |row| Some(excess(row)).filter(|&it: &F| it != n(-1.0)).unwrap_or_default();
    let mut logs = Buffer::collect(rows(x, classes).map(excess));
    kernels::ln_1p(&mut logs);
    n((total + sum_of(&logs, |log| log).widened()) / labels.len() as f64)
}

fn pull_mean_loss<F: Real>(weights: &[F], classes: usize, labels: &[usize], seed: F) -> Buffer<F> {
    let seed = seed / F::of_count(labels.len());
    let mut dx = Buffer::copy_of(weights);
    for (row, &label) in rows_mut(&mut dx, classes).zip(labels) {
        let own = core::mem::take(&mut row[label]);
        let others = sum_of(row, |weight| weight);
        let scale = if (own + others).is_zero() { n(0.0) } else { seed / (own + others) };
        row.iter_mut().for_each(|weight| *weight = times(*weight, scale));
        row[label] = -times(others, scale);
    }
    dx
}

//! Reductions over any set of axes, and the running sum.

use super::arguments::{Axes, AxisIndex, marks, resolve};
use super::broadcast::Broadcast;
use super::flat::{Buffer, Flat, dim, elements, keep_copy, part, rows, rows_mut, size};
use super::kinks;
use super::lanes::Lanes;
use super::primitive::{along, times};
use super::probabilities::{log_totals, normalise, pull_softmax};
use super::statistics::{extreme, moments, shares};
use crate::adapters::arrays::{Scalar, Tensor};
use crate::data::Real;
use crate::dense::reductions::{Moment, Product, Reduction as _};
use crate::linear::sweep::Kink;
use core::cell::LazyCell;
use ndarray::{Array, ArrayD, Dimension};

struct Reduction {
    marks: Vec<bool>,
    /// The shape with 1 on each reduced axis.
    kept: Vec<usize>,
}

impl Reduction {
    #[track_caller]
    fn new(shape: &[usize], axes: impl Axes) -> Self {
        let marks = marks(axes, shape);
        let kept = shape.iter().zip(&marks).map(|(&all, &goes)| if goes { 1 } else { all });
        Reduction { kept: kept.collect(), marks }
    }

    fn dropped<D: Dimension>(&self) -> D {
        let stay = self.kept.iter().zip(&self.marks).filter(|&(_, &goes)| !goes);
        dim(&stay.map(|(&length, _)| length).collect::<Vec<_>>())
    }

    fn kept<D: Dimension>(&self) -> D {
        dim(&self.kept)
    }
}

/// Both forms of a reduction. The value's statements see the argument and its [`Reduction`], and
/// bind a list of results, whose name then stands for the array.
macro_rules! reduction {
    ($(#[$doc:meta])* $name:ident, $keep:ident: $Element:ident; $($body:tt)*) => {
        reduction!(@form [$(#[$doc])*] $name $Element dropped [ArrayD<F>] $($body)*);
        reduction!(@form [
            #[doc = concat!("As [`", stringify!($name), "()`], but each reduced axis stays,")]
            /// with length 1.
        ] $keep $Element kept [Array<F, D>] $($body)*);
    };
    (
        @form [$($doc:tt)*] $name:ident $Element:ident $shape:ident [$Out:ty]
        value($x:ident, $reduction:ident => $y:ident) { $($value:tt)* } $($rest:tt)*
    ) => {
        primitive! {
            $($doc)*
            pub fn $name<F: $Element, D>(
                $x: impl Tensor<Elem = F, Dim = D>,
                axes: impl Axes,
            ) -> $Out {
                value($y) {
                    let $x = Flat::of($x);
                    let $reduction = Reduction::new($x.shape(), axes);
                    $($value)*
                    let $y = $y.shaped($reduction.$shape());
                }
                $($rest)*
            }
        }
    };
}

reduction! {
    /// The sum over `axes`, of real or complex elements. An empty list of axes reduces nothing.
    ///
    /// ```
    /// use ndarray::array;
    /// use pullback::tensor;
    ///
    /// let x = array![[1.0, 2.0], [3.0, 4.0]];
    /// assert_eq!(tensor::sum(&x, -1), array![3.0, 7.0].into_dyn());
    /// assert_eq!(tensor::sum(&x, ..)[[]], 10.0);
    /// assert_eq!(tensor::sum_keep(&x, [0]), array![[4.0, 6.0]]);
    /// ```
    sum, sum_keep: Scalar;
    value(x, reduction => y) {
        let broadcast = Broadcast::new(&reduction.kept, x.shape());
        let y = broadcast.sum(&x);
    }
    save(call) { let broadcast = call.tape.own(broadcast); }
    pullback(seed => dx, ()) { dx.give(|| broadcast.spread(&seed)) }
    push(tx, ()) { broadcast.sum(tx) }
}

reduction! {
    /// The mean over `axes`, of real or complex elements. That of no elements is NaN.
    mean, mean_keep: Scalar;
    value(x, reduction => y) {
        let broadcast = Broadcast::new(&reduction.kept, x.shape());
        let count = x.len() / size(&reduction.kept).max(1);
        let y = divided(broadcast.sum(&x), count);
    }
    save(call) { let broadcast = call.tape.own(broadcast); }
    pullback(seed => dx, ()) { dx.give(|| broadcast.spread(&divided(seed, count))) }
    push(tx, ()) { divided(broadcast.sum(tx), count) }
}

fn divided<F: Scalar>(mut list: Buffer<F>, count: usize) -> Buffer<F> {
    list.iter_mut().for_each(|sum| *sum = *sum / F::of_count(count));
    list
}

/// A reduction that is given by the result for a row, by the slopes of that result and, unless it
/// is linear in pieces, by the change of those along a tangent. An extreme gives the sign of its ties.
macro_rules! lanewise {
    ($(
        $(#[$doc:meta])* $name:ident, $keep:ident: $of_row:expr, $slopes:expr $(, $changes:expr)?
        $(=> $ties:ident($sign:expr))?;
    )*) => {$(
        reduction! {
            $(#[$doc])*
            $name, $keep: Real;
            value(x, reduction => y) {
                let lanes = Lanes::new(x.shape(), &reduction.marks);
                let x = lanes.rows_of(x);
                let y = per_row(&lanes, &x, $of_row);
            }
            save(call) {
                let (lanes, x) = (call.tape.own(lanes), x.keep(call));
                let y = keep_copy(elements(&y), call);
                $(let $ties = kinks::kept(call, || ties_of(lanes, x, y, $sign));)?
            }
            pullback(seed => dx, ()) { dx.give(|| pull_rows(lanes, x, y, &seed, $slopes)) }
            push(tx, ()) { push_rows(lanes, x, y, tx, $slopes) }
            $(curve(seed, [tx, ()] => dx, ()) {
                dx.give(|| curve_rows(lanes, x, &seed, tx, $changes))
            })?
            $(kinks($ties))?
        }
    )*};
}

lanewise! {
    /// The largest element over `axes`, or −∞ if there is none. Ties share the gradient equally.
    /// As [`f64::max`] does, it passes over NaN unless there is nothing else.
    max, max_keep: |row| extreme(row, F::max, F::neg_infinity()), shares => ties(1.0);
    /// The smallest element over `axes`, or ∞ if there is none. Ties and NaN are as for [`max()`].
    min, min_keep: |row| extreme(row, F::min, F::infinity()), shares => ties(-1.0);
    /// The product over `axes`. Its gradient divides by nothing, so it is exact through zeros.
    prod, prod_keep: |row| row.iter().fold(F::one(), |all, &x| all * x),
        |row, _, slopes| Product.slopes(row, slopes), |row, t| Product.change_slopes(row, t);
    /// The mean square distance from the mean over `axes`, without Bessel's correction.
    variance, variance_keep: |row| moments(row).1,
        |row, _, slopes| Moment::<F>(F::zero()).slopes(row, slopes),
        |row, t| Moment::<F>(F::zero()).change_slopes(row, t);
}

fn per_row<F: Real>(lanes: &Lanes, x: &[F], of_row: impl Fn(&[F]) -> F) -> Buffer<F> {
    Buffer::collect((0..lanes.count).map(|at| of_row(part(x, at, lanes.length))))
}

fn ties_of<F: Real>(lanes: &Lanes, x: &[F], y: &[F], sign: f64) -> Vec<Kink> {
    let positions =
        LazyCell::new(|| lanes.to_rows(Buffer::collect((0..x.len()).map(|at| at as f64))));
    let tie = |output: usize| {
        let row = output * lanes.length..(output + 1) * lanes.length;
        let winners = row.filter(|&at| x[at] == y[output]);
        (winners.clone().count() > 1)
            .then(|| Kink::tie(winners.map(|at| positions[at] as usize), sign).of(output))
    };
    (0..lanes.count).filter_map(tie).collect()
}

fn pull_rows<F: Real>(
    lanes: &Lanes,
    x: &[F],
    y: &[F],
    seed: &[F],
    slopes: impl Fn(&[F], F, &mut [F]),
) -> Buffer<F> {
    let mut dx = Buffer::scratch(x.len());
    for (at, (x, dx)) in rows(x, lanes.length).zip(rows_mut(&mut dx, lanes.length)).enumerate() {
        slopes(x, y[at], dx);
        dx.iter_mut().for_each(|d| *d = times(seed[at], *d));
    }
    lanes.restore(dx)
}

fn push_rows<F: Real>(
    lanes: &Lanes,
    x: &[F],
    y: &[F],
    tx: &[F],
    slopes: impl Fn(&[F], F, &mut [F]),
) -> Buffer<F> {
    let (tx, mut room) = (lanes.to_rows(Buffer::copy_of(tx)), Buffer::scratch(lanes.length));
    Buffer::collect((0..lanes.count).map(|at| {
        slopes(part(x, at, lanes.length), y[at], &mut room);
        along(part(&tx, at, lanes.length), &room)
    }))
}

/// `changes` turns the tangent of a row into that of its slopes.
fn curve_rows<F: Real>(
    lanes: &Lanes,
    x: &[F],
    seed: &[F],
    tx: &[F],
    changes: impl Fn(&[F], &mut [F]),
) -> Buffer<F> {
    lanes.in_rows(Buffer::copy_of(tx), |terms| {
        for ((x, terms), &d) in rows(x, lanes.length).zip(rows_mut(terms, lanes.length)).zip(seed) {
            changes(x, terms);
            terms.iter_mut().for_each(|term| *term = times(d, *term));
        }
    })
}

reduction! {
    /// `ln(sum(exp(x)))` over `axes`, without overflow. An entry of −∞ counts for nothing and gets
    /// no gradient, also if there is no other and the result is −∞.
    logsumexp, logsumexp_keep: Real;
    value(x, reduction => y) {
        let lanes = Lanes::new(x.shape(), &reduction.marks);
        let mut weights = lanes.rows_of(x).into_buffer();
        let y = log_totals(&mut weights, lanes.length, lanes.count);
    }
    save(call) { let (lanes, weights) = (call.tape.own(lanes), weights.keep(call)); }
    pullback(seed => dx, ()) { dx.give(|| pull_rows(lanes, weights, &seed, &seed, chances)) }
    push(tx, ()) { push_rows(lanes, weights, &Buffer::zeros(lanes.count), tx, chances) }
    curve(seed, [tx, ()] => dx, ()) {
        let mut chances = Buffer::copy_of(weights);
        rows_mut(&mut chances, lanes.length).for_each(normalise);
        dx.give(|| curve_rows(lanes, &chances, &seed, tx, |row, t| pull_softmax(row, t, row.len())))
    }
}

fn chances<F: Real>(weights: &[F], _: F, slopes: &mut [F]) {
    slopes.copy_from_slice(weights);
    normalise(slopes);
}

/// They have twins so that they take a varied argument.
macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident: $pick:ident;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D, O>(
                x: impl Tensor<Elem = F, Dim = D>,
                axis: impl AxisIndex,
            ) -> Array<usize, O> where [D: Dimension<Smaller = O>] {
                value(y) { let y = position_of(Flat::of(x), axis.number(), F::$pick); }
                pullback(_ => _, ()) {}
                push(_, ()) { Buffer::empty() }
            }
        }
    )*};
}

positions! {
    /// The position of the largest element along `axis`: the first of a tie, and a NaN only if
    /// there is nothing else. It panics if the axis is empty.
    argmax: max;
    /// The position of the smallest element along `axis`, as for [`argmax()`].
    argmin: min;
}

#[track_caller]
fn position_of<F: Real, T: Tensor<Elem = F>, E: Dimension>(
    x: Flat<T>,
    axis: i128,
    pick: impl Fn(F, F) -> F,
) -> Array<usize, E> {
    let reduction = Reduction::new(x.shape(), resolve(axis, x.shape()));
    let lanes = Lanes::new(x.shape(), &reduction.marks);
    assert!(lanes.length > 0, "axis {axis} of shape {:?} has no element to pick", x.shape());
    let position = |row: &[F]| {
        let best = extreme(row, &pick, F::nan());
        row.iter().position(|&x| x == best).unwrap_or(0)
    };
    Buffer::collect(rows(&lanes.rows_of(x), lanes.length).map(position)).shaped(reduction.dropped())
}

primitive! {
    /// The running sum along `axis`, each element included.
    pub fn cumsum<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        axis: impl AxisIndex,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let (shape, axis) = (x.dim(), resolve(axis.number(), x.shape()));
            let (block, step) = (size(&x.shape()[axis..]), size(&x.shape()[axis + 1..]));
            let y = accumulated(x.into_buffer(), block, step).shaped(shape);
        }
        pullback(mut seed => dx, ()) {
            dx.give(|| {
                for d in rows_mut(&mut seed, block) {
                    (step..block).rev().for_each(|at| d[at - step] += d[at]);
                }
                seed
            })
        }
        push(tx, ()) { accumulated(Buffer::copy_of(tx), block, step) }
    }
}

fn accumulated<F: Real>(mut list: Buffer<F>, block: usize, step: usize) -> Buffer<F> {
    for y in rows_mut(&mut list, block) {
        (step..block).for_each(|at| y[at] += y[at - step]);
    }
    list
}

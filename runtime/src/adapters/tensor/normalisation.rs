//! Layer and batch normalisation.

use super::broadcast::Broadcast;
use super::flat::{Buffer, Flat, part, rows, rows_mut};
use super::lanes::{Lanes, sum_of};
use super::primitive::{along, n, products, times};
use super::statistics::moments;
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::dense::element::Element;
use core::iter::repeat_n;
use ndarray::Array;

macro_rules! norms {
    ($($(#[$doc:meta])* $name:ident: $plan:ident;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D, E>(
                x: impl Tensor<Elem = F, Dim = D>,
                scale: impl Tensor<Elem = F, Dim = E>,
                shift: impl Tensor<Elem = F, Dim = E>,
                epsilon: F,
            ) -> Array<F, D> {
                value(y) {
                    let (x, scale, shift) = (Flat::of(x), Flat::of(scale), Flat::of(shift));
                    let (lanes, affine) = $plan(x.shape(), [scale.shape(), shift.shape()]);
                    let (shape, mut factors) = (x.dim(), Buffer::with_capacity(lanes.count));
                    let scores = standardised(&lanes, x.into_buffer(), epsilon, &mut factors);
                    let y = scaled(&affine, &scores, &scale, &shift).shaped(shape);
                }
                save(call) {
                    let (lanes, affine) = call.tape.own((lanes, affine));
                    let is_deep = call.wants(0) || call.wants(3);
                    let scores = if is_deep || call.wants(1) { scores.keep(call) } else { &[] };
                    let scale = if is_deep { scale.keep(call) } else { &[] };
                    let factors = if is_deep { factors.keep(call) } else { &[] };
                }
                pullback(seed => dx, d_scale, d_shift, d_epsilon) {
                    d_shift.give(|| affine.sum(&seed));
                    d_scale.give(|| affine.sum(&products(&seed, scores)));
                    if dx.is_wanted() || d_epsilon.is_some() {
                        let seed = products(&seed, &affine.spread(scale));
                        let (term, by_epsilon) = pull_standardised(lanes, scores, factors, seed);
                        dx.give(|| term);
                        d_epsilon.into_iter().for_each(|sum| *sum += by_epsilon);
                    }
                }
                push(tx, t_scale, t_shift, t_epsilon) {
                    let changes = push_standardised(lanes, scores, factors, tx, t_epsilon);
                    products(&changes, &affine.spread_lazy(scale))
                        .plus(products(&affine.spread_lazy(t_scale), scores))
                        .plus(affine.spread_lazy(t_shift))
                }
                curve(seed, [tx, t_scale, _, t_epsilon] => dx, d_scale, _, d_epsilon) {
                    let changes = push_standardised(lanes, scores, factors, tx, t_epsilon);
                    d_scale.give(|| affine.sum(&products(&seed, &changes)));
                    if dx.is_wanted() || d_epsilon.is_some() {
                        let [seed, change] =
                            [scale, t_scale].map(|it| products(&seed, &affine.spread_lazy(it)));
                        let direct = pull_standardised(lanes, scores, factors, change);
                        let lists = [scores, &changes, &seed, tx];
                        let indirect = curve_standardised(lanes, factors, lists, t_epsilon);
                        dx.give(|| direct.0.plus(indirect.0));
                        d_epsilon.into_iter().for_each(|sum| *sum += direct.1 + indirect.1);
                    }
                }
            }
        }
    )*};
}

norms! {
    /// `(x - mean) / sqrt(variance + epsilon) * scale + shift`, over the last axes of `x`, whose
    /// shape `scale` and `shift` have.
    layer_norm: by_layer;
    /// As [`layer_norm()`], for each channel of `[batch, channels, ..]` over all the other axes.
    /// `scale` and `shift` are `[channels]`.
    batch_norm: by_batch;
}

#[track_caller]
fn by_layer(x: &[usize], [scale, shift]: [&[usize]; 2]) -> (Lanes, Broadcast) {
    assert!(
        x.ends_with(scale) && scale == shift,
        "a scale of shape {scale:?} and a shift of shape {shift:?} do not fit the end of shape \
         {x:?}"
    );
    let marks: Vec<bool> = (0..x.len()).map(|axis| axis + scale.len() >= x.len()).collect();
    (Lanes::new(x, &marks), Broadcast::new(scale, x))
}

#[track_caller]
fn by_batch(x: &[usize], parameters: [&[usize]; 2]) -> (Lanes, Broadcast) {
    let affine = by_channel(x, &parameters);
    (Lanes::new(x, &(0..x.len()).map(|axis| axis != 1).collect::<Vec<_>>()), affine)
}

#[track_caller]
fn by_channel(x: &[usize], parameters: &[&[usize]]) -> Broadcast {
    if let Some(shape) = parameters.iter().find(|&&shape| x.get(1..2) != Some(shape)) {
        panic!("shape {shape:?} is not the channels of shape {x:?}");
    }
    Broadcast::new(&[x[1]].into_iter().chain(repeat_n(1, x.len() - 2)).collect::<Vec<_>>(), x)
}

/// The standard scores. `factors` gets what each lane was multiplied by.
fn standardised<F: Real>(
    lanes: &Lanes,
    x: Buffer<F>,
    epsilon: F,
    factors: &mut Vec<F>,
) -> Buffer<F> {
    lanes.in_rows(x, |x| {
        for row in rows_mut(x, lanes.length) {
            let (mean, variance) = moments(row);
            let factor = (variance + epsilon).sqrt().recip();
            row.iter_mut().for_each(|x| *x = (*x - mean) * factor);
            factors.push(factor);
        }
    })
}

fn scaled<F: Real>(affine: &Broadcast, x: &[F], scale: &[F], shift: &[F]) -> Buffer<F> {
    let mut y = affine.spread(shift);
    y.iter_mut().zip(x.iter().zip(&*affine.spread(scale))).for_each(|(y, (&x, &by))| *y += x * by);
    y
}

/// The adjoints of the argument and of epsilon.
fn pull_standardised<F: Real>(
    lanes: &Lanes,
    scores: &[F],
    factors: &[F],
    seed: Buffer<F>,
) -> (Buffer<F>, F) {
    if seed.is_empty() {
        return (seed, F::zero());
    }
    let (moved, count, mut by_epsilon) =
        (lanes.moved(scores), F::of_count(lanes.length), F::zero());
    let scores = moved.as_ref().map_or(scores, |rows| rows);
    let dx = lanes.in_rows(seed, |seed| {
        let weighted = products(seed, scores);
        let sums = rows(&weighted, lanes.length).map(|row| sum_of(row, |it| it));
        let pairs = rows_mut(seed, lanes.length).zip(rows(scores, lanes.length));
        for ((seed, scores), (along, &factor)) in pairs.zip(sums.zip(factors)) {
            let (mean, slope) = (sum_of(seed, |d| d) / count, along / count);
            for (d, &score) in seed.iter_mut().zip(scores) {
                *d = times(*d - mean - times(slope, score), factor);
            }
            by_epsilon += times(along, factor * factor * n(-0.5));
        }
    });
    (dx, by_epsilon)
}

/// The tangent of the scores. Their Jacobian by the argument is symmetric.
fn push_standardised<F: Real>(
    lanes: &Lanes,
    scores: &[F],
    factors: &[F],
    tx: &[F],
    t_epsilon: F,
) -> Buffer<F> {
    let by_x = pull_standardised(lanes, scores, factors, Buffer::copy_of(tx)).0;
    if t_epsilon.is_zero() {
        return by_x;
    }
    by_x.plus(lanes.in_rows(Buffer::copy_of(scores), |scores| {
        for (row, &factor) in rows_mut(scores, lanes.length).zip(factors) {
            row.iter_mut()
                .for_each(|score| *score = times(*score, t_epsilon * factor * factor * n(-0.5)));
        }
    }))
}

/// The tangent of [`pull_standardised`]. The lists are the scores, their tangent, the seed and the
/// argument's tangent.
fn curve_standardised<F: Real>(
    lanes: &Lanes,
    factors: &[F],
    lists: [&[F]; 4],
    t_epsilon: F,
) -> (Buffer<F>, F) {
    let (length, count) = (lists[0].len(), F::of_count(lanes.length));
    let lists = lists.map(|list| lanes.to_rows(Buffer::padded(list, length)));
    let (mut dx, mut by_epsilon) = (Buffer::with_capacity(length), F::zero());
    for (at, &factor) in factors.iter().enumerate() {
        let [scores, changes, seed, tx] = lists.each_ref().map(|it| part(it, at, lanes.length));
        // The tangent of the factor's logarithm.
        let rate = -times(along(tx, scores) / count + times(t_epsilon, factor * n(0.5)), factor);
        let (mean, slope) = (sum_of(seed, |d| d) / count, along(seed, scores) / count);
        let t_slope = along(seed, changes) / count;
        dx.extend(seed.iter().zip(scores).zip(changes).map(|((&d, &score), &change)| {
            let by_factor = times(d - mean - times(slope, score), rate);
            times(by_factor - times(slope, change) - times(t_slope, score), factor)
        }));
        by_epsilon += times(times(slope, rate + rate) + t_slope, factor * factor * count * n(-0.5));
    }
    (lanes.restore(dx), by_epsilon)
}

primitive! {
    /// As [`batch_norm()`], with a `mean` and a `variance` of shape `[channels]` that are given, as
    /// they are after training.
    pub fn batch_norm_with<F: Real, D, E>(
        x: impl Tensor<Elem = F, Dim = D>,
        mean: impl Tensor<Elem = F, Dim = E>,
        variance: impl Tensor<Elem = F, Dim = E>,
        scale: impl Tensor<Elem = F, Dim = E>,
        shift: impl Tensor<Elem = F, Dim = E>,
        epsilon: F,
    ) -> Array<F, D> {
        value(y) {
            let (x, mean, variance) = (Flat::of(x), Flat::of(mean), Flat::of(variance));
            let (shape, scale, shift) = (x.dim(), Flat::of(scale), Flat::of(shift));
            let shapes = [mean.shape(), variance.shape(), scale.shape(), shift.shape()];
            let affine = by_channel(x.shape(), &shapes);
            let factors = Buffer::collect(variance.iter().map(|&it| (it + epsilon).sqrt().recip()));
            let gains = Buffer::collect(scale.iter().zip(&*factors).map(|(&a, &b)| a * b));
            let mut centred = x.into_buffer();
            centred.iter_mut().zip(&*affine.spread(&mean)).for_each(|(x, &mean)| *x = *x - mean);
            let y = scaled(&affine, &centred, &gains, &shift).shaped(shape);
        }
        save(call) {
            let affine = call.tape.own(affine);
            let (factors, gains) = (factors.keep(call), gains.keep(call));
            let gain_is_varied = [2, 3, 5].iter().any(|&at| call.wants(at));
            let centred = if gain_is_varied { centred.keep(call) } else { &[] };
        }
        pullback(seed => dx, d_mean, d_variance, d_scale, d_shift, d_epsilon) {
            dx.give(|| products(&seed, &affine.spread(gains)));
            d_shift.give(|| affine.sum(&seed));
            d_mean.give(|| {
                let sums = affine.sum(&seed);
                Buffer::collect(sums.iter().zip(gains).map(|(&d, &gain)| -times(d, gain)))
            });
            if d_variance.is_wanted() || d_scale.is_wanted() || d_epsilon.is_some() {
                let by_gain = affine.sum(&products(&seed, centred));
                let by_variance = products(&by_gain, &by_variance(gains, factors));
                d_epsilon.into_iter().for_each(|sum| *sum += sum_of(&by_variance, |d| d));
                d_variance.give(|| by_variance);
                d_scale.give(|| products(&by_gain, factors));
            }
        }
        push(tx, t_mean, t_variance, t_scale, t_shift, t_epsilon) {
            let [_, t_gains] = push_gains(factors, gains, [t_variance, t_scale], t_epsilon);
            products(&push_centred(affine, tx, t_mean), &affine.spread(gains))
                .plus(products(&affine.spread(&t_gains), centred))
                .plus(affine.spread_lazy(t_shift))
        }
        curve(
            seed, [tx, t_mean, t_variance, t_scale, _, t_epsilon]
            => dx, d_mean, d_variance, d_scale, _, d_epsilon
        ) {
            let [t_factors, t_gains] = push_gains(factors, gains, [t_variance, t_scale], t_epsilon);
            dx.give(|| products(&seed, &affine.spread(&t_gains)));
            d_mean.give(|| negated(&products(&affine.sum(&seed), &t_gains)));
            let [by_gain, t_by_gain] = [centred, &push_centred(affine, tx, t_mean)]
                .map(|it| affine.sum(&products(&seed, it)));
            d_scale.give(|| products(&t_by_gain, factors).plus(products(&by_gain, &t_factors)));
            let t_slopes = by_variance(&t_gains, factors)
                .plus(negated(&products(&t_factors, &products(gains, factors))));
            let term = products(&t_by_gain, &by_variance(gains, factors))
                .plus(products(&by_gain, &t_slopes));
            d_epsilon.into_iter().for_each(|sum| *sum += sum_of(&term, |d| d));
            d_variance.give(|| term);
        }
    }
}

/// The slopes by the variance of `multiples` of the factors.
fn by_variance<F: Real>(multiples: &[F], factors: &[F]) -> Buffer<F> {
    Buffer::collect(multiples.iter().zip(factors).map(|(&all, &it)| times(all, it * it * n(-0.5))))
}

fn negated<F: Real>(list: &[F]) -> Buffer<F> {
    Buffer::collect(list.iter().map(|&it| -it))
}

fn push_centred<F: Real>(affine: &Broadcast, tx: &[F], t_mean: &[F]) -> Buffer<F> {
    Buffer::copy_of(tx).plus(affine.spread_lazy(&negated(t_mean)))
}

/// The tangents of the factors and of the gains.
fn push_gains<F: Real>(
    factors: &[F],
    gains: &[F],
    [t_variance, t_scale]: [&[F]; 2],
    t_epsilon: F,
) -> [Buffer<F>; 2] {
    let t_variance = Buffer::filled(factors.len(), t_epsilon).plus(Buffer::copy_of(t_variance));
    let [t_factors, t_gains] =
        [factors, gains].map(|it| products(&t_variance, &by_variance(it, factors)));
    [t_factors, t_gains.plus(products(t_scale, factors))]
}

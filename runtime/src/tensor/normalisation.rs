//! Layer, batch and local response normalisation.

use super::broadcast::Broadcast;
use super::flat::{Buffer, Flat, add_to, rows, rows_mut, size};
use super::lanes::{Lanes, sum_of};
use super::primitive::{n, times};
use super::reductions::moments;
use crate::arrays::{Scalar, Tensor};
use crate::data::Real;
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

fn products<F: Real>(adjoints: &[F], slopes: &[F]) -> Buffer<F> {
    Buffer::collect(adjoints.iter().zip(slopes).map(|(&d, &slope)| times(d, slope)))
}

/// The adjoints of the argument and of epsilon.
fn pull_standardised<F: Real>(
    lanes: &Lanes,
    scores: &[F],
    factors: &[F],
    seed: Buffer<F>,
) -> (Buffer<F>, F) {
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
                let slopes = gains.iter().zip(factors).map(|(&gain, &it)| gain * it * it * n(-0.5));
                let by_variance = products(&by_gain, &Buffer::collect(slopes));
                d_epsilon.into_iter().for_each(|sum| *sum += sum_of(&by_variance, |d| d));
                d_variance.give(|| by_variance);
                d_scale.give(|| products(&by_gain, factors));
            }
        }
    }
}

primitive! {
    /// `x / (bias + alpha * squares)^beta` for `[batch, channels, ..]`, where `squares` is the sum
    /// of `x²` over the channels that are at most `radius` away.
    #[doc(alias = "lrn")]
    pub fn local_response_norm<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        radius: usize,
        bias: F,
        alpha: F,
        beta: F,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let neighbours = Neighbours::new(x.shape(), radius);
            let response = Response { neighbours, bias, alpha, beta };
            let y = response.apply(&x).shaped(x.dim());
        }
        save(call) { let x = x.keep(call); }
        pullback(seed => dx, (), d_bias, d_alpha, d_beta) {
            let (by_norm, squares) = response.pull_norms(x, &seed);
            d_bias.into_iter().for_each(|sum| *sum += sum_of(&by_norm, |d| d));
            if let Some(sum) = d_alpha {
                *sum += sum_of(&products(&by_norm, &squares), |d| d);
            }
            if let Some(sum) = d_beta {
                let slope = |(&x, &it): (&F, &F)| -x * response.gain(it) * response.norm(it).ln();
                let slopes = Buffer::collect(x.iter().zip(&*squares).map(slope));
                *sum += sum_of(&products(&seed, &slopes), |d| d);
            }
            dx.give(|| {
                let mut dx = response.neighbours.sum(&by_norm);
                for (at, d) in dx.iter_mut().enumerate() {
                    let direct = times(seed[at], response.gain(squares[at]));
                    *d = times(*d, x[at] * alpha * n(2.0)) + direct;
                }
                dx
            });
        }
    }
}

#[derive(Clone, Copy)]
struct Neighbours {
    /// The elements of one member of the batch, and of one of its channels.
    block: usize,
    step: usize,
    radius: usize,
}

impl Neighbours {
    #[track_caller]
    fn new(shape: &[usize], radius: usize) -> Self {
        assert!(shape.len() >= 2, "shape {shape:?} has no axis of channels");
        let step = size(&shape[2..]);
        Neighbours { block: shape[1] * step, step, radius: radius.min(shape[1]) }
    }

    /// It is its own adjoint.
    fn sum<F: Real>(self, terms: &[F]) -> Buffer<F> {
        let mut sums = Buffer::copy_of(terms);
        for (sums, terms) in rows_mut(&mut sums, self.block).zip(rows(terms, self.block)) {
            for offset in (1..=self.radius).map(|distance| distance * self.step) {
                add_to(sums, &terms[offset..]);
                add_to(&mut sums[offset..], terms);
            }
        }
        sums
    }
}

#[derive(Clone, Copy)]
struct Response<F> {
    neighbours: Neighbours,
    bias: F,
    alpha: F,
    beta: F,
}

impl<F: Real> Response<F> {
    fn squares(self, x: &[F]) -> Buffer<F> {
        self.neighbours.sum(&Buffer::collect(x.iter().map(|&x| x * x)))
    }

    fn norm(self, squares: F) -> F {
        self.bias + self.alpha * squares
    }

    fn gain(self, squares: F) -> F {
        self.norm(squares).powf(-self.beta)
    }

    fn apply(self, x: &[F]) -> Buffer<F> {
        let mut y = self.squares(x);
        y.iter_mut().zip(x).for_each(|(y, &x)| *y = x * self.gain(*y));
        y
    }

    /// The adjoints of the norms, and the sums of squares.
    fn pull_norms(self, x: &[F], seed: &[F]) -> (Buffer<F>, Buffer<F>) {
        let squares = self.squares(x);
        let slope = |(&x, &it): (&F, &F)| -self.beta * x * self.gain(it) / self.norm(it);
        (products(seed, &Buffer::collect(x.iter().zip(&*squares).map(slope))), squares)
    }
}

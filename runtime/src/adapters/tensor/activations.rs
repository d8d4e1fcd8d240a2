//! Functions of one element.

use super::flat::{Buffer, Flat, elements};
use super::primitive::{n, times};
use super::{gaussian, kinks};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::kernels;
use crate::kernels::vectorised;
use crate::linear::sweep::{Kink, KinkInput};
use ndarray::Array;

/// So many elements stay in the first cache from one pass to the next.
const BLOCK: usize = 256;

const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const SELU_SCALED_ALPHA: f64 = 1.758_099_340_847_376_8;

#[inline(always)]
fn map<F: Real>(values: &mut [F], f: impl Fn(F) -> F) {
    vectorised(
        #[inline(always)]
        || values.iter_mut().for_each(|x| *x = f(*x)),
    );
}

#[inline(always)]
fn combine<F: Real>(values: &mut [F], others: &[F], f: impl Fn(F, F) -> F) {
    vectorised(
        #[inline(always)]
        || {
            for (x, &other) in values.iter_mut().zip(others) {
                *x = f(*x, other);
            }
        },
    );
}

/// Replaces each `x` by `finish(x, kernel(start(x)))`.
#[inline(always)]
pub(super) fn through<F: Real>(
    values: &mut [F],
    start: impl Fn(F) -> F,
    kernel: impl Fn(&mut [F]),
    finish: impl Fn(F, F) -> F,
) {
    let mut room = [F::zero(); BLOCK];
    for values in values.chunks_mut(BLOCK) {
        let middle = &mut room[..values.len()];
        combine(middle, values, |_, x| start(x));
        kernel(middle);
        combine(values, middle, &finish);
    }
}

/// Changes only −0. To write back either an element or a constant would otherwise become a masked
/// store, at which AMD's processors are slow.
#[inline(always)]
fn unmasked<F: Real>(x: F) -> F {
    x + n(0.0)
}

/// Unlike `max`, it keeps a NaN.
#[inline(always)]
fn positive_part<F: Real>(x: F) -> F {
    unmasked(if x < n(0.0) { n(0.0) } else { x })
}

#[inline(always)]
fn passed<F: Real>(mut seed: Buffer<F>, y: &[F], rises: impl Fn(F) -> bool) -> Buffer<F> {
    combine(&mut seed, y, |d, y| unmasked(if rises(y) { d } else { n(0.0) }));
    seed
}

/// The slope of these follows from the result, which the next operation is likely to save too.
macro_rules! ramps {
    ($($(#[$doc:meta])* $name:ident: $value:expr, $rises:expr, $places:expr, $corners:expr;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D>(x: impl Tensor<Elem = F, Dim = D>) -> Array<F, D> {
                first(call) { let corners = kinks::of_each(call, &x, $places, $corners); }
                value(y) { let y = in_place(x, |x| map(x, $value)); }
                save(call) { let y = call.tape.snapshot(elements(&y)); }
                pullback(seed => dx) { dx.give(|| passed(seed, y, $rises)) }
                push(tx) { passed(Buffer::copy_of(tx), y, $rises) }
                kinks(corners)
            }
        }
    )*};
}

ramps! {
    /// `max(x, 0)`, except that NaN stays NaN. Its slope at 0 is 0.
    relu: positive_part, |y: F| y > n(0.0), [0.0], |_, at| Kink::corner(at, [0.0, 1.0]);
    /// `x` clamped to between 0 and 6. Its slope at either end is 0.
    relu6: |x| if x > n(6.0) { n(6.0) } else { positive_part(x) }, |y: F| y > n(0.0) && y < n(6.0),
        [0.0, 6.0], |x, at| Kink::corner(at, [x == 6.0, x == 0.0].map(f64::from));
}

/// Each is three functions that change a slice: to values, to slopes and to second derivatives.
/// A kink at 0 may follow.
macro_rules! curves {
    ($($(#[$doc:meta])* $name:ident: $values:expr, $slopes:expr, $second_partials:expr $(, $kinks:ident = $kink:expr)?;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D>(x: impl Tensor<Elem = F, Dim = D>) -> Array<F, D> {
                first(call) {
                    let kept = Flat::of(&x).keep(call);
                    $(let $kinks = kinks::of_each(call, &x, [0.0], $kink);)?
                }
                value(y) { let y = in_place(x, $values); }
                pullback(seed => dx) { dx.give(|| pull(seed, kept, $slopes)) }
                push(tx) { pull(Buffer::copy_of(tx), kept, $slopes) }
                curve(mut seed, [tx] => dx) {
                    combine(&mut seed, &pull(Buffer::copy_of(tx), kept, $second_partials), times);
                    dx.give(|| seed)
                }
                $(kinks($kinks))?
            }
        }
    )*};
}

curves! {
    /// `x` above 0, and else `exp(x) - 1`.
    elu: |x| exponential_unit(x, 1.0, 1.0), |x| exponential_unit_slope(x, 1.0, 1.0),
        |x| exponential_unit_slope(x, 0.0, 1.0), corners = exponential_unit_corner(1.0, 1.0);
    /// The self-normalising unit: `1.0507 x` above 0, and else `1.7581 (exp(x) - 1)`.
    selu: |x| exponential_unit(x, SELU_SCALE, SELU_SCALED_ALPHA),
        |x| exponential_unit_slope(x, SELU_SCALE, SELU_SCALED_ALPHA),
        |x| exponential_unit_slope(x, 0.0, SELU_SCALED_ALPHA),
        corners = exponential_unit_corner(SELU_SCALE, SELU_SCALED_ALPHA);
    /// `1 / (1 + exp(-x))`
    sigmoid: kernels::sigmoid, |x| with_hump(x, |_, hump| hump),
        |x| with_hump(x, |x, hump| -hump * (x * n(0.5)).tanh());
    /// `ln(1 + exp(x))`
    softplus: softplus_values, kernels::sigmoid, |x| with_hump(x, |_, hump| hump);
    /// `x * sigmoid(x)`, which is also called swish.
    silu: silu_values, silu_slopes,
        |x| with_hump(x, |x, hump| times(hump, n::<F>(2.0) - x * (x * n(0.5)).tanh()));
    /// `x Φ(x)`, with the exact normal distribution and not its approximation by `tanh`.
    gelu: gaussian::gelu, gaussian::gelu_slope, gaussian::gelu_second;
    /// The error function.
    erf: gaussian::erf, gaussian::erf_slope, gaussian::erf_second;
}

#[inline]
fn in_place<T: Tensor<Elem: Real>>(
    x: T,
    change: impl FnOnce(&mut [T::Elem]),
) -> Array<T::Elem, T::Dim> {
    let x = Flat::of(x);
    let (shape, mut y) = (x.dim(), x.into_buffer());
    change(&mut y);
    y.shaped(shape)
}

fn pull<F: Real>(mut seed: Buffer<F>, x: &[F], to_slopes: fn(&mut [F])) -> Buffer<F> {
    let mut room = [F::zero(); BLOCK];
    for (seed, x) in seed.chunks_mut(BLOCK).zip(x.chunks(BLOCK)) {
        let slopes = &mut room[..x.len()];
        slopes.copy_from_slice(x);
        to_slopes(slopes);
        combine(seed, slopes, times);
    }
    seed
}

fn exponential_unit<F: Real>(values: &mut [F], above: f64, below: f64) {
    let finish = |x: F, curve: F| if x > n(0.0) { x * n(above) } else { curve * n(below) };
    through(values, |x| -x.abs(), kernels::exp_m1, finish);
}

fn exponential_unit_slope<F: Real>(values: &mut [F], above: f64, below: f64) {
    with_decay(values, |x, decay| if x > n(0.0) { n(above) } else { decay * n(below) });
}

fn exponential_unit_corner(above: f64, below: f64) -> impl Fn(f64, usize) -> Kink {
    move |_, at| Kink::curved_corner(at, [below, above], (at, -0.5 * below))
}

/// `exp(-|x|)` cannot overflow, and formulas in it cancel in neither tail.
#[inline(always)]
fn with_decay<F: Real>(values: &mut [F], finish: impl Fn(F, F) -> F) {
    through(values, |x| -x.abs(), kernels::exp, finish);
}

/// The hump is the slope of the sigmoid.
#[inline(always)]
fn with_hump<F: Real>(values: &mut [F], finish: impl Fn(F, F) -> F) {
    with_decay(values, |x, decay| finish(x, decay / (decay + n(1.0)).powi(2)));
}

fn softplus_values<F: Real>(values: &mut [F]) {
    let kernel = |values: &mut [F]| {
        kernels::exp(values);
        kernels::ln_1p(values);
    };
    through(values, |x| -x.abs(), kernel, |x, rest| positive_part(x) + rest);
}

fn silu_values<F: Real>(values: &mut [F]) {
    with_decay(values, |x, decay| if x < n(0.0) { times(decay, x) } else { x } / (decay + n(1.0)));
}

fn silu_slopes<F: Real>(values: &mut [F]) {
    with_decay(values, |x, decay| {
        let total = decay + n(1.0);
        let below = times(decay, x + n(1.0) + decay);
        (if x < n(0.0) { below } else { total + times(decay, x) }) / (total * total)
    });
}

primitive! {
    /// `x` above 0, and else `slope * x`. See [`prelu()`](super::prelu()) for an array of slopes.
    pub fn leaky_relu<F: Real, D>(x: impl Tensor<Elem = F, Dim = D>, slope: F) -> Array<F, D> {
        first(call) {
            let kept = Flat::of(&x).keep(call);
            let corners = kinks::of_each(call, &x, [0.0], |_, at| {
                let unleaked = (KinkInput { operand: 1, at: 0 }, -1.0);
                Kink::curved_corner(at, [slope.widened(), 1.0], unleaked)
            });
        }
        value(y) { let y = in_place(x, |x| map(x, |x| if x > n(0.0) { x } else { x * slope })); }
        pullback(seed => dx, d_slope) {
            d_slope.into_iter().for_each(|sum| *sum += total_below(kept, &seed, kept));
            dx.give(|| leaked(seed, kept, slope))
        }
        push(tx, t_slope) {
            let by_slope = |&x: &F| if x > n(0.0) { n(0.0) } else { times(t_slope, x) };
            let by_x = leaked(Buffer::copy_of(tx), kept, slope);
            by_x.plus(Buffer::collect(kept.iter().map(by_slope)))
        }
        curve(mut seed, [tx, t_slope] => dx, d_slope) {
            d_slope.into_iter().for_each(|sum| *sum += total_below(kept, &seed, tx));
            combine(&mut seed, kept, |d, x| if x > n(0.0) { n(0.0) } else { times(d, t_slope) });
            dx.give(|| seed)
        }
        kinks(corners)
    }
}

#[inline(always)]
fn leaked<F: Real>(mut seed: Buffer<F>, x: &[F], slope: F) -> Buffer<F> {
    combine(&mut seed, x, |d, x| if x > n(0.0) { d } else { times(d, slope) });
    seed
}

/// The sum of the products where `x` is at most 0.
fn total_below<F: Real>(x: &[F], seed: &[F], factors: &[F]) -> F {
    let below = seed.iter().zip(factors).zip(x).filter(|&(_, &x)| x <= n(0.0));
    n(below.map(|((&d, &factor), _)| times(d, factor).widened()).sum())
}

primitive! {
    /// 1 above 0, NaN for NaN, and else 0. Its slope is 0.
    pub fn step<F: Real, D>(x: impl Tensor<Elem = F, Dim = D>) -> Array<F, D> {
        first(call) {
            let jumps = kinks::of_each(call, &x, [0.0], |_, at| Kink::jump(at, -1.0));
        }
        value(y) {
            let y = in_place(x, |x| map(x, |x| if x > n(0.0) { n(1.0) } else { positive_part(x) }));
        }
        pullback(_ => _) {}
        push(_) { Buffer::empty() }
        kinks(jumps)
    }
}

//! Sines and cosines.

use super::pair::{Attempt, Pair};
use super::series::{Series, alternating, factorial, taylor};
use super::vector::Vector;
use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// The squares of angles up to a little more than `π / 4`.
const SQUARES: [f64; 2] = [0.0, 0.625];
/// `(sin r - r) / r³` and `(cos r - 1 + r² / 2) / r⁴`, in powers of `r²`.
const SINE: Series<4, 7> =
    Series::new(taylor!(|i| -alternating(i) / factorial(2 * i + 3)), SQUARES);
const COSINE: Series<3, 6> =
    Series::new(taylor!(|i| alternating(i) / factorial(2 * i + 4)), SQUARES);

/// `π / 2` as the sum of three floats.
const QUARTER_TURN: [[f64; 2]; 3] = [
    [FRAC_PI_2, FRAC_PI_2],
    [-4.371_138_828_673_793e-8, 6.123_233_995_736_766e-17],
    [-1.715_124_510_005_882e-15, -1.497_384_904_859_169_8e-33],
];
/// Up to this angle, they leave enough bits even of the floats nearest to a multiple of `π / 2`.
const LIMIT: [f64; 2] = [65_536.0, 1e9];

#[inline(always)]
pub fn sin<V: Vector>(x: V) -> Attempt<V> {
    let (value, sure) = turned_sine(x.abs(), 0.0);
    (value.xor(x.sign()), sure)
}

#[inline(always)]
pub fn cos<V: Vector>(x: V) -> Attempt<V> {
    turned_sine(x.abs(), 1.0)
}

/// `sin(x + quarters π / 2)`, for an `x` that is not negative.
#[inline(always)]
fn turned_sine<V: Vector>(x: V, quarters: f64) -> Attempt<V> {
    let (shift, one) = (x.all(V::INTEGRAL + quarters), x.all(1.0));
    let quadrant = x.times_plus(x.all(FRAC_2_PI), shift);
    let (turns, [first, second, third]) = (shift - quadrant, QUARTER_TURN);
    let part = turns * x.either(second);
    let Pair { high: r, low } = Pair::sum(turns.residual(x.either(first), x), part);
    let low = low + turns.times_plus(x.either(third), turns.residual(x.either(second), -part));

    let square = r * r;
    let parabola = Pair::sum(one, square * x.all(-0.5));
    let sine = r + (r * square).times_plus(SINE.at(square), low * parabola.high);
    let small = (square * square).times_plus(COSINE.at(square), (-r).times_plus(low, parabola.low));
    let cosine = parabola.high + small;

    let negative_if_odd = quadrant.shift_left(V::SIGN_BIT).xor(one);
    let value = negative_if_odd.if_less(x.all(0.0), cosine, sine);
    (value.xor(quadrant.shift_left(V::SIGN_BIT - 1).sign()), x.less(x.either(LIMIT)))
}

//! Every method of `f32` and `f64` that has a derivative, away from kinks and tails.

use crate::support::slope;
use approx::assert_relative_eq;
use pullback::prelude::*;

/// Tests both precisions, as `x.m()` and as `f64::m(x)`, against differences taken in `f64`.
macro_rules! methods {
    ($($method:ident($x:ident $(, $other:ident)*) at $points:expr;)*) => {$(
        #[test]
        #[allow(deprecated)] // `abs_sub` is still stable.
        fn $method() {
            for point in $points {
                let expected = partials(|[$x $(, $other)*]| $x.$method($($other),*), point);
                methods!(@in f64, 1e-7, point, expected, $method($x $(, $other)*));
                methods!(@in f32, 1e-5, point, expected, $method($x $(, $other)*));
            }
        }
    )*};
    (@in $float:ident, $tolerance:expr, $point:ident, $expected:ident,
        $method:ident($x:ident $(, $other:ident)*)) => {{
        #[differentiable]
        fn both<const N: usize>(point: [$float; N]) -> ($float, $float) {
            let &[$x $(, $other)*] = point.as_slice() else { unreachable!() };
            ($x.$method($($other),*), $float::$method($x $(, $other)*))
        }
        let point = $point.map(|entry| entry as $float);
        for seed in [(1.0, 0.0), (0.0, 1.0)] {
            let (value, gradient) = both::vjp(point, seed);
            assert_eq!(value, both(point));
            let gradient = gradient.map(f64::from);
            assert_relative_eq!(gradient[..], $expected[..], max_relative = $tolerance);
        }
    }};
}

fn partials<const N: usize>(f: impl Fn([f64; N]) -> f64, point: [f64; N]) -> [f64; N] {
    std::array::from_fn(|at| {
        let along = |input| {
            let mut moved = point;
            moved[at] = input;
            f(moved)
        };
        slope(along, point[at])
    })
}

const ANY: [[f64; 1]; 4] = [[-2.3], [-0.4], [0.3], [1.7]];
const POSITIVE: [[f64; 1]; 2] = [[0.3], [2.6]];
const UNIT: [[f64; 1]; 2] = [[-0.8], [0.3]];
const PAIRS: [[f64; 2]; 4] = [[2.3, 0.7], [-2.3, 0.7], [0.4, -1.1], [-1.9, -0.6]];

methods! {
    recip(x) at ANY;
    cbrt(x) at ANY;
    exp(x) at ANY;
    exp2(x) at ANY;
    exp_m1(x) at ANY;
    sin(x) at ANY;
    cos(x) at ANY;
    tan(x) at ANY;
    atan(x) at ANY;
    to_degrees(x) at ANY;
    to_radians(x) at ANY;
    sinh(x) at ANY;
    cosh(x) at ANY;
    tanh(x) at ANY;
    asinh(x) at ANY;
    fract(x) at ANY;
    next_up(x) at ANY;
    next_down(x) at ANY;
    abs(x) at ANY;
    floor(x) at ANY;
    ceil(x) at ANY;
    round(x) at ANY;
    round_ties_even(x) at ANY;
    trunc(x) at ANY;
    signum(x) at ANY;
    sqrt(x) at POSITIVE;
    ln(x) at POSITIVE;
    ln_1p(x) at POSITIVE;
    log2(x) at POSITIVE;
    log10(x) at POSITIVE;
    asin(x) at UNIT;
    acos(x) at UNIT;
    atanh(x) at UNIT;
    acosh(x) at [[1.2], [3.5]];
    midpoint(x, y) at PAIRS;
    atan2(x, y) at PAIRS;
    abs_sub(x, y) at PAIRS;
    copysign(x, y) at PAIRS;
    hypot(x, y) at PAIRS;
    rem_euclid(x, y) at PAIRS;
    div_euclid(x, y) at PAIRS;
    max(x, y) at PAIRS;
    min(x, y) at PAIRS;
    powf(x, y) at [[0.6, 2.5], [1.8, -0.7]];
    log(x, base) at [[0.6, 2.5], [1.8, 0.3]];
    mul_add(x, a, b) at [[0.6, -2.5, 1.3]];
    clamp(x, low, high) at [[0.5, 0.1, 0.9], [-1.0, 0.1, 0.9], [2.0, 0.1, 0.9]];
}

#[test]
fn powi() {
    #[differentiable]
    fn f(a: f64, b: f32, n: i32) -> (f64, f64, f32, f32) {
        (a.powi(n), f64::powi(a, n), b.powi(n), f32::powi(b, n))
    }
    for n in -3..=4 {
        let each = f64::from(n) * (-2.0_f64).powi(n - 1);
        assert_eq!(f::grad(-2.0, -2.0, n), (2.0 * each, 2.0 * each as f32), "power {n}");
    }
}

#[test]
fn sin_cos() {
    #[differentiable]
    fn f(a: f64, b: f32) -> [((f64, f64), (f32, f32)); 2] {
        [(a.sin_cos(), b.sin_cos()), (f64::sin_cos(a), f32::sin_cos(b))]
    }
    let (_, (da, db)) = f::vjp(0.5, 0.5, [((1.0, 2.0), (1.0, 2.0)), ((4.0, 8.0), (4.0, 8.0))]);
    let expected = 5.0 * 0.5_f64.cos() - 10.0 * 0.5_f64.sin();
    assert_relative_eq!(da, expected, max_relative = 1e-14);
    assert_relative_eq!(db, expected as f32, max_relative = 1e-5);
}

#[test]
fn generic_code_rounds_ties_as_the_standard_library_does() {
    for x in [-2.5, -1.5, -0.5, -0.2, 0.5, 0.7, 1.5, 2.5, 4503599627370495.5, f64::INFINITY] {
        assert_eq!(pullback::Real::round_ties_even(x).to_bits(), x.round_ties_even().to_bits());
    }
}

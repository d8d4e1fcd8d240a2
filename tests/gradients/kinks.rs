//! The values chosen where there is no derivative.

use pullback::prelude::*;

macro_rules! kinks {
    ($($name:ident: |$($x:ident),+| $body:expr, $(at $point:tt => $expected:expr),+;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn f($($x: f64),+) -> f64 {
                $body
            }
            $(assert_eq!(f::grad $point, $expected);)+
        }
    )*};
}

kinks! {
    abs: |x| x.abs(), at (0.0) => 0.0, at (-0.0) => 0.0;
    steps: |x| x.floor() + x.ceil() + x.round() + x.trunc() + x.signum(),
        at (0.0) => 0.0, at (0.5) => 0.0, at (-2.0) => 0.0;
    cast_to_an_integer: |x| x * (x as i32) as f64, at (3.0) => 3.0, at (3.5) => 3.0;
    fract: |x| x.fract(), at (2.0) => 1.0, at (-2.0) => 1.0;
    remainder: |a, b| a % b, at (6.0, 2.0) => (1.0, -3.0), at (-7.0, 2.0) => (1.0, 3.0);
    // 1.0 / 0.1 rounds up to ten, but only nine whole divisors fit.
    remainder_below_a_jump: |a, b| a % b, at (1.0, 0.1) => (1.0, -9.0);
    rem_euclid: |a, b| a.rem_euclid(b), at (6.0, 2.0) => (1.0, -3.0), at (-7.0, 2.0) => (1.0, 4.0);
    copysign: |a, b| a.copysign(b), at (0.0, -1.0) => (-1.0, 0.0), at (2.0, -0.0) => (-1.0, 0.0);
    max: |a, b| a.max(b), at (1.0, 1.0) => (0.5, 0.5),
        at (f64::NAN, 1.0) => (0.0, 1.0), at (1.0, f64::NAN) => (1.0, 0.0);
    min: |a, b| a.min(b), at (1.0, 1.0) => (0.5, 0.5),
        at (f64::NAN, 1.0) => (0.0, 1.0), at (1.0, f64::NAN) => (1.0, 0.0);
    clamp: |x, low, high| x.clamp(low, high), at (0.0, 0.0, 1.0) => (1.0, 0.0, 0.0),
        at (1.0, 0.0, 1.0) => (1.0, 0.0, 0.0), at (2.0, 1.0, 1.0) => (0.0, 0.0, 1.0);
    hypot: |a, b| a.hypot(b), at (0.0, 0.0) => (0.0, 0.0);
    atan2: |a, b| a.atan2(b), at (0.0, 0.0) => (0.0, 0.0);
    zeroth_power: |x| x.powi(0) + x.powf(0.0), at (0.0) => 0.0, at (2.0) => 0.0;
    power_of_zero: |x, y| x.powf(y), at (0.0, 0.0) => (0.0, 0.0), at (0.0, 1.0) => (1.0, 0.0),
        at (0.0, 2.0) => (0.0, 0.0);
    sqrt: |x| x.sqrt(), at (0.0) => f64::INFINITY;
    cbrt: |x| x.cbrt(), at (0.0) => f64::INFINITY;
    zero_adjoint: |x| 0.0 * x.sqrt() + x, at (0.0) => 1.0;
    losing_operand: |x| x.sqrt().max(x + 5.0), at (0.0) => 1.0, at (-1.0) => 1.0;
    unused_result: |x| { let bad = x.ln() / x; if x > 0.0 { bad } else { 2.0 * x } },
        at (0.0) => 2.0, at (-1.0) => 2.0;
}

#[test]
fn a_norm_written_with_sqrt_has_no_slope_at_the_origin() {
    #[differentiable]
    fn norm(a: f64, b: f64) -> f64 {
        (a * a + b * b).sqrt()
    }
    assert_eq!(norm::grad(0.0, 0.0), (0.0, 0.0));
}

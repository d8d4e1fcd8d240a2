//! Derivatives where the textbook formula cancels, overflows or underflows.

use approx::assert_relative_eq;
use pullback::prelude::*;
use std::f64::consts::{FRAC_1_SQRT_2, LOG10_E};

macro_rules! tails {
    ($($name:ident: |$x:ident: $float:ty| $body:expr, at $point:expr => $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn f($x: $float) -> $float {
                $body
            }
            // No absolute tolerance, under which zero would pass for any tiny number.
            let ulps = 8.0 * <$float>::EPSILON;
            assert_relative_eq!(f::grad($point), $expected, epsilon = 0.0, max_relative = ulps);
        }
    )*};
}

tails! {
    tanh: |x: f64| x.tanh(), at 20.0 => 4.0 * (-40.0_f64).exp();
    tanh_below_zero: |x: f64| x.tanh(), at -300.0 => 4.0 * (-600.0_f64).exp();
    tanh_in_f32: |x: f32| x.tanh(), at 20.0 => 4.0 * (-40.0_f32).exp();
    exp_m1: |x: f64| x.exp_m1(), at -40.0 => (-40.0_f64).exp();
    huge_divisor: |x: f64| 3e200 / x, at 1e200 => -3e-200;
    tiny_divisor: |x: f64| 3e-200 / x, at 1e-200 => -3e200;
    huge_divisor_in_f32: |x: f32| 3e30 / x, at 1e30 => -3e-30;
    huge_dividend: |x: f64| x / 1e200, at 1e200 => 1e-200;
    atan2_by_y: |y: f64| y.atan2(1e200), at 1e200 => 5e-201;
    atan2_by_x: |x: f64| 1e200_f64.atan2(x), at 1e200 => -5e-201;
    tiny_atan2: |y: f64| y.atan2(1e-200), at 1e-200 => 5e199;
    atan: |x: f64| x.atan(), at 1e150 => 1e-300;
    hypot: |x: f64| x.hypot(4e200), at 3e200 => 0.6;
    tiny_hypot: |x: f64| x.hypot(4e-200), at 3e-200 => 0.6;
    overflowing_hypot: |x: f64| x.hypot(f64::MAX), at f64::MAX => FRAC_1_SQRT_2;
    asinh: |x: f64| x.asinh(), at 1e200 => 1e-200;
    acosh: |x: f64| x.acosh(), at 1e200 => 1e-200;
    asin_near_one: |x: f64| x.asin(), at 1.0 - f64::EPSILON => (2.0 * f64::EPSILON).sqrt().recip();
    atanh_near_one: |x: f64| x.atanh(), at 1.0 - f64::EPSILON => 0.5 / f64::EPSILON;
    log10: |x: f64| x.log10(), at 1e300 => LOG10_E * 1e-300;
    overflowing_powi: |x: f64| x.powi(2), at 1e200 => 2e200;
    underflowing_powf: |x: f64| x.powf(2.0), at 1e-200 => 2e-200;
}

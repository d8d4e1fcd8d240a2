//! Each function of libm that has a rule, in both precisions and every mode.

use super::support::assert_within;
use pullback::prelude::*;

/// A test for each pair of names. Its arguments read the list `x`, and what follows them makes a
/// float of the result `y`.
macro_rules! rules {
    ($x:ident, $y:ident; $($($double:ident $single:ident),+: $arguments:tt $value:tt at $point:tt;)*) => {$($(
        #[test]
        fn $double() {
            rules!(@one $x $y f64, $double $arguments $value $point);
            rules!(@one $x $y f32, $single $arguments $value $point);
        }
    )+)*};
    (@one $x:ident $y:ident $F:ty, $name:ident $arguments:tt [$value:expr] $point:tt) => {{
        type Float = $F;

        #[differentiable(order = 2)]
        fn called($x: &[Float]) -> Float {
            let $y = libm::$name $arguments;
            $value * $x[0]
        }

        let point: &[Float] = &$point;
        called::check(point).assert_passed();
        assert_eq!(called::value_and_grad(point).0.to_bits(), called(point).to_bits());
        assert_eq!(called::jvp(point, point).0.to_bits(), called(point).to_bits());
    }};
}

rules! { x, y;
    acos acosf, asin asinf, atan atanf, atanh atanhf, cos cosf, sin sinf, tan tanf, asinh asinhf,
    cosh coshf, sinh sinhf, tanh tanhf, cbrt cbrtf, exp expf, exp10 exp10f, exp2 exp2f,
    expm1 expm1f, log1p log1pf, fabs fabsf, erf erff, erfc erfcf, lgamma lgammaf, tgamma tgammaf,
    j0 j0f, j1 j1f: (x[0]) [y] at [-0.4];
    acosh acoshf, sqrt sqrtf, log logf, log10 log10f, log2 log2f, y0 y0f, y1 y1f, ceil ceilf,
    floor floorf, rint rintf, round roundf, roundeven roundevenf, trunc truncf: (x[0]) [y] at [2.3];
    atan2 atan2f, copysign copysignf, fdim fdimf, fmax fmaxf, fmaximum fmaximumf,
    fmaximum_num fmaximum_numf, fmin fminf, fminimum fminimumf, fminimum_num fminimum_numf,
    fmod fmodf, hypot hypotf, nextafter nextafterf, pow powf, remainder remainderf:
        (x[0], x[1]) [y] at [3.7, -1.3];
    fma fmaf: (x[0], x[1], x[2]) [y] at [0.7, -1.3, 2.1];
    jn jnf, yn ynf: (-3, x[0]) [y] at [2.3];
    ldexp ldexpf, scalbn scalbnf: (x[0], 3) [y] at [2.3];
    sincos sincosf, modf modff: (x[0]) [(y.0 + 3.0 * y.1)] at [2.3];
    frexp frexpf, lgamma_r lgammaf_r: (x[0]) [(y.0 + y.1 as Float)] at [-2.7];
    remquo remquof: (x[0], x[1]) [(y.0 + y.1 as Float)] at [3.7, -1.3];
    ilogb ilogbf: (x[0]) [(y as Float)] at [11.0];
}

#[test]
fn bessel_functions_at_zero() {
    #[differentiable(order = 2)]
    fn first(order: i32, x: f64) -> f64 {
        libm::jn(order, x)
    }

    #[differentiable(order = 2)]
    fn second(order: i32, x: f64) -> f64 {
        libm::yn(order, x)
    }

    let at_zero = [0, 1, -1, 2].map(|n| (first::grad(n, 0.0), first::hvp(n, 0.0, 1.0)));
    assert_eq!(at_zero, [(0.0, -0.5), (0.5, 0.0), (-0.5, 0.0), (0.0, 0.25)]);
    for order in 0..3 {
        assert_eq!(second::grad(order, 0.0), f64::INFINITY);
        assert_eq!(second::hvp(order, 0.0, 1.0), f64::NEG_INFINITY);
    }
    // Their Wronskian is 2 / (πx).
    let wronskian = first(2, 0.5) * second::grad(2, 0.5) - first::grad(2, 0.5) * second(2, 0.5);
    assert_within(4.0, &[wronskian], &[4.0 / std::f64::consts::PI]);
}

#[test]
fn kinks_are_those_of_the_methods() {
    #[differentiable(forward)]
    fn kinked(x: f64, y: f64) -> f64 {
        libm::fmax(x, y) + libm::fabs(x) + libm::hypot(x, y) + 0.0 * libm::sqrt(y)
    }

    assert_eq!(kinked::grad(0.0, 0.0), (0.5, 0.5));
    assert_eq!(kinked::jvp(0.0, 0.0, (1.0, 3.0)).1, 2.0);
}

//! The rule of each function of libm, for both of its precisions.
//!
//! An entry reads `name = (arguments) -> result => pullback`. The result is the real function's.

#![allow(non_camel_case_types)] // A rule has the name of its function.

use super::bessel;
use crate::data::slot::Slot;
use crate::data::{Real, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed, delegate, supports};
use crate::linear::twins::call::Call;
use crate::linear::twins::flat::Flat;
use crate::linear::twins::identity::{Rule, Settles};
use crate::scalar::floats::{FloatPartials, Power, SinCos, n};
use crate::scalar::partials::{Partials, tabulated};
use crate::scalar::special::gamma::{digamma, wide_trigamma};
use crate::scalar::special::table::partials as special;

macro_rules! table {
    ($call:ident; $(
        $($name:ident)|+ = $arguments:tt -> $result:tt: $Output:ty => $Back:ty = $back:expr;
    )*) => {$($(
        table!(@one $call, $name $arguments -> $result: $Output => $Back = $back);
    )+)*};
    (@one $call:ident, $name:ident($($x:ident: $X:ty),+) -> $result:tt: $Output:ty => $Back:ty = $back:expr) => {
        pub struct $name;

        impl<Function> Settles<Function> for $name {}

        impl<F: Real> Rule<($($X,)+), $Output> for $name {
            type Back = $Back;
            type Sinks<'a> = ($(Sink<'a, TangentOf<$X>>,)+);
            type Pushed = Pushed<TangentOf<$Output>>;

            #[inline]
            #[allow(unused_variables)]
            fn twin(function: impl FnOnce(($($X,)+)) -> $Output, ($($x,)+): ($($X,)+), $call: Call)
                -> ($Output, $Back)
            {
                let value = function(($($x,)+));
                let $result = value;
                (value, $back)
            }

            #[inline(always)]
            fn push(back: $Back, sinks: Self::Sinks<'_>) -> Self::Pushed {
                Pushed(back.push(<TangentOf<$Output>>::lazy_zero(), sinks, None))
            }
        }
    };
}

/// Those that are a method of floats by another name, or by the same.
macro_rules! methods {
    ($($($name:ident)|+ = $method:ident $arguments:tt;)*) => {
        $(methods!(@one $($name)+ = $method $arguments);)*
    };
    (@one $($name:ident)+ = $method:ident($($x:ident),+)) => {
        table! { call;
            $($name)|+ = ($($x: F),+) -> result: F => Partials<F, { [$(stringify!($x)),+].len() }>
                = <F as FloatPartials>::$method($($x,)+ result, call);
        }
    };
}

methods! {
    sqrt = sqrt(x); cbrt = cbrt(x); pow = powf(x, p); hypot = hypot(x, y); fma = mul_add(x, a, b);
    exp = exp(x); exp2 = exp2(x); expm1 = exp_m1(x);
    log = ln(x); log1p = ln_1p(x); log2 = log2(x); log10 = log10(x);
    sin = sin(x); cos = cos(x); tan = tan(x);
    asin = asin(x); acos = acos(x); atan = atan(x); atan2 = atan2(y, x);
    sinh = sinh(x); cosh = cosh(x); tanh = tanh(x);
    asinh = asinh(x); acosh = acosh(x); atanh = atanh(x);
    fabs = abs(x); fdim = abs_sub(a, b); copysign = copysign(x, sign);
    fmax | fmaximum | fmaximum_num = max(a, b); fmin | fminimum | fminimum_num = min(a, b);
    // Each takes a whole number of divisors away.
    fmod | remainder = rem_euclid(x, d);
}

table! { call;
    exp10 = (x: F) -> y: F => Partials<F, 1>
        = tabulated!(F, call, [y * F::LN_10()], |d| [d * F::LN_10()]);
    sincos = (x: F) -> (sine, cosine): (F, F) => SinCos<F> = SinCos::new(sine, cosine);

    erf = (x: F) -> y: F => Partials<F, 1> = special::erf(x, y.widened(), call);
    erfc = (x: F) -> y: F => Partials<F, 1> = special::erfc(x, y.widened(), call);
    lgamma = (x: F) -> y: F => Partials<F, 1> = special::lgamma(x, y.widened(), call);
    lgamma_r = (x: F) -> (y, _): (F, i32) => First<Partials<F, 1>>
        = First(special::lgamma(x, y.widened(), call));
    tgamma = (x: F) -> y: F => Partials<F, 1> = {
        let score: F = n(digamma(x.widened()));
        tabulated!(F, call, [y * score], |d| [d * score + wide_trigamma(x.widened()) * y])
    };

    j0 = (x: F) -> y: F => Partials<F, 1> = bessel::partials(libm::jn, 0, x, y, call);
    j1 = (x: F) -> y: F => Partials<F, 1> = bessel::partials(libm::jn, 1, x, y, call);
    y0 = (x: F) -> y: F => Partials<F, 1> = bessel::partials(libm::yn, 0, x, y, call);
    y1 = (x: F) -> y: F => Partials<F, 1> = bessel::partials(libm::yn, 1, x, y, call);
    jn = (order: i32, x: F) -> y: F => AfterOrder<F>
        = AfterOrder(bessel::partials(libm::jn, order, x, y, call));
    yn = (order: i32, x: F) -> y: F => AfterOrder<F>
        = AfterOrder(bessel::partials(libm::yn, order, x, y, call));

    remquo = (x: F, d: F) -> (rest, _): (F, i32) => First<Partials<F, 2>>
        = First(<F as FloatPartials>::rem_euclid(x, d, rest, call));
    modf = (x: F) -> (part, _): (F, F) => First<Partials<F, 1>>
        = First(<F as FloatPartials>::fract(x, part, call));
    frexp = (x: F) -> (_, exponent): (F, i32) => First<Partials<F, 1>>
        = First(tabulated!(F, call, [n(libm::scalbn(1.0, -exponent))]));
    ldexp | scalbn = (x: F, exponent: i32) -> _: F => Power<F>
        = Power(tabulated!(F, call, [n(libm::scalbn(1.0, exponent))]));
    nextafter = (x: F, towards: F) -> _: F => Partials<F, 2>
        = tabulated!(F, call, [n(1.0), n(0.0)]);

    ceil | floor | rint | round | roundeven | trunc = (x: F) -> _: F => Flat<F> = Flat::NEW;
    ilogb = (x: F) -> _: i32 => Integer<F> = Integer(Flat::NEW);
}

/// That of a function which returns a pair, of which only the first has a derivative.
#[derive(Clone, Copy)]
pub struct First<P>(P);

supports!([P] First<P>);
delegate!([P: Copy, F: Real, Second: Slot<Owned = Second>, Sinks] First<P>: (F, Second), Sinks => P: F, Sinks;
    |this, (seed, _), sinks| this.0, seed, sinks; |tangent| (tangent, Second::zero()));

/// That of a function whose first argument is an integer.
#[derive(Clone, Copy)]
pub struct AfterOrder<F>(Partials<F, 1>);

supports!([F] AfterOrder<F>);
delegate!(['a, F: Real] AfterOrder<F>: F, (Sink<'a, ()>, Sink<'a, F>) => Partials<F, 1>: F, (Sink<'a, F>,);
    |this, seed, (_, x)| this.0, seed, (x,); |tangent| tangent);

/// That of a function which returns an integer.
#[derive(Clone, Copy)]
pub struct Integer<F>(Flat<F>);

supports!([F] Integer<F>);
delegate!(['a, F: Real] Integer<F>: (), (Sink<'a, F>,) => Flat<F>: F, (Sink<'a, F>,);
    |this, (), sinks| this.0, F::lazy_zero(), sinks; |_| ());

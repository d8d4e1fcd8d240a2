//! Each special function with its derivatives.
//!
//! An entry reads `name(arguments) = value => result [partials], |partials| [second partials]`, as in
//! the table of floats, and all of it is in `f64`. What follows `with` is shared by the partials, and
//! computed only if one of them reads it.

use super::incomplete_beta::second_by_shapes;
use super::{gamma, incomplete_beta, incomplete_gamma, logistic, normal};
use crate::data::Real;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::Pushed;
use crate::linear::twins::call::Call;
use crate::scalar::partials::{Partials, tabulated};
use core::cell::LazyCell;

macro_rules! table {
    ($(
        $(#[$doc:meta])*
        $name:ident($($x:ident),+) = $value:expr $(, with $shared:ident = $work:expr)*
            => $result:tt [$($partial:expr),+], |$($d:pat_param),+| [$($second:expr),+];
    )*) => {
        /// The partials at a point whose value is known.
        pub(crate) mod partials {
            use super::*;
            $(
                #[inline]
                pub fn $name<F: Real>($($x: F,)+ value: f64, call: Call)
                    -> Partials<F, { [$(stringify!($x)),+].len() }>
                {
                    let ($($x,)+ $result) = ($($x.widened(),)+ value);
                    $(let $shared = LazyCell::new(|| $work);)*
                    let Partials(wide) =
                        tabulated!(f64, call, [$($partial),+], |$($d),+| [$($second),+]);
                    Partials(wide.map(F::from_widened))
                }
            )*
        }

        mod values {
            use super::*;
            $(
                #[inline]
                pub fn $name($($x: f64),+) -> f64 {
                    $value
                }
            )*
        }

        pub mod functions {
            use super::*;
            $(
                $(#[$doc])*
                #[inline]
                pub fn $name<F: Real>($($x: F),+) -> F {
                    F::from_widened(values::$name($($x.widened()),+))
                }

                #[doc(hidden)]
                #[allow(non_camel_case_types)]
                pub struct $name {}
                crate::linear::proofs::alias!($name);

                // A caller that writes `::<f32>` passes one more generic argument, for the function.
                impl $name {
                    #[inline]
                    pub fn twin<F: Real, Function: FnOnce($(table!(@each $x F)),+) -> F>(
                        self,
                        _: Function,
                        $($x: F,)+
                        call: Call,
                    ) -> (F, Partials<F, { [$(stringify!($x)),+].len() }>) {
                        let value = values::$name($($x.widened()),+);
                        (F::from_widened(value), partials::$name($($x,)+ value, call))
                    }

                    #[inline]
                    pub fn forward_twin<F: Real, Function: FnOnce($(table!(@each $x F)),+) -> F>(
                        self,
                        function: Function,
                        $($x: F,)+
                        (call, sinks): (Call, ($(table!(@each $x Sink<'_, F>),)+)),
                    ) -> (F, Pushed<F>) {
                        let (value, partials) = self.twin(function, $($x,)+ call);
                        let ($($x,)+) = sinks;
                        (value, Pushed(partials.pushed([$($x.copied()),+], None)))
                    }
                }
            )*
        }
    };
    (@each $x:ident $Type:ty) => { $Type };
}

table! {
    /// `ln |Γ(x)|`
    lgamma(x) = libm::lgamma(x) => _ [gamma::digamma(x)], |_| [gamma::wide_trigamma(x)];

    /// `ψ(x)`, the derivative of [`lgamma()`]. It is NaN at a negative integer.
    digamma(x) = gamma::digamma(x) => _ [gamma::trigamma(x)], |_| [gamma::wide_tetragamma(x)];

    /// `ln B(a, b)`, for positive arguments. It keeps its digits where one is far above the other.
    lbeta(a, b) = gamma::lbeta(a, b) => _ [-gamma::digamma_rise(a, b), -gamma::digamma_rise(b, a)],
        |_, _| [
            gamma::wide_trigamma_fall(a, b), -gamma::wide_trigamma(a + b), gamma::wide_trigamma_fall(b, a)
        ];

    /// The error function.
    erf(x) = libm::erf(x) => _ [normal::erf_slope(x)], |d| [d * x * -2.0];

    /// `1 - erf(x)`, which keeps its digits for a large `x`.
    erfc(x) = libm::erfc(x) => _ [-normal::erf_slope(x)], |d| [d * x * -2.0];

    /// `Φ(x)`, the chance that a standard normal variable is below `x`.
    normal_cdf(x) = normal::cdf(x) => _ [normal::density(x)], |d| [-d * x];

    /// `ln Φ(x)`, which keeps its digits in both tails.
    normal_log_cdf(x) = normal::log_cdf(x) => _ [normal::log_cdf_slope(x)],
        |d| [normal::log_cdf_curvature(x, d.narrowed())];

    /// The inverse of [`normal_cdf()`], for `p` from 0 to 1.
    normal_quantile(p) = normal::quantile(p) => x [normal::quantile_slope(p, x)], |d| [d * d * x];

    /// `ln(exp(a) + exp(b))`, which does not overflow.
    log_add_exp(a, b) = logistic::log_add_exp(a, b), with shares = logistic::shares(a, b)
        => _ [shares[0], shares[1]], |d, e| [d * e, -d * e, d * e];

    /// `ln(1 + exp(x))`, which does not overflow.
    softplus(x) = logistic::log_add_exp(x, 0.0), with shares = logistic::shares(x, 0.0)
        => _ [shares[0]], |d| [d * shares[1]];

    /// `1 / (1 + exp(-x))`
    sigmoid(x) = logistic::shares(x, 0.0)[0], with shares = logistic::shares(x, 0.0)
        => y [y * shares[1]], |d| [-d * libm::tanh(0.5 * x)];

    /// `P(a, x)`, the regularised lower incomplete gamma function, for `a > 0` and `x >= 0`.
    gamma_p(a, x) = incomplete_gamma::tails::<0>(a, x).lower.value,
        with p = incomplete_gamma::tails::<1>(a, x).lower, with f = incomplete_gamma::density(a, x)
        => _ [p.first[0], f.value], |_, _| [p.second[0][0], f.by_shapes[0], f.slope];

    /// `1 - P(a, x)`, which keeps its digits for a large `x`.
    gamma_q(a, x) = incomplete_gamma::tails::<0>(a, x).upper.value,
        with q = incomplete_gamma::tails::<1>(a, x).upper, with f = incomplete_gamma::density(a, x)
        => _ [q.first[0], -f.value], |_, _| [q.second[0][0], -f.by_shapes[0], -f.slope];

    /// `Iₓ(a, b)`, the regularised incomplete beta function, for positive `a` and `b`, and `x` from 0
    /// to 1.
    beta_inc(a, b, x) = incomplete_beta::lower::<0>(a, b, x).value,
        with i = incomplete_beta::lower::<2>(a, b, x), with f = incomplete_beta::density(a, b, x)
        => _ [i.first[0], i.first[1], f.value], |_, _, _| [
            second_by_shapes(a, b, x, &i)[0], second_by_shapes(a, b, x, &i)[1], f.by_shapes[0],
            second_by_shapes(a, b, x, &i)[2], f.by_shapes[1], f.slope
        ];
}

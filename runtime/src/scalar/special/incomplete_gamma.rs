//! The tails and the density of the gamma distribution, with derivatives by its shape `a`.

use super::double_double::DoubleDouble;
use super::gamma::{digamma, lgamma_rise, ln_minus_digamma, power_over_gamma, trigamma};
use super::jet::Jet;
use super::tails::{
    Density, LARGE_SHAPE, Tails, continued_fraction, exp_remainder, integral, series,
};
use crate::data::wide::wide;

/// `xᵃ e⁻ˣ / Γ(a)`, as `scale * exp(exponent)`.
struct Kernel {
    scale: f64,
    exponent: DoubleDouble,
    /// `ln(x / a)`
    log_ratio: f64,
}

impl Kernel {
    fn new(a: f64, x: f64) -> Self {
        let log = DoubleDouble::from(x).ln_over(a.into());
        let exponent = log * a - DoubleDouble::sum(x, -a);
        Kernel { scale: power_over_gamma(a), exponent, log_ratio: log.high }
    }

    /// The derivative of its logarithm by `a`.
    fn score(&self, a: f64, x: f64) -> f64 {
        if a < 1.0 { libm::log(x) - digamma(a) } else { self.log_ratio + ln_minus_digamma(a) }
    }

    fn jet<const N: usize>(&self, a: f64, x: f64) -> Jet<N> {
        if a >= 1.0 {
            let log = Jet::new(0.0, || ([self.score(a, x)], [[-trigamma(a)]]));
            return log.exp_with_value(self.scale * self.exponent.exp());
        }
        // The poles of `ψ²` and `ψ′` would cancel, so `1 / Γ(a)` is taken as `a / Γ(a + 1)`.
        let log = Jet::new(0.0, || ([libm::log(x) - digamma(a + 1.0)], [[-trigamma(a + 1.0)]]));
        log.exp_with_value(self.scale / a * self.exponent.exp()) * Jet::variable(a, 0)
    }
}

fn is_in_domain(a: f64, x: f64) -> bool {
    a > 0.0 && x >= 0.0 && (a.is_finite() || x.is_finite())
}

pub fn tails<const N: usize>(a: f64, x: f64) -> Tails<N> {
    if !is_in_domain(a, x) {
        return Tails::of_lower(Jet::NAN);
    } else if x == 0.0 || a.is_infinite() || x.is_infinite() {
        return Tails::of_lower(f64::from(x > a).into());
    } else if a < 1.0 && x < 1.0 {
        return near_zero(a, x);
    }
    let (shape, kernel) = (Jet::variable(a, 0), Kernel::new(a, x).jet(a, x));
    let tail = if kernel.is_zero() {
        kernel
    } else if a >= LARGE_SHAPE {
        // In `v = ln(t / x)`.
        integral(kernel, a - x, x, |v| Jet::linear((a - x) * v - x * exp_remainder(v), [v]))
    } else if x < a {
        let mut term = Jet::from(1.0);
        let rest = series(|k| {
            term = term * x / (shape + k);
            term
        });
        kernel * (rest + 1.0) / shape
    } else {
        // Legendre's fraction.
        let start = -shape + x + 1.0;
        kernel / continued_fraction(start, |k| [(shape - k) * k, start + 2.0 * k])
    };
    if x < a { Tails::of_lower(tail) } else { Tails::of_upper(tail) }
}

/// From a series for `ln P` in which each part vanishes with `a`, as `1 - P` does.
fn near_zero<const N: usize>(a: f64, x: f64) -> Tails<N> {
    let (shape, log) = (Jet::variable(a, 0), libm::log(x));
    let leading =
        Jet::new(-lgamma_rise(1.0, a), || ([log - digamma(a + 1.0)], [[-trigamma(a + 1.0)]]));
    let mut power = 1.0;
    let sum = series(|k| {
        power *= -x / k;
        Jet::from(power) / (shape + k)
    });
    Tails::of_log_lower(DoubleDouble::from(x).ln() * a, leading + (shape * sum).ln_1p())
}

pub fn density(a: f64, x: f64) -> Density<1> {
    if !is_in_domain(a, x) {
        return Density::all(f64::NAN);
    } else if a.is_infinite() || x.is_infinite() {
        return Density::all(0.0);
    } else if x == 0.0 {
        let exponential =
            Density { value: 1.0, slope: wide(-1.0), by_shapes: [wide(f64::NEG_INFINITY)] };
        return Density::at_zero(a, exponential, 1.0);
    }
    // The kernel may underflow where its quotient by `x` does not.
    let (kernel, log) = (Kernel::new(a, x), DoubleDouble::from(x).ln());
    let over = |power: f64| wide(kernel.scale) * (kernel.exponent - log * power).exp();
    let (density, rate) = (over(1.0), (DoubleDouble::sum(a, -1.0) - x).high);
    let value: f64 = density.narrowed();
    let slope = match a == 1.0 {
        true => wide(-value),
        false if value.is_normal() => wide(value) / x * rate,
        false => over(2.0) * rate,
    };
    Density { value, slope, by_shapes: [density * kernel.score(a, x)] }
}

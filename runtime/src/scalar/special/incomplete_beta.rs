//! The tails and the density of the beta distribution, with derivatives by its shapes `a` and `b`.

use super::double_double::DoubleDouble;
use super::gamma::{
    digamma, digamma_rise, lgamma_rise, ln_minus_digamma, power_over_gamma, trigamma, trigamma_fall,
};
use super::jet::Jet;
use super::tails::{
    Density, LARGE_SHAPE, Tails, continued_fraction, exp_remainder, integral, series,
};
use crate::data::wide::{Wide, wide};

/// A point inside the domain. `x + y` is exactly 1, so it can be mirrored.
#[derive(Clone, Copy)]
struct Point {
    a: f64,
    b: f64,
    x: DoubleDouble,
    y: DoubleDouble,
}

/// `xᵃ yᵇ / B(a, b)`, as `scale * exp(exponent)`.
struct Kernel {
    scale: f64,
    exponent: DoubleDouble,
    /// The logarithms of `x` and `y` over their means.
    log_ratios: [f64; 2],
}

impl Point {
    fn new(a: f64, b: f64, x: f64) -> Self {
        Point { a, b, x: x.into(), y: DoubleDouble::sum(1.0, -x) }
    }

    fn mirrored(self) -> Self {
        Point { a: self.b, b: self.a, x: self.y, y: self.x }
    }

    /// How far `x` is below the mean, times `a + b`.
    fn shortfall(self) -> DoubleDouble {
        self.y * self.a - self.x * self.b
    }

    /// The logarithm of `x` over its mean.
    fn log_ratio(self) -> DoubleDouble {
        let (shortfall, total) = (self.shortfall(), DoubleDouble::sum(self.a, self.b));
        match self.x * total {
            _ if shortfall.high.abs() < 0.25 * self.a => (-shortfall).ln_1p_over(self.a),
            // A product that is so small has lost its lower half.
            product if product.high < 1e-280 => self.x.ln() + total.ln_over(self.a.into()),
            product => product.ln_over(self.a.into()),
        }
    }

    fn kernel(self) -> Kernel {
        let Point { a, b, .. } = self;
        let (of_x, of_y) = (self.log_ratio(), self.mirrored().log_ratio());
        Kernel {
            scale: power_over_gamma(a.max(b)) / power_over_gamma(a + b)
                * power_over_gamma(a.min(b)),
            exponent: of_x * a + of_y * b,
            log_ratios: [of_x.high, of_y.high],
        }
    }

    /// The derivative of the kernel's logarithm by `a`.
    fn score(self, log_ratio: f64) -> f64 {
        let Point { a, b, x, .. } = self;
        if a.min(b) < 10.0 && log_ratio.abs() >= x.ln().high.abs() / 4.0 {
            x.ln().high + digamma_rise(a, b)
        } else {
            log_ratio + (ln_minus_digamma(a) - ln_minus_digamma(a + b))
        }
    }

    fn scores(self, kernel: &Kernel) -> [f64; 2] {
        [self.score(kernel.log_ratios[0]), self.mirrored().score(kernel.log_ratios[1])]
    }

    /// For `a >= 1`.
    fn kernel_jet<const N: usize>(self) -> Jet<N> {
        let (Point { a, b, y, .. }, kernel) = (self, self.kernel());
        let log = |by_b: f64, twice_by_b: f64| {
            let mixed = trigamma(a + b);
            let by_a = self.score(kernel.log_ratios[0]);
            ([by_a, by_b], [[-trigamma_fall(a, b), mixed], [mixed, -twice_by_b]])
        };
        if b >= 1.0 {
            let by_b = || self.mirrored().score(kernel.log_ratios[1]);
            let log = Jet::new(0.0, || log(by_b(), trigamma_fall(b, a)));
            return log.exp_with_value(kernel.scale * kernel.exponent.exp());
        }
        // The poles of `ψ²` and `ψ′` would cancel, so `1 / Γ(b)` is taken as `b / Γ(b + 1)`.
        let log = Jet::new(0.0, || {
            log(y.ln().high + digamma_rise(b + 1.0, a - 1.0), trigamma_fall(b + 1.0, a - 1.0))
        });
        log.exp_with_value(kernel.scale / b * kernel.exponent.exp()) * Jet::variable(b, 1)
    }

    fn is_large(self) -> bool {
        self.a.min(self.b) >= LARGE_SHAPE
    }

    /// Whether the lower tail is the one to sum.
    fn is_low(self) -> bool {
        self.shortfall().high > if self.is_large() { 0.0 } else { self.x.high - self.y.high }
    }

    /// For a point that is low, or on the border.
    fn tails<const N: usize>(self) -> Tails<N> {
        if self.a < 1.0 {
            return self.near_zero();
        }
        let kernel = self.kernel_jet();
        Tails::of_lower(if kernel.is_zero() {
            kernel
        } else if self.is_large() {
            self.integral(kernel)
        } else {
            kernel / self.fraction()
        })
    }

    /// From a series for `ln I` in which each part vanishes with `a`, as `1 - I` does.
    fn near_zero<const N: usize>(self) -> Tails<N> {
        let (Point { a, b, x, .. }, log) = (self, self.x.ln());
        let (first, second) = (Jet::variable(a, 0), Jet::variable(b, 1));
        // The poles of `ψ²` and `ψ′` would cancel, so then `b / (a + b)` stays out of the logarithm.
        let has_pole = b < a;
        let b = b + f64::from(has_pole);
        let leading = Jet::new(lgamma_rise(b, a) - lgamma_rise(1.0, a), || {
            let (by_a, mixed) = (log.high + digamma(a + b) - digamma(a + 1.0), trigamma(a + b));
            let second = [[mixed - trigamma(a + 1.0), mixed], [mixed, -trigamma_fall(b, a)]];
            ([by_a, digamma_rise(b, a)], second)
        });
        let mut power = Jet::from(1.0);
        let sum = series(|k| {
            power = power * ((second - k) * (-x.high / k));
            power / (first + k)
        });
        let tails = Tails::of_log_lower(log * a, leading + (first * sum).ln_1p());
        if has_pole { Tails::of_lower(tails.lower * (second / (first + second))) } else { tails }
    }

    /// The kernel over the lower tail. This is the even part of the usual fraction, which would
    /// cancel for a large `a`.
    fn fraction<const N: usize>(self) -> Jet<N> {
        let (a, b) = (Jet::variable(self.a, 0), Jet::variable(self.b, 1));
        let (x, y) = (self.x.high, self.y.high);
        let room = Jet::linear(self.shortfall().high + 1.0, [y, -x]);
        continued_fraction(a / (a + 1.0) * room, |k| {
            let (odd, pull) = (a + (2.0 * k - 1.0), (b - k) * x * k);
            let above = (a + (k - 1.0)) / odd * ((a + b + (k - 1.0)) * x / odd) * pull;
            [above, pull / odd + k + (a + k) / (odd + 2.0) * (room + k * (1.0 + y))]
        })
    }

    /// The lower tail, in `v`, the change in the logarithm of the odds.
    fn integral<const N: usize>(self, kernel: Jet<N>) -> Jet<N> {
        let (x, y, total) = (self.x.high, self.y.high, self.a + self.b);
        // At the mean itself, both sides fall.
        let slope = self.shortfall().high.max(f64::MIN_POSITIVE);
        integral(kernel, slope, total * x * y, |v| {
            let bend = libm::log1p(x * exp_remainder(y * v) + y * exp_remainder(-x * v));
            Jet::linear(slope * v - total * bend, [y * v - bend, -x * v - bend])
        })
    }
}

fn is_in_domain(a: f64, b: f64, x: f64) -> bool {
    a > 0.0 && b > 0.0 && (a + b).is_finite() && (0.0..=1.0).contains(&x)
}

pub fn lower<const N: usize>(a: f64, b: f64, x: f64) -> Jet<N> {
    let point = Point::new(a, b, x);
    if !is_in_domain(a, b, x) {
        Jet::NAN
    } else if x == 0.0 || x == 1.0 {
        x.into()
    } else if point.is_low() {
        point.tails().lower
    } else {
        point.mirrored().tails().upper.reversed()
    }
}

/// The second derivatives of `lower` by `a` twice, by both shapes, and by `b` twice. Where they may be
/// out of the range of its floats, a limiting form has all their digits.
#[inline]
pub fn second_by_shapes(a: f64, b: f64, x: f64, lower: &Jet<2>) -> [Wide; 3] {
    let ([[aa, ab], [_, bb]], total) = (lower.second.map(|row| row.map(wide)), a + b);
    if !is_in_domain(a, b, x) || x == 0.0 || x == 1.0 {
        [aa, ab, bb]
    } else if total < 1e-19 {
        // `I = b (1 + a ln(x / (1 - x))) / (a + b)`
        let log_odds = libm::log(x) - libm::log1p(-x);
        let mixed = wide(a) * b * (2.0 * log_odds) + (b - a);
        [wide(2.0 * b), mixed, wide(-2.0 * a)].map(|it| it / total / total / total)
    } else if b > 1e100 && a < 1e40 {
        // `I = P(a, b x)`
        [aa, ab, wide(lower.first[1]) * (Point::new(a, b, x).shortfall() + -1.0).high / b]
    } else {
        [aa, ab, bb]
    }
}

pub fn density(a: f64, b: f64, x: f64) -> Density<2> {
    if !is_in_domain(a, b, x) {
        return Density::all(f64::NAN);
    } else if x == 0.0 {
        let power = Density {
            value: b,
            slope: wide(b) * (1.0 - b),
            by_shapes: [f64::NEG_INFINITY, 1.0].map(wide),
        };
        return Density::at_zero(a, power, b * (b + 1.0));
    } else if x == 1.0 {
        let Density { value, slope, by_shapes: [by_b, by_a] } = density(b, a, 0.0);
        return Density { value, slope: -slope, by_shapes: [by_a, by_b] };
    }
    // The kernel may underflow where its quotient by `x * y` does not.
    let point @ Point { x, y, .. } = Point::new(a, b, x);
    let (kernel, log) = (point.kernel(), x.ln() + y.ln());
    let over = |power: f64| wide(kernel.scale) * (kernel.exponent - log * power).exp();
    let (density, rate) =
        (over(1.0), y * DoubleDouble::sum(a, -1.0) - x * DoubleDouble::sum(b, -1.0));
    let value: f64 = density.narrowed();
    let slope = match a == 1.0 {
        true => wide(value) * (1.0 - b) / y.high,
        false if value.is_normal() => wide(value) / x.high / y.high * rate.high,
        false => over(2.0) * rate.high,
    };
    Density { value, slope, by_shapes: point.scores(&kernel).map(|score| density * score) }
}

//! Polynomials, which are derived from Taylor series at compile time.

use super::vector::Vector;

/// Enough that the rest of every series is lost in rounding.
pub const TERMS: usize = 16;

/// A Taylor series, from the constant term up, given the coefficient of each power.
macro_rules! taylor {
    (|$power:ident| $coefficient:expr) => {{
        let (mut series, mut $power) = ([0.0; super::series::TERMS], 0);
        while $power < series.len() {
            series[$power] = $coefficient;
            $power += 1;
        }
        series
    }};
}
pub(super) use taylor;

pub const fn factorial(n: usize) -> f64 {
    if n == 0 { 1.0 } else { n as f64 * factorial(n - 1) }
}

/// -1 to the power `n`.
pub const fn alternating(n: usize) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// A polynomial of `SINGLE` terms for `f32`, and one of `DOUBLE` terms for `f64`.
pub struct Series<const SINGLE: usize, const DOUBLE: usize>([f64; SINGLE], [f64; DOUBLE]);

impl<const SINGLE: usize, const DOUBLE: usize> Series<SINGLE, DOUBLE> {
    /// Nearly the best approximations of `taylor` on `interval`.
    pub const fn new(taylor: [f64; TERMS], interval: [f64; 2]) -> Self {
        Series(economised(taylor, interval), economised(taylor, interval))
    }

    #[inline(always)]
    pub fn at<V: Vector>(&self, x: V) -> V {
        if V::DOUBLE { polynomial(&self.1, x) } else { polynomial(&self.0, x) }
    }
}

/// Removes each higher power by subtracting the Chebyshev polynomial that it leads.
const fn economised<const N: usize>(mut series: [f64; TERMS], [from, to]: [f64; 2]) -> [f64; N] {
    let (centre, radius) = ((from + to) / 2.0, (to - from) / 2.0);
    let mut monic = [[0.0; TERMS]; TERMS];
    (monic[0][0], monic[1][0], monic[1][1]) = (1.0, -centre, 1.0);
    let mut degree = 2;
    while degree < TERMS {
        let (last, before) = (monic[degree - 1], monic[degree - 2]);
        let weight = radius * radius / if degree == 2 { 2.0 } else { 4.0 };
        monic[degree] = taylor!(|i| if i > 0 { last[i - 1] } else { 0.0 }
            - centre * last[i]
            - weight * before[i]);
        degree += 1;
    }
    while degree > N {
        degree -= 1;
        series = taylor!(|i| series[i] - series[degree] * monic[degree][i]);
    }
    *series.first_chunk().unwrap()
}

/// Two chains of Horner's rule halve the latency. The constant term comes last, to be rounded once.
#[inline(always)]
fn polynomial<V: Vector, const N: usize>(coefficients: &[f64; N], x: V) -> V {
    if N < 5 {
        return horner(coefficients, 0, 1, x);
    }
    let (odd, even) = (horner(coefficients, 1, 2, x * x), horner(coefficients, 2, 2, x * x));
    even.times_plus(x, odd).times_plus(x, x.all(coefficients[0]))
}

/// The polynomial of every `step`th coefficient from `first`.
#[inline(always)]
fn horner<V: Vector>(coefficients: &[f64], first: usize, step: usize, x: V) -> V {
    let degree = (coefficients.len() - 1 - first) / step;
    let mut sum = x.all(coefficients[first + degree * step]);
    for power in (0..degree).rev() {
        sum = sum.times_plus(x, x.all(coefficients[first + power * step]));
    }
    sum
}

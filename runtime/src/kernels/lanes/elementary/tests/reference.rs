//! Slow functions to about 95 bits, which share no code or table with those under test.

use core::f64::consts::{FRAC_PI_2, LN_2};
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The sum of two floats.
#[derive(Clone, Copy, Debug)]
pub struct Long(pub f64, pub f64);

const ONE: Long = Long(1.0, 0.0);

pub fn long(x: f64) -> Long {
    Long(x, 0.0)
}

fn sum(a: f64, b: f64) -> Long {
    let total = a + b;
    let from_b = total - a;
    Long(total, (a - (total - from_b)) + (b - from_b))
}

impl Add for Long {
    type Output = Long;
    fn add(self, other: Long) -> Long {
        let (high, low) = (sum(self.0, other.0), sum(self.1, other.1));
        let first = sum(high.0, high.1 + low.0);
        sum(first.0, first.1 + low.1)
    }
}

impl Neg for Long {
    type Output = Long;
    fn neg(self) -> Long {
        Long(-self.0, -self.1)
    }
}

impl Sub for Long {
    type Output = Long;
    fn sub(self, other: Long) -> Long {
        self + -other
    }
}

impl Mul for Long {
    type Output = Long;
    fn mul(self, other: Long) -> Long {
        let high = self.0 * other.0;
        sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Long {
    type Output = Long;
    fn div(self, other: Long) -> Long {
        let high = self.0 / other.0;
        sum(high, (self - other * long(high)).0 / other.0)
    }
}

fn scaled(x: Long, exponent: i32) -> Long {
    let (first, second) = (2_f64.powi(exponent / 2), 2_f64.powi(exponent - exponent / 2));
    Long(x.0 * first * second, x.1 * first * second)
}

/// `e^x - 1` for `x` up to 1/2.
fn series(x: Long) -> Long {
    x * (2..24).rev().fold(ONE, |rest, n| ONE + rest * x / long(n.into()))
}

const LONG_LN_2: Long = Long(LN_2, 2.319_046_813_846_299_6e-17);

pub fn exp(x: Long) -> Long {
    let exponent = (x.0 / LN_2).round();
    scaled(ONE + series(x - LONG_LN_2 * long(exponent)), exponent as i32)
}

pub fn exp_m1(x: Long) -> Long {
    if x.0.abs() < 0.5 { series(x) } else { exp(long(x.0.max(-100.0))) - ONE }
}

pub fn tanh(x: Long) -> Long {
    let grown = exp_m1(long(2.0 * x.0.clamp(-50.0, 50.0)));
    grown / (grown + long(2.0))
}

/// One step of Newton's method from the standard library's value.
pub fn ln_1p(x: Long) -> Long {
    if x.0.abs() > 0.5 {
        return ln(ONE + x);
    }
    let guess = long(x.0.ln_1p());
    guess + (x - exp_m1(guess)) / (ONE + x)
}

pub fn ln(x: Long) -> Long {
    let exponent = x.0.log2().round();
    ln_1p(scaled(x, -exponent as i32) - ONE) + LONG_LN_2 * long(exponent)
}

/// `sin(x + quarters π / 2)`, for `x` up to 10^10.
pub fn sin(x: Long, quarters: i64) -> Long {
    let turns = (x.0 / FRAC_PI_2).round();
    let parts = [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
    let r = parts.into_iter().fold(x, |r, part| r - long(turns) * long(part));
    let quadrant = (turns as i64 + quarters).rem_euclid(4);
    let odd = f64::from(quadrant % 2 == 0);
    let factor = (1..14).rev().fold(ONE, |rest, n| {
        let power = 2.0 * f64::from(n) + odd;
        ONE - rest * r * r / long(power * (power - 1.0))
    });
    let value = if quadrant % 2 == 0 { r * factor } else { factor };
    if quadrant < 2 { value } else { -value }
}

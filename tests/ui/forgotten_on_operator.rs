use pullback::prelude::*;
use std::ops::{Add, MulAssign, Neg};

#[derive(Clone, Copy, Differentiable)]
struct Metres(f64);

impl Add for Metres {
    type Output = Metres;
    fn add(self, other: Metres) -> Metres {
        Metres(self.0 + other.0)
    }
}

impl Neg for Metres {
    type Output = Metres;
    fn neg(self) -> Metres {
        Metres(-self.0)
    }
}

impl MulAssign<f64> for Metres {
    fn mul_assign(&mut self, factor: f64) {
        self.0 *= factor;
    }
}

impl From<f64> for Metres {
    fn from(feet: f64) -> Metres {
        Metres(0.3048 * feet)
    }
}

#[differentiable]
fn binary(a: Metres, b: Metres) -> f64 {
    (a + b).0
}

#[differentiable]
fn unary(a: Metres) -> Metres {
    -a
}

#[differentiable]
fn assigning(mut a: Metres, x: f64) -> f64 {
    a *= x;
    a.0
}

#[differentiable]
fn converting(x: f64) -> Metres {
    x.into()
}

fn main() {}

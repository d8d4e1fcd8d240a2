use pullback::prelude::*;
use std::ops::Mul;

struct Gain(f64);

impl Mul<f64> for Gain {
    type Output = f64;
    fn mul(self, x: f64) -> f64 {
        self.0 * x
    }
}

#[differentiable]
fn overloaded(x: f64) -> f64 {
    Gain(2.0) * x
}

fn main() {}

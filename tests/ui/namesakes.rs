use pullback::prelude::*;

struct Curve(f64);

impl Curve {
    fn get(&self, t: f64) -> f64 {
        self.0 * t * t
    }
}

#[differentiable]
fn own_get(x: f64) -> f64 {
    let curve = Curve(2.0);
    curve.get(x) * x
}

trait Damped {
    fn recip(self) -> f64;
}

impl Damped for &f64 {
    fn recip(self) -> f64 {
        1.0 / (1.0 + self.abs())
    }
}

#[differentiable]
fn own_recip(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for v in x {
        sum += v.recip();
    }
    sum
}

fn main() {}

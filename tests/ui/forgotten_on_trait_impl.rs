use pullback::prelude::*;

#[differentiable]
trait Energy {
    fn energy(&self) -> f64;
}

#[derive(Differentiable)]
struct Spring(f64);

impl Energy for Spring {
    fn energy(&self) -> f64 {
        self.0 * self.0
    }
}

#[differentiable]
fn stored(x: f64) -> f64 {
    Spring(x).energy()
}

#[differentiable]
trait Curve {
    fn at(&self, t: f64) -> f64 {
        t * t
    }
}

// The derivative of the default must not stand in for this one's.
impl Curve for Spring {
    fn at(&self, t: f64) -> f64 {
        self.0 * t
    }
}

#[differentiable]
fn overridden(x: f64) -> f64 {
    Spring(x).at(x)
}

fn main() {}

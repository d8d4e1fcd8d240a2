use pullback::prelude::*;

#[differentiable]
trait Energy {
    fn energy(&self) -> f64;
}

#[derive(Differentiable)]
struct Spring(f64);

#[differentiable]
impl Energy for Spring {
    fn energy(&self) -> f64 {
        self.0 * self.0
    }
}

// Rust calls this one, so the trait's derivative would be wrong.
impl Spring {
    fn energy(&self) -> f64 {
        self.0.sin()
    }
}

#[differentiable]
fn stored(x: f64) -> f64 {
    Spring(x).energy()
}

fn main() {}

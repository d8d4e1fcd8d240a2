use pullback::prelude::*;

#[derive(Differentiable)]
struct Squared(f64);

impl Clone for Squared {
    fn clone(&self) -> Self {
        Squared(self.0 * self.0)
    }
}

#[differentiable]
fn doubled(x: f64) -> f64 {
    2.0 * Squared(x).0
}

fn main() {
    assert_eq!(doubled::grad(3.0), 2.0);
}

use pullback::prelude::*;

#[derive(Differentiable)]
struct Squared(f64);

impl Clone for Squared {
    fn clone(&self) -> Self {
        Squared(self.0 * self.0)
    }
}

#[differentiable]
fn copy<T: Clone>(value: &T) -> T {
    value.clone()
}

#[differentiable]
fn generic(x: f64) -> f64 {
    copy(&Squared(x)).0
}

fn main() {
    generic::grad(1.0);
}

use pullback::prelude::*;

#[derive(Differentiable)]
struct Disc(f64);

impl Disc {
    #[differentiable]
    fn area(&self) -> f64 {
        self.0 * self.0
    }

    #[differentiable]
    fn new(radius: f64) -> Self {
        Disc(radius)
    }
}

fn main() {}

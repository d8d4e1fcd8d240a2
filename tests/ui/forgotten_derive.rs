use pullback::prelude::*;

#[derive(Clone, Copy)]
struct Disc {
    radius: f64,
}

#[differentiable]
impl Disc {
    fn new(radius: f64) -> Disc {
        Disc { radius }
    }
    fn area(&self) -> f64 {
        self.radius * self.radius
    }
}

#[differentiable]
fn area(x: f64) -> f64 {
    Disc::new(x).area()
}

fn main() {}

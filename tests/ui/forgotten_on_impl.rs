use pullback::prelude::*;

#[derive(Differentiable)]
struct Disc(f64);

impl Disc {
    fn new(radius: f64) -> Disc {
        Disc(radius)
    }
    fn area(&self) -> f64 {
        self.0 * self.0
    }
    fn grow(&mut self, by: f64) {
        self.0 += by;
    }
}

#[differentiable]
fn constructor(x: f64) -> f64 {
    Disc::new(x).0
}

#[differentiable]
fn reader(disc: &Disc) -> f64 {
    disc.area()
}

#[differentiable]
fn writer(mut disc: Disc, x: f64) -> f64 {
    disc.grow(x);
    disc.0
}

fn main() {}

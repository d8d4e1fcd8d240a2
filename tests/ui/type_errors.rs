use pullback::prelude::*;

#[differentiable]
fn mismatched(x: f64, n: usize) -> f64 {
    let scale: f64 = n;
    x * scale
}

#[differentiable]
fn mixed_operands(x: f64, n: usize) -> f64 {
    x * n
}

#[differentiable]
fn misspelt_method(x: f64) -> f64 {
    x.sine()
}

#[differentiable]
fn misspelt_variable(rate: f64) -> f64 {
    rate * rat
}

#[derive(Differentiable)]
struct Disc {
    radius: f64,
}

#[differentiable]
impl Disc {
    fn misspelt_field(&self) -> f64 {
        self.radius * self.raduis
    }
}

fn main() {}

use pullback::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[differentiable]
fn loss(x: &[f64]) -> f64 {
    let total: f64 = x.iter().inspect(|v| println!("{v}")).cycle().take(5).sum();
    let bits = f64::from_bits(x[0].to_bits());
    let cell = std::cell::Cell::new(0.0);
    cell.set(x[2]);
    total + bits + square!(x[1]) + cell.get()
}

fn main() {}

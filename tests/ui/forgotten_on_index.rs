use pullback::prelude::*;

#[derive(Differentiable)]
struct Reversed(Vec<f64>);

impl std::ops::Index<usize> for Reversed {
    type Output = f64;
    fn index(&self, i: usize) -> &f64 {
        &self.0[self.0.len() - 1 - i]
    }
}

#[differentiable]
fn last_squared(values: &Reversed) -> f64 {
    values[0].powi(2)
}

fn main() {}

use pullback::prelude::*;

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

#[differentiable]
fn doubled(body: &impl Energy) -> f64 {
    2.0 * body.energy()
}

fn main() {}

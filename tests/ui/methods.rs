use pullback::prelude::*;

trait Shape {
    fn count(self) -> f64;
}

impl Shape for f64 {
    fn count(self) -> f64 {
        self
    }
}

#[differentiable]
fn named_like_a_measure(x: f64) -> f64 {
    x.count()
}

#[differentiable]
fn named_like_a_method_of_option(x: Vec<f64>) -> f64 {
    let all: &[f64] = x.as_ref();
    all[0]
}

#[differentiable]
fn without_a_rule(mut x: Vec<f64>) -> f64 {
    x.splice(0..1, [1.0, 2.0]);
    x[0]
}

fn main() {}

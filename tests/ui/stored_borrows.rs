use pullback::prelude::*;

#[differentiable]
fn pushed(mut x: f64, y: f64) -> f64 {
    let mut targets = Vec::new();
    targets.push(&mut x);
    *targets[0] *= y;
    x
}

#[derive(Differentiable)]
struct Writer<'a> {
    target: &'a mut f64,
}

#[differentiable]
fn in_a_struct(mut x: f64, y: f64) -> f64 {
    let writer = Writer { target: &mut x };
    *writer.target *= y;
    x
}

fn main() {}

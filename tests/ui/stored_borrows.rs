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

#[differentiable]
fn exchanged(v: &mut [f64]) {
    let [mut a, mut b] = v.get_disjoint_mut([0, 1]).unwrap();
    std::mem::swap(&mut a, &mut b);
    *a *= 2.0;
}

fn main() {}

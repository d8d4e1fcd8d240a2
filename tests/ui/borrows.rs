use pullback::prelude::*;

#[differentiable]
fn stored(mut x: f64) -> f64 {
    let all = vec![&mut x];
    *all[0]
}

#[differentiable]
fn narrowed_through_another(x: &mut [f64]) -> f64 {
    let mut a = &mut x[..];
    let mut b;
    b = &mut a[1..];
    a = &mut b[1..];
    a[0]
}

#[differentiable]
fn first(x: &mut [f64]) -> &mut f64 {
    &mut x[0]
}

#[differentiable]
fn taken_for_a_value(x: &mut [f64]) -> f64 {
    let target = first(x);
    *target * 2.0
}

fn main() {}

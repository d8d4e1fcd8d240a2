use pullback::prelude::*;

#[differentiable]
fn stored(mut x: f64) -> f64 {
    let all = vec![&mut x];
    *all[0]
}

#[differentiable]
fn exchanged(mut x: f64, mut y: f64) -> f64 {
    let (mut a, mut b) = (&mut x, &mut y);
    let kept = a;
    a = b;
    b = kept;
    *a - *b
}

#[differentiable]
fn returned(x: &mut [f64]) -> &mut f64 {
    &mut x[0]
}

fn main() {}

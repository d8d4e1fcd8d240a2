use pullback::prelude::*;

#[differentiable]
fn bits(x: f64) -> f64 {
    f64::from_bits(x.to_bits())
}

#[differentiable]
fn pointer_cast(x: f64) -> f64 {
    let pointer = &x as *const f64;
    unsafe { *pointer }
}

#[differentiable]
fn raw_borrow(x: f64) -> f64 {
    let pointer = &raw const x;
    unsafe { *pointer }
}

fn main() {}

use pullback::prelude::*;

// Neither call in `main` adds an error of its own.
#[differentiable]
fn refused_body(x: &[f64]) -> f64 {
    f64::from_bits(x[0].to_bits())
}

#[differentiable]
extern "C" fn refused_signature(x: f64) -> f64 {
    x
}

fn main() {
    let _: f64 = refused_body(&[1.0]) + refused_signature(1.0);
}

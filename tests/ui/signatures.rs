use pullback::prelude::*;

#[differentiable]
struct Model;

#[differentiable]
async fn asynchronous(x: f64) -> f64 {
    x
}

#[differentiable]
unsafe fn not_safe(x: f64) -> f64 {
    x
}

#[differentiable]
extern "C" fn foreign(x: f64) -> f64 {
    x
}

#[differentiable]
fn opaque(x: f64) -> impl Copy {
    x
}

fn main() {}

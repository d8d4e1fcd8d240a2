//! The two test cases of ONNX's `Gradient` operator.

use pullback::prelude::*;

#[test]
fn gradient_of_add() {
    #[differentiable]
    fn c(a: f32, b: f32) -> f32 {
        a + b
    }
    assert_eq!(c::value_and_grad(1.0, 2.0), (3.0, (1.0, 1.0)));
}

#[test]
fn gradient_of_add_and_mul() {
    #[differentiable]
    fn d(a: f32, b: f32) -> f32 {
        (a + b) * a
    }
    assert_eq!(d::value_and_grad(1.0, 2.0), (3.0, (4.0, 1.0)));
}

//! `trace_nan` names the operation that first gives an adjoint which is not finite.

use crate::panic_message;
use pullback::prelude::*;

const LINE_OF_ROOT: u32 = line!() + 5;

#[differentiable(trace_nan)]
fn distances(points: &[[f64; 2]]) -> f64 {
    let squares = points.iter().map(|p| p[0] * p[0] + p[1] * p[1]);
    squares.map(|square| square.sqrt()).sum()
}

#[differentiable]
fn untraced(x: f64) -> f64 {
    x.ln()
}

#[differentiable(trace_nan)]
fn calls(x: f64) -> f64 {
    2.0 * untraced(x)
}

#[test]
fn the_panic_has_the_file_the_line_and_the_operation() {
    let message = panic_message(|| distances::grad(&[[3.0, 4.0], [0.0, 0.0]]));
    assert!(
        message.starts_with(&format!("the derivative of `sqrt` at {}:{LINE_OF_ROOT}:", file!())),
        "{message}"
    );
    assert!(message.ends_with("gives an adjoint of inf"), "{message}");
    assert!(panic_message(|| calls::grad(0.0)).starts_with("the derivative of `untraced` at "));
}

#[test]
fn finite_adjoints_are_as_they_were() {
    assert_eq!(distances::grad(&[[0.0, 4.0]]), [[0.0, 1.0]]);
}

//! Source in, listing out.

use crate::testing::{formatted, inlined};

fn listing(body: &str) -> String {
    formatted(inlined(&format!("fn f(x: f64, v: &[f64]) -> f64 {{ {body} }}")).block)
}

#[test]
fn a_closure_becomes_a_block_where_it_is_called() {
    assert_eq!(
        listing("let g = |t: f64| t * x; g(2.0)"),
        "{ ({ let argument1: f64 = 2.0; ({ let t: f64 = argument1; t * x }) }) }"
    );
}

#[test]
fn a_chain_becomes_a_loop() {
    assert_eq!(
        listing("v.iter().fold(x, |a, b| a * b)"),
        "{ ({ 'chain4: { let mut result1 = x; for item8 in v.iter() { \
        result1 = ({ let a = result1; let b = item8; a * b }); } result1 } }) }"
    );
}

#[test]
fn a_chain_with_no_derivative_is_left_alone() {
    assert_eq!(
        listing("x * (0..3).map(|i| i * i).sum::<i32>() as f64"),
        "{ x * (0..3).map(|i| i * i).sum::<i32>() as f64 }"
    );
}

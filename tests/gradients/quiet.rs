//! Generated code raises no warning, even under strict lints, and takes none of the user's names.

#![deny(warnings, clippy::pedantic, clippy::nursery)]
#![deny(unused, rust_2018_idioms, unused_qualifications, trivial_casts, trivial_numeric_casts)]
#![forbid(unsafe_code)]

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable]
fn shift(values: &mut [f64], by: f64) {
    for value in values {
        *value += by;
    }
}

#[differentiable]
fn checked(x: f64) -> Option<f64> {
    if x < 0.0 { None } else { Some(x.sqrt()) }
}

#[differentiable]
fn chained(x: f64, turns: u8) -> Option<f64> {
    let mut y = checked(x)?;
    for _ in 0..turns {
        y = checked(y)?;
    }
    Some(y)
}

#[differentiable]
fn many_constructs(x: &[f64]) -> f64 {
    let mut values = x.to_vec();
    shift(&mut values[1..], x[0]);
    let mut total = 0.0;
    'items: for (i, (a, b)) in values.iter().zip(x).enumerate().rev() {
        let larger = if a > b { a } else { b };
        match chained(*larger, 2) {
            Some(root) if i > 1 => total += root,
            Some(_) => break 'items,
            None => continue,
        }
        total *= a;
    }
    while let Some(last) = values.pop() {
        total -= last.sin();
    }
    let [first, ..] = x else { return total };
    total * first
}

#[differentiable]
fn names_that_generated_code_might_want(x: &[f64]) -> f64 {
    let (tape, seed, value, back) = (x[0], x[1], x[2], x[3]);
    let (sinks, gradient, pullback, core) = (tape * seed, value * back, x[4], x[5]);
    sinks.mul_add(gradient, pullback * core)
}

#[test]
fn prelude_names_may_be_shadowed() {
    #[allow(dead_code)]
    mod shadowed {
        struct Option;
        struct Vec;
        struct Box;
        struct Some;
        struct None;
        trait Clone {}
        trait Default {}
        #[pullback::differentiable]
        pub(super) fn product(x: &[f64]) -> f64 {
            let mut y = 1.0;
            for v in x {
                y *= v;
            }
            y
        }
    }
    assert_eq!(shadowed::product::grad(&[2.0, 3.0]), [3.0, 2.0]);
}

match_differences!(many_constructs, names_that_generated_code_might_want);

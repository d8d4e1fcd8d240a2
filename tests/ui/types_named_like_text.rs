//! A type with floats in it, whose name says that it has none.

use pullback::prelude::*;

#[derive(Differentiable)]
struct String {
    tension: f64,
}

#[differentiable]
fn pitch(string: &String, length: f64) -> f64 {
    string.tension.sqrt() / length
}

#[differentiable(wrt(string))]
fn allowed(string: &String) -> f64 {
    string.tension
}

fn main() {}

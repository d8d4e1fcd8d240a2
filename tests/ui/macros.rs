use pullback::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

macro_rules! pair {
    ($a:ident) => {
        ($a, _)
    };
}

#[differentiable]
fn in_an_expression(x: f64) -> f64 {
    square!(x)
}

#[differentiable]
fn in_a_pattern(x: (f64, f64)) -> f64 {
    let pair!(first) = x;
    first
}

fn main() {}

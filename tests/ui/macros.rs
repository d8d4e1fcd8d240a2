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

macro_rules! trace {
    ($m:expr) => {
        $m[0][0] + $m[1][1]
    };
}

#[differentiable]
fn named_like_a_logging_macro(m: [[f64; 2]; 2]) -> f64 {
    m[0][1] * trace!(m)
}

fn main() {}

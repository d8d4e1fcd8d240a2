use pullback::prelude::*;

fn plain(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn unannotated(x: f64) -> f64 {
    plain(x)
}

#[differentiable]
fn function_pointer(x: f64, f: fn(f64) -> f64) -> f64 {
    f(x)
}

#[differentiable(wrt(x))]
fn scaled(x: f64, factor: f64) -> f64 {
    x * factor
}

#[differentiable]
fn constant_parameter(x: f64) -> f64 {
    scaled(2.0, x)
}

#[differentiable]
fn labelled(x: f64, _label: &dyn std::fmt::Debug) -> f64 {
    x
}

#[differentiable]
fn trait_object_parameter(x: f64) -> f64 {
    labelled(1.0, &x)
}

fn main() {}

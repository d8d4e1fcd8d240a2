use pullback::prelude::*;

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

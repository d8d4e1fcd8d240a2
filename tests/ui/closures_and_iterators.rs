use pullback::prelude::*;

#[differentiable]
fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    x * f(1.0)
}

#[differentiable]
fn passed_on(x: f64) -> f64 {
    apply(|t| t * x, x)
}

#[differentiable]
fn moves_what_changes(x: f64) -> f64 {
    let mut scale = x;
    let times = move |t: f64| t * scale;
    scale *= 2.0;
    times(scale)
}

#[differentiable]
fn stepped_by_hand(x: &[f64]) -> f64 {
    let mut items = x.iter();
    items.next();
    *items.next().unwrap()
}

#[differentiable]
fn asynchronous_block(x: f64) -> f64 {
    let _later = async { x * x };
    x
}

#[differentiable]
fn multiplies_itself(x: f64) -> f64 {
    let a = |t: f64| t * x + t * t + t * x * t + t * x + t * t + t * x * t;
    let b = |t| a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t);
    let c = |t| b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t);
    let d = |t| c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t);
    d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x)
}

fn main() {}

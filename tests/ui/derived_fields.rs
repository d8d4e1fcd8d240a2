use pullback::prelude::*;
use std::sync::Mutex;

struct Spring {
    stiffness: f64,
}

#[derive(Differentiable)]
struct Body {
    mass: f64,
    spring: Spring,
}

#[differentiable]
fn frequency(body: &Body) -> f64 {
    (body.spring.stiffness / body.mass).sqrt()
}

#[derive(Differentiable)]
enum Guarded<T> {
    Plain(T),
    Locked(Mutex<T>),
}

#[derive(Differentiable)]
union Bits {
    float: f64,
    integer: u64,
}

#[derive(Differentiable)]
#[repr(C, packed)]
struct Packed(u8, f64);

#[derive(Differentiable)]
#[differentiable(skip)]
enum Options {
    #[differentiable(skip)]
    Variant(#[differentiable(ignore)] f64),
}

fn main() {
    frequency::grad(&Body { mass: 1.0, spring: Spring { stiffness: 2.0 } });
}

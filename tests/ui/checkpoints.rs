use pullback::{checkpoint_loop, prelude::*};
use std::cell::Cell;

#[differentiable(checkpoint, order = 2)]
fn second_order(x: f64) -> f64 {
    x * x
}

#[differentiable(checkpoint)]
fn takes_closure(f: impl Fn(f64) -> f64, rows: &[&[f64]]) -> f64 {
    f(rows[0][0])
}

#[differentiable(checkpoint)]
fn returns_borrow(x: &[f64]) -> &f64 {
    &x[0]
}

#[differentiable(checkpoint)]
fn counts(x: f64, #[differentiable(skip)] calls: &Cell<u32>) -> f64 {
    x * f64::from(calls.replace(1))
}

#[differentiable]
fn grow(x: &mut f64, rate: &f64, _: usize) {
    *x *= rate;
}

#[differentiable]
fn step_is_closure(mut x: f64, rate: f64) -> f64 {
    checkpoint_loop(|x, rate, _| *x *= rate, &mut x, &rate, 10);
    x
}

fn plain(x: &mut f64, rate: &f64, _: usize) {
    *x *= rate;
}

#[differentiable]
fn step_is_plain(mut x: f64) -> f64 {
    checkpoint_loop(plain, &mut x, &2.0, 10);
    x
}

#[differentiable(forward)]
fn step_lacks_forward(mut x: f64, rate: f64) -> f64 {
    checkpoint_loop(grow, &mut x, &rate, 10);
    x
}

#[differentiable(order = 2)]
fn loop_to_second_order(mut x: f64, rate: f64) -> f64 {
    checkpoint_loop(grow, &mut x, &rate, 10);
    x
}

fn main() {}

//! Closures and functions that are passed to, and returned from, annotated functions.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[differentiable(order = 2)]
fn integrate<F: Fn(f64) -> f64>(f: &F, a: f64, b: f64, depth: u32) -> f64 {
    let middle = 0.5 * (a + b);
    if depth == 0 {
        return (b - a) * f(middle);
    }
    integrate(f, a, middle, depth - 1) + integrate(f, middle, b, depth - 1)
}

#[differentiable(order = 2)]
fn borrowed_and_nested(x: &[f64]) -> f64 {
    integrate(&|s| twice(|t| (s * t * x[0]).sin(), x[1]), x[2], x[3], 2)
}

#[differentiable(order = 2)]
fn rise(f: &dyn Fn(f64) -> f64, x: f64) -> f64 {
    f(x + 0.5) - f(x)
}

#[differentiable(order = 2)]
fn total(values: &[f64], f: fn(f64) -> f64) -> f64 {
    values.iter().map(|&v| f(v)).sum()
}

#[differentiable(order = 2)]
fn softplus(x: f64) -> f64 {
    x.exp().ln_1p()
}

#[differentiable(order = 2)]
fn objects_and_pointers(x: &[f64]) -> Vec<f64> {
    let parabola = |t: f64| x[0] * t * t;
    vec![rise(&parabola, x[1]), total(x, softplus), total(x, f64::tanh), total(x, |v| v * v)]
}

#[derive(Clone, Copy, Differentiable)]
struct Ball(f64);

#[differentiable(order = 2)]
impl Ball {
    fn volume(&self) -> f64 {
        self.0.powi(3)
    }
    fn map(self, f: impl FnOnce(f64) -> f64) -> Ball {
        Ball(f(self.0) + 1.0)
    }
}

#[differentiable(order = 2)]
fn measure(balls: &[Ball], f: impl Fn(&Ball) -> f64) -> f64 {
    balls.iter().map(f).sum()
}

#[differentiable(order = 2)]
fn paths(x: &[f64]) -> Vec<f64> {
    let balls = [Ball(x[0]), Ball(x[1])];
    vec![measure(&balls, Ball::volume), twice(softplus, x[2]), twice(f64::sin, x[3])]
}

#[differentiable(order = 2)]
fn sources(x: f64) -> (Ball, Option<f64>, [f64; 2]) {
    (Ball(x), Some(x), [x, 2.0])
}

/// Nothing in this body says which `map` each call is.
#[differentiable(order = 2)]
fn maps_of_unknown_receivers(x: &[f64]) -> Vec<f64> {
    let (ball, option, array) = sources(x[0]);
    let array = array.map(|v| v * x[3]);
    vec![ball.map(|r| r * x[1]).0, option.map(|v| v * x[2]).unwrap(), array[0], array[1]]
}

#[differentiable(order = 2)]
fn euler<F>(mut rhs: F, y: &mut [f64], dt: f64)
where
    F: FnMut(f64, &[f64], &mut [f64]),
{
    let mut dy = vec![0.0; y.len()];
    for step in 0..4 {
        rhs(step as f64 * dt, y, &mut dy);
        for i in 0..y.len() {
            y[i] += dt * dy[i];
        }
    }
}

#[differentiable(order = 2)]
fn writes_its_parameter(x: &[f64]) -> Vec<f64> {
    let (mut y, mut calls) = ([x[0], x[1]], 0);
    euler(
        |t, y, dy| {
            calls += 1;
            dy[0] = y[1];
            dy[1] = t - x[2] * y[0].sin();
        },
        &mut y,
        0.1 * x[3],
    );
    vec![y[0], y[1] * calls as f64]
}

#[differentiable(order = 2)]
fn leading(mut accept: impl FnMut(f64) -> bool, values: &[f64]) -> usize {
    let mut n = 0;
    while n < values.len() && accept(values[n]) {
        n += 1;
    }
    n
}

#[differentiable(order = 2)]
fn writes_its_capture_in_a_condition(x: &[f64]) -> f64 {
    let mut product = 1.0;
    let n = leading(
        |v| {
            product *= v;
            product.abs() < 1.5
        },
        x,
    );
    product * n as f64
}

#[differentiable(order = 2)]
fn gaussian(mean: f64) -> impl Fn(f64) -> f64 {
    move |t| (-(t - mean).powi(2)).exp()
}

#[differentiable(order = 2)]
fn filter(decay: f64) -> impl FnMut(f64) -> f64 {
    let mut state = 0.0;
    move |v| {
        state = decay * state + v;
        state
    }
}

#[differentiable(order = 2)]
fn feed(mut f: impl FnMut(f64) -> f64, a: f64, b: f64) -> f64 {
    f(a) - 2.0 * f(b)
}

#[differentiable(order = 2)]
fn returned(x: &[f64]) -> Vec<f64> {
    let bell = gaussian(x[0]);
    let mut smooth = filter(x[1]);
    let first = smooth(x[2]);
    vec![bell(x[3]), twice(&bell, x[4]), first * feed(&mut smooth, x[4], x[5]), smooth(1.0)]
}

#[differentiable(order = 2)]
fn moved_state_is_a_copy(x: &[f64]) -> Vec<f64> {
    let mut state = x[0];
    let fed = feed(
        move |v| {
            state *= v;
            state
        },
        x[1],
        x[2],
    );
    vec![fed, state]
}

#[differentiable(order = 2)]
fn logged(x: f64, log: &mut Vec<String>) -> f64 {
    let y = feed(
        |v| {
            log.push(format!("call {v}"));
            v * x
        },
        x,
        1.0,
    );
    log.push(format!("result {y}"));
    y
}

#[test]
fn effects_happen_once_and_in_order() {
    let mut log = Vec::new();
    assert_eq!(logged::grad(3.0, &mut log), 4.0);
    assert_eq!(log, ["call 3", "call 1", "result 3"]);
}

/// It only calls its closure, and so keeps that one's pullback in its own record.
#[differentiable(order = 2)]
fn stepped<const STEPS: usize, F>(mut y: f64, f: F) -> f64
where
    F: Fn(f64, &[f64]) -> f64,
{
    for _ in 0..STEPS {
        y += 0.1 * f(y, &[y, 2.0]);
    }
    y
}

#[differentiable(order = 2)]
fn either(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64, x: f64) -> f64 {
    if x > 0.0 { f(x) } else { rise(&g, x) * twice(&g, x) }
}

#[differentiable(order = 2)]
fn tower(x: f64, height: u32) -> f64 {
    twice(|t| if height == 0 { (t * x).sin() } else { tower(t, height - 1) }, x)
}

#[differentiable(order = 2)]
fn called_directly_or_passed_on(x: &[f64]) -> Vec<f64> {
    vec![
        stepped::<3, _>(x[0], |y, given| y * x[1] + given[0] * given[1]),
        either(|t| t * x[2], |t| (t * x[3]).cos(), x[4]),
        either(softplus, softplus, x[0]),
        tower(x[5], 2),
    ]
}

match_differences!(in_each_mode:
    called_directly_or_passed_on,
    borrowed_and_nested,
    objects_and_pointers,
    paths,
    maps_of_unknown_receivers,
    writes_its_parameter,
    writes_its_capture_in_a_condition,
    returned,
    moved_state_is_a_copy,
);

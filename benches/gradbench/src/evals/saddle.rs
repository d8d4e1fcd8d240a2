//! A saddle point, by a descent whose cost is the result of an ascent.

use crate::Result;
use crate::descent::{AXES, Mode, argmax, argmin, modes};
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::array;

type Point = [f64; 2];

#[derive(Deserialize)]
struct Input {
    start: Point,
}

#[differentiable(order = 2)]
fn payoff(x: [f64; 2], y: [f64; 2]) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

#[differentiable(forward, wrt(x, y))]
fn slope_by_y(x: Point, y: Point, mode: Mode) -> Point {
    match mode {
        Mode::Reverse => payoff::grad(x, y).1,
        Mode::Forward => array::from_fn(|i| payoff::jvp(x, y, ([0.0; 2], AXES[i])).1),
    }
}

#[differentiable(forward, wrt(x))]
fn best_payoff(x: Point, start: Point, inner: Mode) -> f64 {
    payoff(x, argmax(|y| payoff(x, y), |y| slope_by_y(x, y, inner), start))
}

fn saddle(start: Point, [outer, inner]: [Mode; 2]) -> Vec<f64> {
    let by_x = |x| match outer {
        Mode::Reverse => best_payoff::grad(x, start, inner),
        Mode::Forward => AXES.map(|dx| best_payoff::jvp(x, start, inner, dx).1),
    };
    let x = argmin(|x| best_payoff(x, start, inner), by_x, start);
    let y = argmax(|y| payoff(x, y), |y| slope_by_y(x, y, outer), start);
    [x, y].concat()
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    let Some(modes) = modes(function) else { return super::unknown(function) };
    time(input, |&Input { start }| saddle(start, modes))
}

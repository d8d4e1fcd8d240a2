//! A saddle point, by a descent whose cost is the result of an ascent.

use crate::Result;
use crate::descent::{argmax, argmin};
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

type Point = [f64; 2];

const AXES: [Point; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[derive(Deserialize)]
struct Input {
    start: Point,
}

#[differentiable(order = 2)]
fn payoff(x: Point, y: Point) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

#[differentiable(forward, wrt(x))]
fn best_payoff(x: Point, start: Point) -> f64 {
    payoff(x, argmax(|y| payoff(x, y), |y| payoff::grad(x, y).1, start))
}

fn reverse_over_reverse(&Input { start }: &Input) -> Vec<f64> {
    let x = argmin(|x| best_payoff(x, start), |x| best_payoff::grad(x, start), start);
    let y = argmax(|y| payoff(x, y), |y| payoff::grad(x, y).1, start);
    [x, y].concat()
}

fn forward_over_reverse(&Input { start }: &Input) -> Vec<f64> {
    let by_x = |x| AXES.map(|dx| best_payoff::jvp(x, start, dx).1);
    let x = argmin(|x| best_payoff(x, start), by_x, start);
    let by_y = |y| AXES.map(|dy| payoff::jvp(x, y, ([0.0; 2], dy)).1);
    let y = argmax(|y| payoff(x, y), by_y, start);
    [x, y].concat()
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "rr" => time(input, reverse_over_reverse),
        "fr" => time(input, forward_over_reverse),
        "ff" | "rf" => super::no_inner_forward_mode(),
        _ => super::unknown(function),
    }
}

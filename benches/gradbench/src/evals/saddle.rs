//! A saddle point, by a descent whose cost is the result of an ascent.

use crate::Result;
use crate::modes::{Mode, modes};
use crate::timing::{Timed, time};
use model::{AXES, Point, argmax, argmin, best_payoff, payoff, slope_by_y};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    start: Point,
}

/// One attribute sees the descent and the payoff, so that a nested derivative stays in registers.
#[differentiable(forward)]
pub mod model {
    use crate::modes::Mode;
    use std::array;

    pub type Point = [f64; 2];

    pub const AXES: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];
    const TOLERANCE: f64 = 1e-5;

    fn norm<const N: usize>(v: [f64; N]) -> f64 {
        v.iter().map(|e| e * e).sum::<f64>().sqrt()
    }

    /// The rate doubles after ten steps in a row that go down, and halves after one that does not.
    pub fn argmin<const N: usize>(
        cost: impl Fn([f64; N]) -> f64,
        gradient: impl Fn([f64; N]) -> [f64; N],
        start: [f64; N],
    ) -> [f64; N] {
        let (mut x, mut lowest, mut slope) = (start, cost(start), gradient(start));
        let (mut rate, mut streak) = (1e-5, 0);
        while norm(slope) > TOLERANCE && rate * norm(slope) > TOLERANCE {
            let next: [f64; N] = array::from_fn(|i| x[i] - rate * slope[i]);
            let value = cost(next);
            if value < lowest {
                (x, lowest, slope) = (next, value, gradient(next));
                streak += 1;
                if streak == 10 {
                    (rate, streak) = (rate * 2.0, 0);
                }
            } else {
                (rate, streak) = (rate / 2.0, 0);
            }
        }
        x
    }

    pub fn argmax<const N: usize>(
        gain: impl Fn([f64; N]) -> f64,
        gradient: impl Fn([f64; N]) -> [f64; N],
        start: [f64; N],
    ) -> [f64; N] {
        argmin(|x| -gain(x), |x| gradient(x).map(|slope| -slope), start)
    }

    #[differentiable(order = 2)]
    pub fn payoff(x: Point, y: Point) -> f64 {
        (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
    }

    #[differentiable(wrt(x, y))]
    pub fn slope_by_y(x: Point, y: Point, mode: Mode) -> Point {
        match mode {
            Mode::Reverse => payoff::grad(x, y).1,
            Mode::Forward => array::from_fn(|i| payoff::jvp(x, y, ([0.0; 2], AXES[i])).1),
        }
    }

    #[differentiable(wrt(x))]
    pub fn best_payoff(x: Point, start: Point, inner: Mode) -> f64 {
        payoff(x, argmax(|y| payoff(x, y), |y| slope_by_y(x, y, inner), start))
    }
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

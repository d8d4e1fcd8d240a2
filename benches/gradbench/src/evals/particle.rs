//! Places a charge so that a particle, which it repels, passes through the origin.

use super::saddle::model::argmin;
use crate::Result;
use crate::modes::{Mode, modes};
use crate::timing::{Timed, time};
use model::miss;
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    w: f64,
}

/// One attribute sees both, so that the nested derivative stays in registers.
#[differentiable(forward)]
mod model {
    use crate::modes::Mode;
    use std::array;

    const AXES: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];
    const TIME_STEP: f64 = 0.1;

    #[differentiable(order = 2)]
    fn potential(x: [f64; 2], w: f64) -> f64 {
        let charges = [[10.0, 10.0 - w], [10.0, 0.0]];
        charges.iter().map(|c| 1.0 / ((x[0] - c[0]).powi(2) + (x[1] - c[1]).powi(2)).sqrt()).sum()
    }

    /// The squared distance from the origin at which Euler's method crosses the horizontal axis.
    #[differentiable(wrt(w))]
    pub fn miss(w: f64, inner: Mode) -> f64 {
        let (mut x, mut velocity) = ([0.0, 8.0], [0.75, 0.0]);
        loop {
            let next: [f64; 2] = array::from_fn(|i| x[i] + TIME_STEP * velocity[i]);
            if next[1] <= 0.0 {
                let time_left = -x[1] / velocity[1];
                return (x[0] + time_left * velocity[0]).powi(2);
            }
            let slope: [f64; 2] = match inner {
                Mode::Reverse => potential::grad(x, w).0,
                Mode::Forward => array::from_fn(|i| potential::jvp(x, w, (AXES[i], 0.0)).1),
            };
            velocity = array::from_fn(|i| velocity[i] - TIME_STEP * slope[i]);
            x = next;
        }
    }
}

fn aim(start: f64, [outer, inner]: [Mode; 2]) -> f64 {
    let derivative = |w| match outer {
        Mode::Reverse => miss::grad(w, inner),
        Mode::Forward => miss::jvp(w, inner, 1.0).1,
    };
    argmin(|[w]| miss(w, inner), |[w]| [derivative(w)], [start])[0]
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    let Some(modes) = modes(function) else { return super::unknown(function) };
    time(input, |&Input { w }| aim(w, modes))
}

//! The Lotka-Volterra equations, their solver and the misfit: plain Rust, with no derivative in it.

use crate::data::{HARE, LYNX, YEARS};
use pullback::prelude::*;

/// The four rates, then the two populations in the first year.
pub type Parameters = [f64; 6];
pub const NAMES: [&str; 6] = ["α", "β", "γ", "δ", "H0", "L0"];

/// Hares and lynxes.
pub type State = [f64; 2];

/// Enough that the solver's error does not reach the printed digits.
pub const STEPS_PER_YEAR: usize = 50;

/// The sum of squared differences between the logarithms of the model and of the counts.
///
/// It takes the parameters' logarithms, which keeps them positive and puts them on one scale.
#[differentiable]
pub fn sum_of_squares(logs: &Parameters) -> f64 {
    let mut parameters = [0.0; 6];
    for (parameter, log) in parameters.iter_mut().zip(logs) {
        *parameter = log.exp();
    }
    let path = solve(&parameters);
    let mut total = 0.0;
    for year in 0..YEARS {
        let [hare, lynx] = path[year * STEPS_PER_YEAR];
        total += (hare / HARE[year]).ln().powi(2) + (lynx / LYNX[year]).ln().powi(2);
    }
    total
}

/// The state in the first year, and after every step up to the last year.
#[differentiable]
pub fn solve(parameters: &Parameters) -> Vec<State> {
    let [alpha, beta, gamma, delta, hare, lynx] = *parameters;
    let rates = [alpha, beta, gamma, delta];
    let mut state = [hare, lynx];
    let mut path = vec![state];
    for _ in 0..(YEARS - 1) * STEPS_PER_YEAR {
        state = rk4_step(&rates, state, 1.0 / STEPS_PER_YEAR as f64);
        path.push(state);
    }
    path
}

#[differentiable]
fn rk4_step(rates: &[f64; 4], y: State, h: f64) -> State {
    let k1 = growth(rates, y);
    let k2 = growth(rates, advance(y, h / 2.0, k1));
    let k3 = growth(rates, advance(y, h / 2.0, k2));
    let k4 = growth(rates, advance(y, h, k3));
    let mut next = y;
    for i in 0..2 {
        next[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    next
}

/// H' = (α - βL) H and L' = (δH - γ) L.
#[differentiable]
fn growth(rates: &[f64; 4], [hare, lynx]: State) -> State {
    let [alpha, beta, gamma, delta] = *rates;
    [(alpha - beta * lynx) * hare, (delta * hare - gamma) * lynx]
}

#[differentiable]
fn advance(y: State, h: f64, slope: State) -> State {
    [y[0] + h * slope[0], y[1] + h * slope[1]]
}

//! Recurrences in time.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use pullback::prelude::*;

pub const KERNELS: &[Kernel] = &[
    ("Monte Carlo option price", |times| {
        let (market, shocks) = ([100.0, 0.03, 0.2], uniform(1, 10_000 * times, 1.7));
        measure!(asian_call(&market, &shocks))
    }),
    ("GARCH likelihood", |times| {
        let (parameters, returns) = ([0.05, 0.1, 0.8], uniform(1, 2_000 * times, 1.0));
        measure!(garch(&parameters, &returns))
    }),
    ("epidemic, by Euler's method", |times| {
        let rates = [0.3, 0.1];
        measure!(epidemic(&rates, 2_000 * times))
    }),
];

#[differentiable(wrt(market))]
fn asian_call(market: &[f64; 3], shocks: &[f64]) -> f64 {
    const STEPS: usize = 50;
    let ([spot, rate, volatility], dt) = (*market, 1.0 / STEPS as f64);
    let mut total = 0.0;
    for path in shocks.chunks_exact(STEPS) {
        let (mut price, mut sum) = (spot, 0.0);
        for shock in path {
            let drift = (rate - 0.5 * volatility * volatility) * dt;
            price *= (drift + volatility * dt.sqrt() * shock).exp();
            sum += price;
        }
        total += (sum * dt - 100.0).max(0.0);
    }
    (-rate).exp() * total / (shocks.len() / STEPS) as f64
}

#[differentiable(wrt(parameters))]
fn garch(parameters: &[f64; 3], returns: &[f64]) -> f64 {
    let [floor, alpha, beta] = *parameters;
    let (mut variance, mut total) = (1.0_f64, 0.0);
    for r in returns {
        total += variance.ln() + r * r / variance;
        variance = floor + alpha * r * r + beta * variance;
    }
    total
}

#[differentiable]
fn epidemic(rates: &[f64; 2], steps: usize) -> f64 {
    let (mut susceptible, mut infected, dt) = (0.99, 0.01, 50.0 / steps as f64);
    for _ in 0..steps {
        let new = rates[0] * susceptible * infected;
        susceptible -= dt * new;
        infected += dt * (new - rates[1] * infected);
    }
    susceptible
}

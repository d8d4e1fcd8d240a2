//! Two ways to price a European call in the Black-Scholes model.

use crate::random::Generator;
use pullback::prelude::*;
use std::f64::consts::{SQRT_2, TAU};

#[derive(Clone, Differentiable)]
pub struct Market {
    pub spot: f64,
    pub volatility: f64,
    /// Continuously compounded, per year.
    pub rate: f64,
}

#[derive(Clone, Differentiable)]
pub struct Call {
    pub strike: f64,
    /// In years from now.
    pub expiry: f64,
}

#[differentiable]
impl Market {
    /// The price of the stock after `time`, for a standard normal `shock`.
    fn spot_after(&self, time: f64, shock: f64) -> f64 {
        let drift = self.rate - 0.5 * self.volatility.powi(2);
        self.spot * (drift * time + self.volatility * time.sqrt() * shock).exp()
    }

    fn discount(&self, time: f64) -> f64 {
        (-self.rate * time).exp()
    }
}

/// The payoff is continuous, so the derivative of this mean estimates that of the price.
#[differentiable(wrt(market, call))]
pub fn monte_carlo(market: &Market, call: &Call, paths: usize, generator: &mut Generator) -> f64 {
    let payoffs: f64 = (0..paths)
        .map(|_| market.spot_after(call.expiry, generator.normal()))
        .map(|spot| (spot - call.strike).max(0.0))
        .sum();
    market.discount(call.expiry) * payoffs / paths as f64
}

#[differentiable]
pub fn black_scholes(market: &Market, call: &Call) -> f64 {
    let deviation = market.volatility * call.expiry.sqrt();
    let discounted_strike = call.strike * market.discount(call.expiry);
    let d1 = (market.spot / discounted_strike).ln() / deviation + 0.5 * deviation;
    market.spot * normal_cdf(d1) - discounted_strike * normal_cdf(d1 - deviation)
}

/// Without the feature `libm` its functions have no derivatives, so a rule gives this one.
#[differentiable(rule = |x| (normal_cdf(x), move |seed| seed * normal_density(x)))]
pub fn normal_cdf(x: f64) -> f64 {
    0.5 * (1.0 + libm::erf(x / SQRT_2))
}

pub fn normal_density(x: f64) -> f64 {
    (-0.5 * x * x).exp() / TAU.sqrt()
}

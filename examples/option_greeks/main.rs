//! Prices a European call by Monte Carlo, and takes all of its first-order Greeks from one gradient
//! of the simulation.
//!
//! `cargo run --release --example option_greeks`

mod model;
mod random;

use model::{Call, CallTangent, Market, MarketTangent, black_scholes, monte_carlo};
use random::Generator;

const MARKET: Market = Market { spot: 100.0, volatility: 0.2, rate: 0.05 };
const CALL: Call = Call { strike: 105.0, expiry: 0.75 };
const BATCHES: usize = 100;
const NAMES: [&str; 6] = ["price", "delta", "vega", "rho", "theta", "dual delta"];

fn main() {
    let paths = 10_000;
    let (Market { spot, volatility, rate }, Call { strike, expiry }) = (MARKET, CALL);
    println!("spot {spot}, volatility {volatility}, rate {rate}, strike {strike}, expiry {expiry}");
    println!("{BATCHES} batches of {paths} paths\n");
    println!("            Monte Carlo  standard error  Black-Scholes");
    for ((name, estimate), exact) in NAMES.iter().zip(simulated(paths)).zip(closed_forms()) {
        let Estimate { mean, standard_error } = estimate;
        println!("{name:<10}  {mean:>11.5}  {standard_error:>14.5}  {exact:>13.5}");
    }
}

/// In the order of `NAMES`. Time that passes shortens the expiry, hence the sign of theta.
fn greeks((price, (market, call)): (f64, (MarketTangent, CallTangent))) -> [f64; 6] {
    [price, market.spot, market.volatility, market.rate, -call.expiry, call.strike]
}

fn closed_forms() -> [f64; 6] {
    greeks(black_scholes::value_and_grad(&MARKET, &CALL))
}

/// A gradient is that of a batch's mean, so the standard errors come from how the batches differ.
fn simulated(paths: usize) -> [Estimate; 6] {
    let mut generator = Generator::new(1);
    let batches: [_; BATCHES] = std::array::from_fn(|_| {
        greeks(monte_carlo::value_and_grad(&MARKET, &CALL, paths, &mut generator))
    });
    std::array::from_fn(|greek| Estimate::of(&batches.map(|batch| batch[greek])))
}

struct Estimate {
    mean: f64,
    standard_error: f64,
}

impl Estimate {
    fn of(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0);
        Estimate { mean, standard_error: (variance / count).sqrt() }
    }
}

#[test]
fn the_simulation_agrees_with_the_closed_forms() {
    for ((name, estimate), exact) in NAMES.iter().zip(simulated(1000)).zip(closed_forms()) {
        let Estimate { mean, standard_error } = estimate;
        assert!(standard_error < 0.01 * exact.abs(), "{name}: standard error {standard_error}");
        assert!((mean - exact).abs() < 4.0 * standard_error, "{name}: {mean} against {exact}");
    }
}

#[test]
fn the_gradient_of_the_formula_gives_the_textbook_greeks() {
    use model::{normal_cdf, normal_density};

    let (Market { spot, volatility, rate }, Call { strike, expiry }) = (MARKET, CALL);
    let (root, discount) = (expiry.sqrt(), (-rate * expiry).exp());
    let drift = (rate + 0.5 * volatility * volatility) * expiry;
    let d1 = ((spot / strike).ln() + drift) / (volatility * root);
    let exercise = discount * normal_cdf(d1 - volatility * root);
    let textbook = [
        spot * normal_cdf(d1) - strike * exercise,
        normal_cdf(d1),
        spot * normal_density(d1) * root,
        strike * expiry * exercise,
        -spot * normal_density(d1) * volatility / (2.0 * root) - rate * strike * exercise,
        -exercise,
    ];
    approx::assert_relative_eq!(closed_forms()[..], textbook[..], max_relative = 1e-12);
}

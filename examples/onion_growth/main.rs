//! Fits NIST's nonlinear regression problem Rat43 by Levenberg-Marquardt, and prints the estimates
//! and their standard errors beside the certified values.
//!
//! The data are dry weights of onions, from D. A. Ratkowsky, *Nonlinear Regression Modeling* (1983),
//! as published in NIST's Statistical Reference Datasets.
//!
//! `cargo run --release --example onion_growth`

mod least_squares;

use least_squares::{Fit, levenberg_marquardt};
use ndarray::{Array1, array};
use pullback::prelude::*;

/// At the times 1 to 15.
const WEIGHTS: [f64; 15] = [
    16.08, 33.83, 65.80, 97.20, 191.55, 326.20, 386.87, 520.53, 590.03, 651.92, 724.93, 699.56,
    689.96, 637.56, 717.41,
];

/// Each parameter, with its standard error.
const CERTIFIED: [(f64, f64); 4] = [
    (6.996_415_127_0e2, 1.630_229_781_7e1),
    (5.277_125_302_5, 2.082_873_582_9),
    (7.596_293_832_9e-1, 1.956_612_345_1e-1),
    (1.279_248_385_9, 6.876_193_638_5e-1),
];

// With 4 inputs and 15 outputs, `forward` lets the Jacobian take 4 sweeps.
#[differentiable(forward)]
fn residuals(b: &Array1<f64>) -> Vec<f64> {
    let curve = |time: f64| b[0] / (1.0 + (b[1] - b[2] * time).exp()).powf(1.0 / b[3]);
    WEIGHTS.iter().enumerate().map(|(at, weight)| curve(at as f64 + 1.0) - weight).collect()
}

/// From the farther of NIST's two starting points.
fn fit() -> Fit {
    levenberg_marquardt(array![100.0, 10.0, 1.0, 1.0], |b| residuals(b).into(), residuals::jacobian)
}

fn main() {
    let Fit { parameters, standard_errors, sum_of_squares, steps } = fit();
    println!("{steps} steps, to a sum of squares of {sum_of_squares:.6}\n");
    println!("        estimate       certified  standard error       certified");
    for (at, (certified, error)) in CERTIFIED.into_iter().enumerate() {
        let (name, estimate, standard_error) = (at + 1, parameters[at], standard_errors[at]);
        println!("b{name} {estimate:>13.7} {certified:>15.7} {standard_error:>15.7} {error:>15.7}");
    }
}

#[test]
fn the_fit_has_the_certified_values() {
    let fit = fit();
    approx::assert_relative_eq!(fit.sum_of_squares, 8.786_404_908_0e3, max_relative = 1e-10);
    for (at, (parameter, error)) in CERTIFIED.into_iter().enumerate() {
        approx::assert_relative_eq!(fit.parameters[at], parameter, max_relative = 1e-6);
        approx::assert_relative_eq!(fit.standard_errors[at], error, max_relative = 1e-6);
    }
}

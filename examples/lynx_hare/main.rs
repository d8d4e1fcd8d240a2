//! Fits the Lotka-Volterra equations to lynx and hare pelt counts, by gradients taken through an
//! RK4 solver.
//!
//! `cargo run --release --example lynx_hare [plot.svg]`

mod data;
mod model;
mod optimiser;
mod plot;

use model::{Parameters, sum_of_squares};
use optimiser::minimise;
use plot::Plot;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// Round rates that give a cycle of roughly ten years, and the first year's counts.
const GUESS: Parameters = [0.5, 0.02, 0.5, 0.02, data::HARE[0], data::LYNX[0]];

fn main() -> ExitCode {
    let file = PathBuf::from(std::env::args_os().nth(1).unwrap_or("lynx_hare.svg".into()));
    match run(&file) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run(file: &Path) -> Result<(), String> {
    let start = GUESS.map(f64::ln);
    println!("iteration  sum of squares  gradient norm");
    let fit = minimise(sum_of_squares::value_and_grad, start, |iteration, point| {
        println!("{iteration:>9}  {:>14.6}  {:>13.1e}", point.value, point.gradient_norm());
    })?;

    let parameters = fit.x.map(f64::exp);
    println!("\nparameters:");
    for (name, value) in model::NAMES.iter().zip(parameters) {
        println!("  {name:<2} = {}", significant(value, 6));
    }
    println!("sum of squares: {:.4}\n", fit.value);

    // At the minimum the gradient is zero, so a check there would show little.
    let report = sum_of_squares::check(&start);
    println!("gradient check at the starting guess: {report}");
    if !report.passed() {
        return Err("the gradient differs from central differences".into());
    }
    print_cost(&fit.x);

    let svg = Plot { path: &model::solve(&parameters) }.to_string();
    std::fs::write(file, svg).map_err(|e| format!("cannot write {}: {e}", file.display()))?;
    println!("plot: {}", file.display());
    Ok(())
}

/// The two take turns and the best time of each counts, so that a busy machine matters little.
fn print_cost(logs: &Parameters) {
    let (mut function, mut gradient) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..500 {
        function = function.min(microseconds(|| sum_of_squares(black_box(logs))));
        gradient = gradient.min(microseconds(|| sum_of_squares::value_and_grad(black_box(logs))));
    }
    let ratio = gradient / function;
    println!(
        "cost: function {function:.1} µs, value and gradient {gradient:.1} µs ({ratio:.1} times)"
    );
}

fn microseconds<T>(run: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(run());
    start.elapsed().as_secs_f64() * 1e6
}

fn significant(value: f64, digits: i32) -> String {
    let decimals = (digits - 1 - value.log10().floor() as i32).max(0) as usize;
    format!("{value:.decimals$}")
}

#[test]
fn the_fit_agrees_with_scipy() {
    // From SciPy's least squares over an adaptive solver.
    let expected = [0.540159, 0.0271654, 0.796386, 0.0236946, 34.6024, 5.84451];
    let fit = minimise(sum_of_squares::value_and_grad, GUESS.map(f64::ln), |_, _| {}).unwrap();
    assert_eq!(fit.x.map(|log| significant(log.exp(), 4)), expected.map(|e| significant(e, 4)));
    assert_eq!(format!("{:.4}", fit.value), "2.0187");
}

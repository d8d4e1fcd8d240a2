//! Trains a small network to solve the logistic equation `u' = RATE u (1 - u)`, from the equation
//! alone. The loss holds the network's derivative by time, and is itself differentiated.
//!
//! `cargo run --release --example physics_informed`

use pullback::prelude::*;

const RATE: f64 = 6.0;
const START: f64 = 0.1;
const WIDTH: usize = 8;
/// The equation is enforced at this many times, from 0 to 1.
const TIMES: usize = 21;

#[derive(Differentiable)]
struct Unit {
    weight: f64,
    bias: f64,
    output: f64,
}

/// It starts at `START`, whatever the network gives.
#[differentiable(order = 2)]
fn solution(network: &[Unit], t: f64) -> f64 {
    START
        + t * network
            .iter()
            .map(|unit| unit.output * (unit.weight * t + unit.bias).tanh())
            .sum::<f64>()
}

#[differentiable]
fn loss(network: &[Unit]) -> f64 {
    let squares = times().map(|t| {
        let (u, (_, slope)) = solution::value_and_grad(network, t);
        (slope - RATE * u * (1.0 - u)).powi(2)
    });
    squares.sum::<f64>() / TIMES as f64
}

fn times() -> impl Iterator<Item = f64> {
    (0..TIMES).map(|at| at as f64 / (TIMES - 1) as f64)
}

fn exact(t: f64) -> f64 {
    START / (START + (1.0 - START) * (-RATE * t).exp())
}

/// By Adam.
fn train(steps: i32) -> Vec<Unit> {
    let unit = |at: usize| Unit { weight: 3.0, bias: -3.0 * at as f64 / WIDTH as f64, output: 0.1 };
    let mut network: Vec<Unit> = (0..WIDTH).map(unit).collect();
    let [mut floats, mut gradient, mut mean, mut square] = [[0.0; 3 * WIDTH]; 4];
    pullback::flatten(&network, &mut floats);
    for step in 1..=steps {
        pullback::flatten(&loss::grad(&network), &mut gradient);
        let rate = 0.03 * (1.0 - 0.999_f64.powi(step)).sqrt() / (1.0 - 0.9_f64.powi(step));
        for (at, slope) in gradient.iter().enumerate() {
            mean[at] += 0.1 * (slope - mean[at]);
            square[at] += 0.001 * (slope * slope - square[at]);
            floats[at] -= rate * mean[at] / (square[at].sqrt() + 1e-8);
        }
        pullback::unflatten(&mut network, &floats);
    }
    network
}

fn main() {
    let network = train(3_000);
    println!("mean squared residual {:.1e}\n\n   t  network    exact", loss(&network));
    for t in times().step_by(2) {
        println!("{t:.2}  {:.5}  {:.5}", solution(&network, t), exact(t));
    }
}

#[test]
fn the_network_learns_the_solution() {
    let network = train(600);
    for t in times() {
        approx::assert_abs_diff_eq!(solution(&network, t), exact(t), epsilon = 0.01);
    }
}

//! The Allen-Cahn equation on a line, by explicit steps.

use crate::support::memory::peak_megabytes;
use crate::support::{assert_close, least_times};
use pullback::{Schedule, checkpoint_loop, prelude::*};
use std::hint::black_box;

const VALUES: usize = 1_000;
const STEPS: usize = 100_000;
/// The record of all the steps would not fit in memory.
const RECORDED_STEPS: usize = 2_000;

#[derive(Clone, Differentiable)]
struct Rates {
    diffusion: f64,
    reaction: f64,
}

#[differentiable]
fn step(u: &mut [f64], rates: &Rates, _: usize) {
    let old = u.to_vec();
    for i in 1..u.len() - 1 {
        let curvature = old[i - 1] - 2.0 * old[i] + old[i + 1];
        u[i] += rates.diffusion * curvature + rates.reaction * old[i] * (1.0 - old[i] * old[i]);
    }
}

#[differentiable]
fn recorded(start: &[f64], rates: &Rates, steps: usize) -> f64 {
    let mut u = start.to_vec();
    for at in 0..steps {
        step(&mut u, rates, at);
    }
    u.iter().map(|u| u * u).sum()
}

#[differentiable(wrt(start, rates))]
fn checkpointed(start: &[f64], rates: &Rates, schedule: Schedule) -> f64 {
    let mut u = start.to_vec();
    checkpoint_loop(step, &mut u, rates, schedule);
    u.iter().map(|u| u * u).sum()
}

pub fn report() {
    let start: Vec<f64> = (0..VALUES).map(|at| 0.1 * (at as f64 * 0.01).sin()).collect();
    let rates = Rates { diffusion: 0.1, reaction: 5e-5 };
    let record = || black_box(recorded::grad(&start, &rates, RECORDED_STEPS));
    let checkpoint = |schedule| black_box(checkpointed::grad(&start, &rates, schedule));
    let (ours, theirs) = (checkpoint(Schedule::new(RECORDED_STEPS)), record());
    assert_close("the gradient", &ours.0, &theirs.0);
    assert_close(
        "the gradient",
        &[ours.1.diffusion, ours.1.reaction],
        &[theirs.1.diffusion, theirs.1.reaction],
    );

    let (default, few) = (Schedule::new(STEPS), Schedule::new(STEPS).snapshots(20));
    let [function, all, by_default, by_few] = least_times(
        8,
        [
            &|| _ = black_box(recorded(black_box(&start), &rates, STEPS)),
            &|| (0..STEPS / RECORDED_STEPS).for_each(|_| _ = record()),
            &|| _ = checkpoint(default),
            &|| _ = checkpoint(few),
        ],
    );
    println!("{VALUES} values; the function takes {:.2} µs a step", function * 1e6 / STEPS as f64);
    println!(
        "{:24}{:>8}{:>10}{:>12}{:>13}",
        "gradient", "steps", "peak MB", "µs a step", "/ recorded"
    );
    for (name, steps, megabytes, seconds) in [
        ("recorded", RECORDED_STEPS, peak_megabytes(record), all),
        ("default schedule", STEPS, peak_megabytes(|| checkpoint(default)), by_default),
        ("20 snapshots", STEPS, peak_megabytes(|| checkpoint(few)), by_few),
    ] {
        let (each, ratio) = (seconds * 1e6 / STEPS as f64, seconds / all);
        println!("{name:24}{steps:>8}{megabytes:>10.1}{each:>12.2}{ratio:>13.2}");
    }
}

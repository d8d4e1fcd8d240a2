//! What a checkpoint saves in memory and costs in time, and what a second core gains.
//!
//! `cargo bench --bench scale` runs both; `-- checkpoint` or `-- parallel` after that runs one.

mod memory;
mod regression;
mod simulation;

use std::time::Instant;

const PARTS: &[(&str, fn())] =
    &[("checkpoint", simulation::report), ("parallel", regression::report)];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` also starts this program, unoptimised and without this flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let word = arguments.iter().find(|argument| !argument.starts_with('-'));
    let chosen = PARTS.iter().filter(|(name, _)| word.is_none_or(|word| name.contains(word)));
    chosen.for_each(|(_, report)| report());
}

/// In seconds. Taking turns exposes all to the same load, and noise only ever adds to a minimum.
fn least_times<const N: usize>(rounds: usize, candidates: [&dyn Fn(); N]) -> [f64; N] {
    let mut least = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (least, candidate) in least.iter_mut().zip(candidates) {
            let start = Instant::now();
            candidate();
            *least = least.min(start.elapsed().as_secs_f64());
        }
    }
    least
}

fn assert_close(found: &[f64], expected: &[f64]) {
    let scale = expected.iter().fold(0.0, |max, e| e.abs().max(max));
    assert!(found.len() == expected.len() && scale > 0.0 && scale.is_finite(), "trivial input");
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-9 * scale, "the gradients differ: {a} and {b}");
    }
}

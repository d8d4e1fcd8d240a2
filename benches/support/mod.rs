//! What the benchmarks share.

#![allow(dead_code)] // None of them uses all of it.

pub mod inputs;
pub mod memory;

use std::time::{Duration, Instant};

/// A quick call is repeated for about this long, so that reading the clock does not count.
const BATCH_SECONDS: f64 = 1e-3;
const FEWEST_ROUNDS: usize = 5;
/// Two gradients may add the same terms in different orders.
const TOLERANCE: f64 = 1e-9;

/// Those whose name contains the word on the command line, if there is one.
pub fn chosen<T>(all: &[T], name: impl Fn(&T) -> &str) -> Vec<&T> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` also starts a benchmark, unoptimised and without this flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        std::process::exit(0);
    }
    let word = arguments.iter().find(|argument| !argument.starts_with('-'));
    all.iter().filter(|it| word.is_none_or(|word| name(it).contains(word))).collect()
}

/// Seconds per call. Taking turns exposes all to the same load, and noise only ever adds to a minimum.
pub fn least_times<const N: usize>(seconds: u64, candidates: [&dyn Fn(); N]) -> [f64; N] {
    let calls = (BATCH_SECONDS / time(1, candidates[0]).max(1e-9)).ceil() as u32;
    let (mut best, start, mut rounds) = ([f64::INFINITY; N], Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < Duration::from_secs(seconds) {
        for (best, candidate) in best.iter_mut().zip(candidates) {
            *best = best.min(time(calls, candidate));
        }
        rounds += 1;
    }
    best
}

// Out of line, so that each candidate is optimised alone and has its own symbol in a profile.
#[inline(never)]
fn time(calls: u32, run: &dyn Fn()) -> f64 {
    let start = Instant::now();
    for _ in 0..calls {
        run();
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1e-3 {
        format!("{:.2} µs", seconds * 1e6)
    } else {
        format!("{:.2} ms", seconds * 1e3)
    }
}

pub fn assert_close(what: &str, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths differ");
    let scale = expected.iter().fold(0.0, |max, e| e.abs().max(max));
    assert!(scale > 0.0 && scale.is_finite(), "{what}: trivial input");
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= TOLERANCE * scale, "{what}: element {i} is {a}, expected {b}");
    }
}

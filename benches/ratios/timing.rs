//! Times a function and its two gradients against each other, once they are known to agree.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// How long the rounds of one comparison go on, unless `MIN_ROUNDS` take longer.
const BUDGET: Duration = Duration::from_secs(4);
const MIN_ROUNDS: usize = 5;
/// A quick call is repeated for about this long, so that reading the clock does not count.
const BATCH_SECONDS: f64 = 1e-3;
/// The two gradients add the same terms in different orders.
const TOLERANCE: f64 = 1e-9;

/// Seconds per call.
#[derive(Clone, Copy)]
pub struct Times {
    pub function: f64,
    pub generated: f64,
    pub by_hand: f64,
}

/// `parts` splits a gradient by parameter, so that each is compared on its own scale.
pub fn compare<G>(
    function: impl Fn() -> f64,
    generated: impl Fn() -> (f64, G),
    by_hand: impl Fn() -> (f64, G),
    parts: impl Fn(G) -> Vec<Vec<f64>>,
) -> Times {
    let (value, ours, theirs) = (function(), generated(), by_hand());
    assert_close("generated value", &[ours.0], &[value]);
    assert_close("hand-written value", &[theirs.0], &[value]);
    for (i, (a, b)) in parts(ours.1).iter().zip(&parts(theirs.1)).enumerate() {
        assert_close(&format!("gradient of parameter {i}"), a, b);
    }

    let [function, generated, by_hand] =
        least_times([&|| _ = black_box(function()), &|| _ = black_box(generated()), &|| {
            _ = black_box(by_hand())
        }]);
    Times { function, generated, by_hand }
}

/// Taking turns exposes all to the same load, and noise only ever adds to a minimum.
pub fn least_times<const N: usize>(candidates: [&dyn Fn(); N]) -> [f64; N] {
    let calls = (BATCH_SECONDS / time(1, candidates[0]).max(1e-9)).ceil() as u32;
    let (mut best, start, mut rounds) = ([f64::INFINITY; N], Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed() < BUDGET {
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

fn assert_close(what: &str, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths differ");
    let scale = expected.iter().fold(0.0, |max, e| e.abs().max(max));
    assert!(scale > 0.0 && scale.is_finite(), "{what}: trivial input");
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= TOLERANCE * scale, "{what}: element {i} is {a}, expected {b}");
    }
}

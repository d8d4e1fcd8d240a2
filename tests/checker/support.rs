//! Inputs that repeat, and ways to read a failure.

pub use crate::panics::panic_message;
use pullback::Report;

/// Numbers spread over (-1, 1).
pub fn numbers(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed;
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / 2f64.powi(52) - 1.0
    }
}

/// The assertion fails, with each of the `phrases` in its message.
#[track_caller]
pub fn assert_fails(report: &Report, phrases: &[&str]) {
    assert!(!report.passed(), "{report}");
    let message = panic_message(|| report.assert_passed());
    for phrase in phrases {
        assert!(message.contains(phrase), "no `{phrase}` in: {message}");
    }
}

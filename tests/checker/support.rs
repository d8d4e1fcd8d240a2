//! Inputs that repeat, and ways to read a failure.

use pullback::Report;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Numbers spread over (-1, 1).
pub fn numbers(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed;
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / 2f64.powi(52) - 1.0
    }
}

pub fn panic_message<T>(run: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(run)).err().expect("it should panic");
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a message").to_string(),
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

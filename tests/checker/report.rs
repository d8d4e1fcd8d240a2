//! The report of `check`.

use approx::assert_relative_eq;
use pullback::prelude::*;

#[differentiable]
fn smooth(x: &[f64], y: f64) -> f64 {
    (x[0] * y).sin() + x[1].exp()
}

#[differentiable]
fn single(x: f32) -> f32 {
    x.sin() * x
}

#[differentiable]
fn half_frozen(a: f64, x: &[f64]) -> f64 {
    a + x[0] + x[1] * stop_gradient(x[1])
}

#[differentiable]
fn roots(x: [f64; 3]) -> f64 {
    x[0].sqrt() + x[1].sqrt() + x[2].sqrt()
}

#[test]
fn a_right_gradient_passes() {
    let report = smooth::check(&[0.3, -0.8], 1.7);
    assert!(report.passed() && report.max_error() < 1e-8, "{report}");
    assert!(report.to_string().starts_with("passed, 3 entries"), "{report}");
}

#[test]
fn the_tolerance_follows_the_precision() {
    let report = single::check(1.3);
    assert!(report.passed(), "{report}");
}

#[test]
fn a_stopped_gradient_fails_and_is_named() {
    let report = half_frozen::check(1.0, &[2.0, 3.0]);
    assert!(!report.passed());
    assert_relative_eq!(report.max_error(), 3.0, max_relative = 1e-8);
    let text = report.to_string();
    assert!(text.starts_with("FAILED") && text.contains("entry 1 of `x`"), "{text}");
}

#[test]
fn a_nan_anywhere_is_the_largest_error() {
    for x in [[-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0]] {
        let report = roots::check(x);
        assert!(report.max_error().is_nan() && !report.passed(), "{report}");
    }
}

#[test]
fn the_manual_shows_the_table_as_it_is() {
    let energy = |x: &[f64; 3]| x[0] * x[0] + x[1].cos() + x[2].max(0.0);
    let gradient = |x: &[f64; 3]| [2.0 * x[0], x[1].sin(), 0.0];
    let text = pullback::check::gradient(energy, gradient, &[3.0, 0.5, 0.0]).to_string();
    let (_, table) = text.split_once("\n\n").expect("a table");
    assert!(include_str!("../../docs/checking.md").contains(table), "{text}");
}

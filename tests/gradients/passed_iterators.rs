//! Iterators that go into a function or come out of one, and iterators of a user's own.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn horner(coefficients: impl Iterator<Item = f64>, at: f64) -> f64 {
    coefficients.fold(0.0, |sum, c| sum * at + c)
}

#[differentiable(order = 2)]
fn spread<I: Iterator<Item = f64> + Clone>(values: I) -> f64 {
    let squares = values.clone().map(|v| v * v);
    squares.clone().sum::<f64>() * squares.product::<f64>() + horner(values, 0.5)
}

#[differentiable(order = 2)]
fn ratios<'a>(mut values: impl Iterator<Item = &'a f64>) -> f64 {
    let first = values.next().unwrap();
    values.map(|v| v / first).sum()
}

#[differentiable(order = 2)]
fn dot(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    let mut total = 0.0;
    for (a, b) in a.into_iter().filter(|a| *a > -1.0).zip(b) {
        total += a * b;
    }
    total
}

#[differentiable(order = 2)]
fn arguments(x: &[f64]) -> Vec<f64> {
    let sines = x.iter().map(|v| v.sin());
    vec![
        horner(sines.clone().rev(), x[0]),
        horner((0..3).map(f64::from), x[1]),
        spread(sines.skip(2)),
        ratios(x.iter().step_by(2)),
        dot(x.iter().copied(), x[1..].to_vec()),
    ]
}

#[differentiable(order = 2)]
fn steps(x: &[f64]) -> impl DoubleEndedIterator<Item = f64> + '_ {
    x.windows(2).map(|pair| (pair[1] - pair[0]).sin())
}

#[differentiable(order = 2)]
fn scaled_steps(x: &[f64]) -> impl Iterator<Item = f64> + '_ {
    let scale = x[0].exp();
    let scaled = steps(x).map(move |v| v * scale);
    scaled.skip(1)
}

#[differentiable(order = 2)]
fn forwarded(x: &[f64]) -> impl Iterator<Item = f64> + '_ {
    steps(&x[1..])
}

#[differentiable(order = 2)]
fn results(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<f64> = steps(x).rev().filter(|v| *v > -0.5).collect();
    for (a, b) in scaled_steps(x).zip(forwarded(x)) {
        all.push(a * b);
    }
    for v in steps(x) {
        all[0] *= v;
    }
    all.extend([steps(x).sum::<f64>(), steps(x).product(), horner(forwarded(x), x[2])]);
    all.extend(steps(x));
    all.push(steps(x).fold(x[0], |sum, v| sum * x[1] + v));
    all.push(steps(x).map(|v| v * x[0]).fold(-9.0, f64::max));
    all
}

#[derive(Differentiable)]
struct Orbit {
    state: f64,
    rate: f64,
}

#[differentiable(order = 2)]
impl Iterator for Orbit {
    type Item = f64;
    fn next(&mut self) -> Option<f64> {
        self.state = (self.rate * self.state).cos();
        Some(self.state)
    }
}

#[differentiable(order = 2)]
fn own_iterators(x: &[f64]) -> f64 {
    let mut orbit = Orbit { state: x[0], rate: x[1] };
    let head: f64 = orbit.by_ref().take(2).product();
    let third = orbit.nth(1).unwrap();
    head * third + orbit.zip(x).map(|(a, b)| a * b).sum::<f64>()
}

#[differentiable(order = 2)]
fn products(x: &[f64], y: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().zip(y).map(|(a, b)| a * b)
}

#[differentiable(order = 2)]
fn times_first(x: &[f64]) -> impl Fn(f64) -> f64 {
    move |v| v * x[0]
}

/// Edition 2024 needs no `+ '_` on them.
#[differentiable(order = 2)]
fn results_that_borrow_unsaid(x: &[f64]) -> f64 {
    let scale = times_first(x);
    scale(products(x, &x[1..]).sum())
}

match_differences!(in_each_mode: arguments, results, own_iterators, results_that_borrow_unsaid);

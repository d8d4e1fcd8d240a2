//! Which items Rust makes here depends on more than a loop can know.

use pullback::prelude::*;

#[differentiable]
fn noisy(v: &f64) -> f64 {
    println!("{v}");
    v * v
}

fn weights() -> impl Iterator<Item = f64> {
    (0..2).map(f64::from)
}

#[differentiable]
fn lent_on_the_left(x: &[f64]) -> f64 {
    let mut rest = x.iter();
    let head: f64 = rest.by_ref().zip([1.0, 2.0]).map(|(a, b)| a * b).sum();
    head + rest.next().unwrap()
}

#[differentiable]
fn trimmed_from_the_back(x: &[f64]) -> f64 {
    x.iter().map(noisy).step_by(2).rev().sum()
}

#[differentiable]
fn collected_in_place(x: Vec<f64>) -> Vec<f64> {
    x.into_iter().map(|v| noisy(&v)).skip(2).collect()
}

#[differentiable]
fn beside_an_unknown_iterator(x: &[f64]) -> f64 {
    x.iter().map(noisy).zip(weights()).find(|(a, b)| a > b).unwrap().0
}

#[derive(Differentiable)]
struct Powers(f64);

#[differentiable]
impl Iterator for Powers {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.0 *= self.0;
        Some(self.0)
    }

    fn nth(&mut self, _: usize) -> Option<f64> {
        None
    }
}

impl DoubleEndedIterator for Powers {
    fn next_back(&mut self) -> Option<f64> {
        None
    }
}

impl ExactSizeIterator for Powers {}

#[differentiable]
fn unannotated_back(x: f64) -> f64 {
    Powers(x).rev().take(2).sum()
}

#[differentiable]
fn reversed_through_an_adaptor(x: f64) -> f64 {
    Powers(x).take(2).rev().sum()
}

fn main() {}

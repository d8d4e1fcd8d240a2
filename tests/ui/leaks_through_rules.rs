//! A function with a rule may leave a varied value in a constant argument.

use pullback::prelude::*;
use std::cell::Cell;

#[differentiable(wrt(a), rule = |a, last| (square(a, last), move |seed| seed * 2.0 * a))]
fn square(a: f64, last: &Cell<f64>) -> f64 {
    last.set(a * a);
    a * a
}

#[differentiable(wrt(a), rule = |a, guess, calls| (allowed(a, guess, calls), |seed| seed))]
fn allowed(a: f64, #[differentiable(skip)] guess: &Cell<f64>, calls: &Cell<usize>) -> f64 {
    guess.set(a);
    calls.set(calls.get() + 1);
    a
}

struct Solver(Cell<f64>);

impl Solver {
    fn last(&self) -> f64 {
        self.0.get()
    }
}

#[differentiable(wrt(a), rule = |a, solver| (solve(a, solver), |seed| seed))]
fn solve(a: f64, solver: &Solver) -> f64 {
    solver.0.set(a);
    a
}

#[differentiable(wrt(a))]
fn read_back(a: f64, solver: &Solver) -> f64 {
    solve(a, solver) + solver.last()
}

fn main() {}

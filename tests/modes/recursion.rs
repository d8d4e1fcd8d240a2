//! Recursions that the function has the stack for, and its twins would not.

use pullback::prelude::*;
use std::ops::Mul;

/// The functions take less than half of a test's stack at this depth.
const DEPTH: usize = 6_000;
const N: f64 = DEPTH as f64;

/// Asserts the derivatives at 1 of a function that is `x` to the power of `DEPTH + 1`.
macro_rules! assert_is_power {
    ($function:ident) => {
        assert_eq!($function(1.0, DEPTH), 1.0);
        assert_eq!($function::grad(1.0, DEPTH), N + 1.0);
        assert_eq!($function::jvp(1.0, DEPTH, 1.0), (1.0, N + 1.0));
        assert_eq!($function::hvp(1.0, DEPTH, 1.0), (N + 1.0) * N);
    };
}

#[differentiable(order = 2)]
fn power(x: f64, n: usize) -> f64 {
    if n == 0 { x } else { power(x, n - 1) * x }
}

#[differentiable]
fn reverse_only(x: &[f64], n: usize) -> f64 {
    if n == 0 { x[0] } else { reverse_only(x, n - 1) * x[1] }
}

#[test]
fn a_function_calls_itself() {
    assert_is_power!(power);
    assert_eq!(reverse_only::grad(&[1.0, 1.0], DEPTH), [1.0, N]);
}

#[differentiable(order = 2)]
fn there(x: f64, n: usize) -> f64 {
    if n == 0 { x } else { back(x, n) }
}

#[differentiable(order = 2)]
fn back(x: f64, n: usize) -> f64 {
    there(x, n - 1) * x
}

#[test]
fn functions_call_each_other() {
    assert_is_power!(there);
}

#[differentiable(order = 2)]
trait Raise {
    fn raised(&self, n: usize) -> f64;
}

#[derive(Clone, Copy, Differentiable)]
struct Base(f64);

#[differentiable(order = 2)]
impl Raise for Base {
    fn raised(&self, n: usize) -> f64 {
        if n == 0 { self.0 } else { self.lowered(n) * self.0 }
    }
}

#[differentiable(order = 2)]
impl Base {
    fn lowered(self, n: usize) -> f64 {
        self.raised(n - 1)
    }
}

#[differentiable(order = 2)]
impl Mul<usize> for Base {
    type Output = f64;
    fn mul(self, n: usize) -> f64 {
        if n == 0 { self.0 } else { self * (n - 1) * self.0 }
    }
}

#[differentiable(order = 2)]
fn by_methods(x: f64, n: usize) -> f64 {
    Base(x).raised(n)
}

#[differentiable(order = 2)]
fn by_operator(x: f64, n: usize) -> f64 {
    Base(x) * n
}

#[test]
fn methods_and_operators_recurse() {
    assert_is_power!(by_methods);
    assert_is_power!(by_operator);
}

#[differentiable(order = 2)]
fn unless_done(f: impl Fn(f64) -> f64, x: f64, n: usize) -> f64 {
    if n == 0 { x } else { f(x) }
}

#[differentiable(order = 2)]
fn by_closure(x: f64, n: usize) -> f64 {
    unless_done(|y| by_closure(y, n - 1) * x, x, n)
}

#[differentiable]
fn continued(x: f64, n: usize, then: &dyn Fn(f64) -> f64) -> f64 {
    if n == 0 { then(x) } else { continued(x, n - 1, &|y: f64| then(y * x)) }
}

#[differentiable]
fn by_continuations(x: f64, n: usize) -> f64 {
    continued(x, n, &|y: f64| y)
}

#[test]
fn closures_recurse() {
    assert_is_power!(by_closure);
    assert_eq!(by_continuations::grad(1.0, DEPTH), N + 1.0);
}

#[differentiable]
fn fails_at_the_bottom(x: f64, n: usize) -> f64 {
    assert!(n > 0, "the bottom");
    if x > 0.0 { fails_at_the_bottom(x, n - 1) * x } else { x }
}

#[test]
fn a_panic_comes_back_from_a_new_stack() {
    assert_eq!(crate::panic_message(|| fails_at_the_bottom::grad(1.0, DEPTH)), "the bottom");
    assert_eq!(power::grad(1.0, DEPTH), N + 1.0);
}

#[differentiable(order = 2)]
fn on_a_large_grid(x: f64) -> f64 {
    let mut grid = [[x; 300]; 300];
    grid[1][2] *= x;
    grid[1][2] * grid[7][7]
}

#[test]
fn an_array_that_fits_the_stack_has_room_for_its_adjoints() {
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(|| {
        assert_eq!(on_a_large_grid::value_and_grad(2.0), (on_a_large_grid(2.0), 12.0));
        assert_eq!(on_a_large_grid::jvp(2.0, 1.0), (8.0, 12.0));
        assert_eq!(on_a_large_grid::hvp(2.0, 1.0), 12.0);
    });
    thread.unwrap().join().unwrap();
}

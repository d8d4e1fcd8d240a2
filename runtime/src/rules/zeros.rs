//! The zero rule: a product of a slope with a tangent or an adjoint is zero if either is exactly
//! zero, so that an infinity or a NaN on a path that does not matter poisons nothing.
//!
//! It differs from plain arithmetic only where that gives NaN. So a loop tests a factor before it
//! starts, or its total when it ends, and not each term.

use crate::adjoint::transfer::total;
use crate::data::Real;
use core::hint::cold_path;
use num_traits::Zero;

/// A longer sum is made in blocks, so that it keeps its digits.
const BLOCK: usize = 2048;

/// How an operation on floats keeps the rule. All give the same numbers.
#[derive(Clone, Copy)]
pub enum ZeroTest {
    /// By a branch on a NaN, which keeps the test out of the chain of dependent operations.
    Branch,
    /// By a mask, in a loop that is to be vectorised.
    Mask,
    /// By a branch on a seed that is the same in each turn, which the optimiser moves out of the loop.
    Seed,
    /// By a test of the only operand that is kept, which the compiler makes.
    Constant,
}

impl ZeroTest {
    /// Two products with `seed`, as they are if the test allows it, and else by `masked`.
    #[inline(always)]
    pub(crate) fn apply<F: Real>(
        self,
        seed: F,
        plain: [F; 2],
        masked: impl FnOnce() -> [F; 2],
    ) -> [F; 2] {
        let fails = match self {
            ZeroTest::Branch => plain[0].is_nan() | plain[1].is_nan(),
            ZeroTest::Seed => !is_ordinary(seed),
            ZeroTest::Mask | ZeroTest::Constant => return masked(),
        };
        if fails {
            cold_path();
            return masked();
        }
        plain
    }
}

#[inline(always)]
pub(crate) fn times<F: Real>(a: F, b: F) -> F {
    if a.is_zero() | b.is_zero() { <F as Zero>::zero() } else { a * b }
}

/// As [`times`], for a slope that is the reciprocal of `divisor`.
#[inline(always)]
pub(crate) fn over<F: Real>(a: F, divisor: F) -> F {
    if a.is_zero() | divisor.is_infinite() { <F as Zero>::zero() } else { a / divisor }
}

/// Whether plain products with `factor` keep the rule, whatever the other one is.
#[inline(always)]
pub(crate) fn is_ordinary<F: Real>(factor: F) -> bool {
    // Only zero and the infinities are their own doubles. This takes one comparison.
    let double = factor + factor;
    (double < factor) | (double > factor)
}

#[inline(always)]
pub(crate) fn add_scaled<F: Real>(sum: &mut [F], factor: F, x: &[F]) {
    let pairs = sum.iter_mut().zip(x);
    if is_ordinary(factor) {
        pairs.for_each(|(sum, &x)| *sum += factor * x);
    } else if !factor.is_zero() {
        cold_path();
        pairs.for_each(|(sum, &x)| *sum += times(factor, x));
    }
}

/// Of as many entries as `x` has.
#[inline(always)]
pub(crate) fn dot<F: Real>(x: &[F], y: &[F]) -> F {
    let y = &y[..x.len()];
    if x.len() > BLOCK {
        return long_dot(x, y);
    }
    short_dot(x, y)
}

fn long_dot<F: Real>(x: &[F], y: &[F]) -> F {
    total(x.chunks(BLOCK).zip(y.chunks(BLOCK)).map(|(x, y)| short_dot(x, y)))
}

#[inline(always)]
fn short_dot<F: Real>(x: &[F], y: &[F]) -> F {
    let sum = sum_of_products(x, y, |x, y| x * y);
    if sum.is_nan() {
        cold_path();
        return sum_of_products(x, y, times);
    }
    sum
}

/// In lanes, so that one addition need not wait for the last.
#[inline(always)]
fn sum_of_products<F: Real>(x: &[F], y: &[F], times: impl Fn(F, F) -> F) -> F {
    let ((x_groups, x_rest), (y_groups, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut lanes = [F::lazy_zero(); 8];
    for (x, y) in x_groups.iter().zip(y_groups) {
        (0..8).for_each(|at| lanes[at] += times(x[at], y[at]));
    }
    let rest = x_rest.iter().zip(y_rest).fold(F::lazy_zero(), |sum, (&x, &y)| sum + times(x, y));
    lanes.into_iter().fold(rest, |sum, lane| sum + lane)
}

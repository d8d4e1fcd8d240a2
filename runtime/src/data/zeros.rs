//! The zero rule: a product of a slope with a tangent or an adjoint is zero if either is exactly
//! zero, so that an infinity or a NaN on a path that does not matter poisons nothing.
//!
//! It differs from plain arithmetic only where that gives NaN. So a loop tests a factor before it
//! starts, or its total when it ends, and not each term.

use super::Real;
use super::cascade::total;
use core::hint::cold_path;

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

/// A tangent or an adjoint times a slope. Each float has its own copy, since without optimisation a
/// generic one would call a function for each operator.
pub trait Scale: Copy {
    fn times(seed: Self, slope: Self) -> Self;
    /// For a slope that is the reciprocal of `divisor`.
    fn over(seed: Self, divisor: Self) -> Self;
    /// These two take another test than a branch.
    fn times_with(seed: Self, slope: Self, test: ZeroTest) -> Self;
    fn over_with(seed: Self, divisor: Self, test: ZeroTest) -> Self;
    fn is_ordinary(factor: Self) -> bool;
}

macro_rules! scaled {
    ($seed:ident $op:tt $slope:ident, $is_zero:expr, $zero:expr) => {{
        let plain = $seed $op $slope;
        #[allow(clippy::eq_op)] // `is_nan` would be a call.
        if plain == plain {
            return plain;
        }
        cold_path();
        if ($seed == $zero) | $is_zero { $zero } else { plain }
    }};
    ($seed:ident $op:tt $slope:ident, $test:ident, $is_zero:expr, $zero:expr, $harmless:expr) => {{
        let plain = $seed $op $slope;
        #[allow(clippy::eq_op)] // `is_nan` would be a call.
        let holds = match $test {
            ZeroTest::Branch => plain == plain,
            ZeroTest::Seed => Self::is_ordinary($seed),
            ZeroTest::Constant => Self::is_ordinary($slope),
            // Each operand masks the other. To join two masks, the optimiser would repack them.
            ZeroTest::Mask => {
                let seed = if $is_zero { $zero } else { $seed };
                return seed $op if $seed == $zero { $harmless } else { $slope };
            }
        };
        if holds {
            return plain;
        }
        cold_path();
        if ($seed == $zero) | $is_zero { $zero } else { plain }
    }};
}

macro_rules! scale {
    ($($float:ty: $zero:expr, $one:expr);*) => {$(
        impl Scale for $float {
            #[inline(always)]
            fn times(seed: Self, slope: Self) -> Self {
                scaled!(seed * slope, slope == $zero, $zero)
            }

            #[inline(always)]
            fn over(seed: Self, divisor: Self) -> Self {
                scaled!(seed / divisor, divisor.is_infinite(), $zero)
            }

            #[inline(always)]
            fn times_with(seed: Self, slope: Self, test: ZeroTest) -> Self {
                scaled!(seed * slope, test, slope == $zero, $zero, $zero)
            }

            #[inline(always)]
            fn over_with(seed: Self, divisor: Self, test: ZeroTest) -> Self {
                scaled!(seed / divisor, test, divisor.is_infinite(), $zero, $one)
            }

            #[inline(always)]
            fn is_ordinary(factor: Self) -> bool {
                // Only zero and the infinities are their own doubles. This takes one comparison.
                let double = factor + factor;
                (double < factor) | (double > factor)
            }
        }
    )*};
}

scale!(f32: 0.0, 1.0; f64: 0.0, 1.0);
#[cfg(feature = "half")]
scale!(half::f16: half::f16::ZERO, half::f16::ONE; half::bf16: half::bf16::ZERO, half::bf16::ONE);

#[inline(always)]
pub(crate) fn times<F: Real>(a: F, b: F) -> F {
    Scale::times_with(a, b, ZeroTest::Mask)
}

/// As [`times`], for a slope that is the reciprocal of `divisor`.
#[inline(always)]
pub(crate) fn over<F: Real>(a: F, divisor: F) -> F {
    Scale::over_with(a, divisor, ZeroTest::Mask)
}

/// Whether plain products with `factor` keep the rule, whatever the other one is.
#[inline(always)]
pub(crate) fn is_ordinary<F: Real>(factor: F) -> bool {
    Scale::is_ordinary(factor)
}

#[inline(always)]
pub(crate) fn add_scaled<F: Real>(sum: &mut [F], factor: F, x: &[F]) {
    // By index: a `Zip` may be inlined too late for a short vector to stay in registers.
    let length = sum.len().min(x.len());
    if is_ordinary(factor) {
        for at in 0..length {
            sum[at] += factor * x[at];
        }
    } else if !factor.is_zero() {
        cold_path();
        for at in 0..length {
            sum[at] += times(factor, x[at]);
        }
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
    let mut sum = F::lazy_zero();
    for at in 0..x_rest.len() {
        sum += times(x_rest[at], y_rest[at]);
    }
    for lane in lanes {
        sum += lane;
    }
    sum
}

//! The loops in which array code spends its time.
//!
//! Each has one generic body, which is compiled for every instruction set of the target and chosen
//! at run time. That happens once, in this crate: a caller's generic code only picks the precision.

mod elementary;
#[allow(unsafe_code)]
mod product;
#[allow(unsafe_code)]
mod simd;
#[cfg(test)]
mod testing;

pub use elementary::{exp, exp_m1, ln, ln_1p, sigmoid, tanh};
pub use product::{multiply, release};

/// Runs a closure with the best instructions that the processor has. Only what is inlined into it
/// gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(run: impl FnOnce() -> R) -> R {
    use simd::Instructions;
    simd::with_instructions!(simd::InstructionSet::best(), |simd| simd.run(run))
}

//! The loops in which array code spends its time.
//!
//! Each has one generic body, which is compiled for every instruction set of the target and chosen
//! at run time. That happens once, in this crate: a caller's generic code only picks the precision.

#[cfg(feature = "ndarray")]
mod elementary;
#[cfg(feature = "std")]
pub mod lanes;
#[allow(unsafe_code)]
#[cfg_attr(not(all(feature = "nalgebra", feature = "ndarray")), allow(dead_code))]
pub mod matrix;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
#[allow(unsafe_code)]
mod product;
#[cfg(feature = "std")]
#[allow(unsafe_code)]
#[cfg_attr(not(any(feature = "nalgebra", feature = "ndarray")), allow(dead_code))]
pub mod simd;
#[cfg(test)]
mod testing;

#[cfg(feature = "ndarray")]
pub use elementary::{exp, exp_m1, ln, ln_1p, sigmoid, tanh};
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub use product::{multiply, release};

/// Runs a closure with the best instructions that the processor has. Only what is inlined into it
/// gains, so mark it `#[inline(always)]`.
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
#[inline(always)]
pub fn vectorised<R>(run: impl FnOnce() -> R) -> R {
    use simd::Instructions;
    simd::with_instructions!(simd::InstructionSet::best(), |simd| simd.run(run))
}

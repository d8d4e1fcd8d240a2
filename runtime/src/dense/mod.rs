//! The derivative of each operation on arrays, on slices and strides.
//!
//! ndarray, nalgebra and `tensor` only describe their layout to these, and hand over their adjoints.

// Each library uses a part of it.
#![cfg_attr(not(all(feature = "nalgebra", feature = "ndarray")), allow(dead_code))]

pub mod buffer;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod cholesky;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod contraction;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod element;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod forms;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod invariants;
pub mod lu;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod packed;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod reductions;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod rule;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod solution;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod sums;
pub mod triangular;

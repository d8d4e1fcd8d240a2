//! What every rule is made of.
//!
//! A rule is the *twin* of a function, a method or an operator. It does the operation once, and
//! returns the value with a pullback. The twin of the method `m` is `differentiable_m`.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

// First, for the sake of its macros.
#[macro_use]
pub mod declaration;

pub mod call;
pub mod casts;
pub mod closures;
pub mod flat;
pub mod functions;
pub mod gate;
#[cfg(any(feature = "glam", feature = "libm", feature = "nalgebra"))]
pub mod identity;
pub mod order;
pub mod position;
pub mod waiting;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod wrappers;

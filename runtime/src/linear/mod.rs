//! Sinks, pullbacks and second order, and what generated code needs around a call of a twin.

// First, for the sake of its macros.
#[macro_use]
pub mod twins;

pub mod adjoint;
pub mod guards;
pub mod proofs;
pub mod sharing;
pub mod sweep;

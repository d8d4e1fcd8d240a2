//! Special functions of `f32` and `f64`. Each works with or without `#[differentiable]`, and has a
//! derivative by every argument, in every mode.
//!
//! ```
//! use pullback::{prelude::*, special};
//!
//! #[differentiable]
//! fn poisson_log_mass(count: f64, log_rate: f64) -> f64 {
//!     count * log_rate - log_rate.exp() - special::lgamma(count + 1.0)
//! }
//!
//! assert_eq!(poisson_log_mass::grad(3.0, 0.0), (-special::digamma(4.0), 2.0));
//! ```
//!
//! Each is computed in `f64` and rounded once. None panics: outside its domain it gives NaN.

// Arithmetic.
mod double_double;
mod jet;

// Values and derivatives, in `f64`.
pub(crate) mod gamma;
mod incomplete_beta;
mod incomplete_gamma;
mod logistic;
mod normal;
mod tails;

pub(crate) mod table;

pub use table::functions::*;

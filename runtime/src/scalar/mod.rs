//! The rules of floats and complex numbers.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

pub mod complex;
pub mod complex_operators;
pub mod floats;
pub mod formulas;
#[cfg(feature = "half")]
pub mod halves;
pub mod integers;
pub mod kinks;
#[cfg(feature = "libm")]
pub mod libm_rules;
pub mod operators;
pub mod partials;
pub mod slopes;
pub mod special;

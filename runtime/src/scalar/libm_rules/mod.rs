//! The derivatives of the functions of the crate libm.

mod bessel;
pub mod table;

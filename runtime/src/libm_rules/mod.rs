//! The derivatives of the functions of the crate libm.

mod bessel;
pub mod identity;
pub mod table;

//! Adjoints, as the reverse sweep holds them.
//!
//! An adjoint is a lazy zero: it is never longer than its value, and what is missing is zero.
//! Generated code names a place in an adjoint as an `Option<&mut _>`, which is `None` under a
//! constant.

pub mod chunks;
pub mod hold;
pub mod lanes;
pub mod lens;
#[allow(unsafe_code)]
pub mod loans;
pub mod members;
pub mod probe;
pub mod ranges;
#[allow(unsafe_code)]
pub mod read_only;
pub mod sink;
pub mod stand_ins;
pub mod steady;
pub mod tangents;
pub mod transfer;
pub mod views;
pub mod window;

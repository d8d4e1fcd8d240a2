//! Sums whose turns run in lanes.
//!
//! The macro writes a *kernel* for such a loop, which gives each sum with its gradient and changes
//! nothing. So it may give up at any point, and the loop then runs one turn at a time.

#[cfg(feature = "std")]
mod buffers;
#[cfg(feature = "std")]
mod dispatch;
#[cfg(feature = "std")]
mod gradient;
#[cfg(feature = "std")]
mod integers;
mod rules;
mod sums;
#[cfg(feature = "std")]
#[allow(unsafe_code)]
mod unseen;
#[cfg(feature = "std")]
mod width;

pub use rules::{with_slope, with_slopes, with_value};
pub use sums::Sum;
#[cfg(feature = "std")]
pub use {
    crate::kernels::lanes::{Lanes, Mask},
    crate::kernels::simd::{InstructionSet, Instructions},
    crate::scalar::floats::at_result::{SlopesAt, SlopesBy},
    buffers::{Buffer, Row, Stack},
    dispatch::*,
    gradient::{Gradient, Terms},
    integers::{At, Stride},
    unseen::*,
    width::{Vectors, Width},
};

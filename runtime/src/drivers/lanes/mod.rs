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
mod map_rules;
mod rules;
mod sums;
#[cfg(feature = "std")]
mod totals;
#[cfg(feature = "std")]
#[allow(unsafe_code)]
mod unseen;
#[cfg(feature = "std")]
mod width;

pub use map_rules::{with_column, with_scalar_column};
pub use rules::{with_slope, with_slopes, with_value};
pub use sums::{Sum, counted};
#[cfg(feature = "std")]
pub use {
    crate::kernels::lanes::{Lanes, Mask},
    crate::kernels::simd::{InstructionSet, Instructions},
    crate::scalar::floats::at_result::{SlopesAt, SlopesBy, SlopesInLanes},
    buffers::{Buffer, Stack},
    dispatch::*,
    gradient::Gradient,
    integers::{At, Stride},
    totals::{Extremum, Items, Terms},
    unseen::*,
    width::{Vectors, Width},
};

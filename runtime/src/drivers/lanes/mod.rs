//! What kernels call.
//!
//! The macro writes a *kernel* for a loop whose turns can run in lanes, and for a whole function
//! whose types it knows. One changes nothing, so it may give up at any point and leave the work to the
//! twin.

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
mod whole;
#[cfg(feature = "std")]
mod width;

pub use map_rules::{with_column, with_scalar_column};
pub use rules::{with_slope, with_slopes, with_value};
pub use sums::{Sum, counted};
#[cfg(feature = "std")]
pub use {
    crate::kernels::lanes::{Lanes, Mask},
    crate::kernels::simd::{InstructionSet, Instructions},
    crate::scalar::floats::at_result::{CurvesAt, SlopesAt, SlopesBy, SlopesInLanes},
    crate::tape::aside::rarely,
    buffers::{Buffer, Stack},
    dispatch::*,
    gradient::{Gradient, width_of},
    integers::{At, Stride},
    totals::{Extremum, Items, Terms},
    unseen::*,
    whole::*,
    width::{Vectors, Width},
};

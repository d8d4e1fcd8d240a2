//! Differentiation proper. A body is *linearised* once: forward mode runs the linear operations that
//! this gives, and reverse mode runs their *transpose*.
//!
//! An operation on known floats becomes a sum of slopes times tangents. Any other is linear
//! already, or has a pullback that can be run either way.

mod linear;
mod order;
#[cfg(test)]
mod tests;

pub use linear::{Kept, Linear, Slope, Transposed, linearise};
pub use order::{Pass, passes, transpose};

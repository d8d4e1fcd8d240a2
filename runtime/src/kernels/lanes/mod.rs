//! Floats that go through the same operations at once, in vector registers.

mod elementary;
mod floats;

pub use floats::{Lanes, Mask};

//! Writes the twins of a lowered function, and the entry points that call them.

mod backward;
pub mod bounds;
mod callees;
mod calls;
mod closures;
mod custom;
mod dense;
pub mod entries;
pub mod mistakes;
mod passes;
mod places;
mod primal;
mod signature;
pub mod standard;
mod sweeps;
pub mod twin;
mod usage;

pub use callees::twin_name;
pub use signature::Signature;

//! Writes the twins of a lowered function, and the entry points that call them.

mod adjoints;
pub mod bounds;
mod callees;
mod calls;
mod cascades;
mod checkpoints;
mod closures;
mod context;
mod custom;
mod dense;
pub mod detached;
pub mod entries;
mod floats;
mod fused;
pub mod headers;
pub mod mistakes;
mod moves;
mod passes;
mod places;
mod primal;
mod products;
mod pullbacks;
mod recursion;
mod replay;
mod signature;
mod sinks;
pub mod standard;
mod sweeps;
mod tangents;
pub mod twin;
mod usage;
mod zero_tests;

pub use callees::nested_owner;
pub use signature::Signature;

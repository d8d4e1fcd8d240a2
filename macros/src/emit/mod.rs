//! Writes the twins of a lowered function, and the entry points that call them.

mod adjoints;
pub mod bounds;
mod callees;
mod calls;
mod cascades;
mod checkpoints;
mod closures;
mod code;
mod context;
mod custom;

mod detached;
mod direct;
mod doubles;
pub mod entries;
mod floats;
mod fused;
pub mod headers;
mod iterators;
mod lending;
pub mod mistakes;
mod ranges;

mod loops;
mod operators;
mod passes;
mod places;
mod primal;
mod products;
mod pullbacks;
mod records;
mod recursion;
mod replay;
mod signature;
mod sinks;
pub mod standard;
mod sweeps;
mod tangents;
pub mod twin;

mod views;

pub use callees::{free_twin_name, nested_owner, twin_named};
pub use signature::Signature;

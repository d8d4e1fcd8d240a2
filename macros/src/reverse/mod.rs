//! Reverse mode: writes the twin, which records a forward sweep and returns its pullback, and the
//! entry points that call it.

mod backward;
pub mod bounds;
mod callees;
mod calls;
mod closures;
mod custom;
mod dense;
pub mod entry;
mod forward;
pub mod mistakes;
mod passes;
mod places;
mod signature;
pub mod standard;
mod sweeps;
pub mod twin;
mod usage;

pub use callees::twin_name;
pub use signature::Signature;

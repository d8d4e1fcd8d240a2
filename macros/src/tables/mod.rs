//! The macros in which the runtime writes its own rules as equivalent definitions.

mod definitions;
mod equivalents;

pub use definitions::definitions;
pub use equivalents::equivalents;

//! The macros in which the runtime writes its own rules as equivalent definitions.

mod definitions;
mod equivalents;
mod swizzles;

pub use definitions::definitions;
pub use equivalents::equivalents;
pub use swizzles::swizzles;

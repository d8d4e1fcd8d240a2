//! Loops whose items are shared among the threads of rayon's current pool.
//!
//! The macro makes of each a closure that runs one *block* of the items by an ordinary chain.

mod blocks;
mod collecting;
mod loops;
#[allow(unsafe_code)]
mod record;
mod sources;
mod sum;
mod team;

pub use collecting::*;
pub use loops::*;
pub use sources::*;
pub use sum::*;

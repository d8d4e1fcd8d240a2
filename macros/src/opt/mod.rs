//! Passes over the IR that choose what a sweep saves, shares, moves and vectorises. Only speed and
//! memory depend on them.

pub mod captures;
pub mod cascades;
pub mod dense;
mod holders;
mod locals;
mod moves;
pub mod products;
pub mod reversal;
mod sharing;
mod steady;
#[cfg(test)]
mod tests;
mod usage;
pub mod zero_tests;

pub use locals::Locals;
pub use moves::{Moves, Spent};
pub use sharing::share;
pub use steady::Steady;
pub use usage::Usage;

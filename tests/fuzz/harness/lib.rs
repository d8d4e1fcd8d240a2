//! What a batch of random programs links to: the oracle, their helpers and the comparison.

pub mod compare;
pub mod dual;
pub mod effects;
mod library;

pub use library::{oracle, product};

/// The oracle's `place += value`. On floats, unlike other types, Rust evaluates the value first.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt $value:expr) => {{
        let value = $value;
        $place $operator value
    }};
}

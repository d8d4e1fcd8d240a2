//! What a batch of random programs links to: the oracle, their helpers and the comparison.

pub mod compare;
pub mod dual;
pub mod effects;
mod lanes;
pub mod leaks;
mod library;
pub mod whole;

pub use library::{double, oracle, single};
// No glob brings it in, since its methods would hide those of a `&f64`.
pub use num_traits::Float;

/// The oracle's `place += value`. On floats, unlike other types, Rust evaluates the value first.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt $value:expr) => {
        // Unlike a `let`, this keeps the value's temporaries.
        match $value {
            value => $place $operator value,
        }
    };
}

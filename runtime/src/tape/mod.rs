//! Memory for what the reverse sweep needs of the forward sweep.

// First, for the sake of its macro.
#[cfg(not(feature = "std"))]
#[macro_use]
pub(crate) mod no_threads;

#[allow(unsafe_code)]
pub(crate) mod arena;
pub(crate) mod aside;
mod frozen;
#[cfg(feature = "rayon")]
#[allow(unsafe_code)]
mod helpers;
mod inner;
#[allow(unsafe_code)]
mod owned;
pub(crate) mod pool;
pub(crate) mod refusal;
mod second_partials;
mod snapshots;
#[cfg(feature = "rayon")]
#[allow(unsafe_code)]
pub(crate) mod threads;
#[allow(unsafe_code)]
mod turns;

pub use arena::{Bitwise, Tape, release};
pub use frozen::Scoped;
pub use inner::InnerTape;
pub use owned::{Lease, Reverse, recorded};
pub use second_partials::{Noting, recycle_second_partials};
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub(crate) use turns::prefetch;
pub use turns::{FewTurns, Turns, earliest, latest, record_at};

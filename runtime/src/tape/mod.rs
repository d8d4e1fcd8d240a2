//! Memory for what the reverse sweep needs of the forward sweep.

#[allow(unsafe_code)]
pub(crate) mod arena;
mod frozen;
mod hold;
mod inner;
#[allow(unsafe_code)]
mod owned;
mod second_partials;
mod snapshots;
#[allow(unsafe_code)]
mod turns;
pub mod window;

pub use arena::{Tape, release};
pub use frozen::Scoped;
pub use hold::{Held, Hold};
pub use inner::InnerTape;
pub use owned::{Lease, Reverse, recorded};
pub use second_partials::{Noting, recycle_second_partials};
#[cfg(feature = "ndarray")]
pub(crate) use turns::prefetch;
pub use turns::{FewTurns, Turns, earliest, latest, record_at};

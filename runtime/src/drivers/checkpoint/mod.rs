//! Running code again when it is swept, in place of keeping its record.

pub mod audit;
pub mod copies;
pub mod fingerprint;
mod schedule;
mod time_loop;
#[cfg(feature = "ndarray")]
mod views;

pub use schedule::Schedule;
pub use time_loop::{Step, checkpoint_loop, sweep_step};

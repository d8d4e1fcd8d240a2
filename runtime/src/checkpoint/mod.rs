//! Running code again when it is swept, in place of keeping its record.

pub mod copies;
pub mod fingerprint;
mod schedule;
mod time_loop;

pub use schedule::Schedule;
pub use time_loop::{Step, checkpoint_loop, sweep_step};

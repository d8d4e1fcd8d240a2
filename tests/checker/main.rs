//! `f::check` and `pullback::check`.

mod approximate;
mod directional;
mod false_alarms;
mod faults;
mod halves;
mod modes;
#[path = "../support/panics.rs"]
mod panics;
mod report;
mod support;
mod tensorflow;

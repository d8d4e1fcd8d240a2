//! `f::check` and `pullback::check`.

mod directional;
mod false_alarms;
mod faults;
mod report;
mod support;
mod tensorflow;

//! `f::check` and `pullback::check`.

mod approximate;
mod directional;
mod false_alarms;
mod faults;
mod halves;
mod modes;
mod report;
mod support;
mod tensorflow;

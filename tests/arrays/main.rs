//! ndarray's own API under the attribute.

// The programs are written as users write them.
#![allow(clippy::assign_op_pattern, clippy::needless_range_loop, clippy::redundant_closure)]

mod bad_input;
mod elements;
mod entry_points;
mod layouts;
mod mindspore;
mod modes;
#[path = "../support/panics.rs"]
mod panics;
mod primitives;
mod same_program;
mod saving;
mod signatures;
mod support;
mod traversals;
mod views;

//! ndarray's own API under the attribute.

mod bad_input;
mod entry_points;
mod mindspore;
mod modes;
mod primitives;
mod same_program;
mod saving;
mod signatures;
mod support;
mod traversals;
mod views;

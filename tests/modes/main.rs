//! Forward mode, Jacobians and second order, against closed forms.

mod checkpoints;
mod custom_rules;
mod declarations;
mod deep_data;
mod equivalents;
mod forward;
mod implicit;
mod interruptions;
mod jacobians;
mod kinks;
mod lanes;
mod long_sums;
mod many_parameters;
mod markers;
mod memory;
mod moves;
mod nested;
#[path = "../support/panics.rs"]
mod panics;
mod parallel;
mod ranges;
mod recursion;
mod second_derivatives;
mod second_order;
mod shared_state;
#[path = "../support/smooth.rs"]
mod smooth;
mod sums_of_products;
mod threads;
mod tracing;
mod unchanged;
mod zeros;

use panics::panic_message;

//! Derivatives, compared with closed forms and with finite differences.

// The programs under test are written in a particular way on purpose.
#![allow(
    clippy::assign_op_pattern,
    clippy::needless_range_loop,
    clippy::op_ref,
    clippy::useless_vec
)]

mod allocation;
mod buffers;
mod calls;
mod carried_over;
mod chains;
mod chunks;
mod closure_arguments;
mod closures;
mod complex;
mod conditions;
mod constant_state;
mod consumers;
mod control_flow;
#[path = "../support/counting.rs"]
mod counting;
mod custom_rules;
mod data;
mod dense_loops;
mod derived;
mod derived_generics;
mod derived_quiet;
mod effects;
mod entry_points;
mod float_methods;
mod fragments;
mod fuzzed;
mod holders;
mod idioms;
mod item_order;
mod iteration;
mod kinks;
mod lazy_iterators;
mod loops;
mod maps;
mod method_lookup;
mod methods;
mod methods_quiet;
mod modules;
mod mutation;
mod names;
mod numeric_crates;
mod onnx;
mod operators;
mod optimisers;
mod options;
#[path = "../support/panics.rs"]
mod panics;
mod passed_iterators;
mod queues;
mod quiet;
mod references;
mod resumed_chains;
mod same_program;
mod saved_values;
mod shapes;
mod sharing;
mod short_loops;
mod signatures;
mod standard_types;
mod support;
mod tails;
mod traits;
mod user_operators;
mod vectors;
mod wrappers;
mod written_clones;

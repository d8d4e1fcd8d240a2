//! The twins of the standard library's containers, conversions and iterators.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

pub mod calls;
pub mod clones;
pub mod collecting;
pub mod conversions;
pub mod flow;
pub mod indexing;
pub mod iterators;
pub mod lists;
pub mod map_index;
pub mod mapping;
pub mod maps;
pub mod options;
pub mod pacing;
pub mod pairs;
pub mod queues;
pub mod shared;
pub mod slices;
pub mod steps;
pub mod totals;
pub mod vectors;

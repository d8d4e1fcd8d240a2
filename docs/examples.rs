//! Runs the examples of the README and the manual as tests.
#![cfg(doctest)]
#![doc = include_str!("../README.md")]
#![doc = include_str!("arrays.md")]
#![doc = include_str!("guide.md")]
#![doc = include_str!("methods.md")]
#![doc = include_str!("rules.md")]
#![doc = include_str!("supported.md")]
#![doc = include_str!("types.md")]

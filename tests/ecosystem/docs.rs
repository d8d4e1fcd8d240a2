//! Runs the examples of the manual's page on other crates as tests.
#![cfg(doctest)]
#![doc = include_str!("../../docs/ecosystem.md")]
#![doc = include_str!("../../docs/geometry.md")]
#![doc = include_str!("../../docs/sampling.md")]
#![doc = include_str!("../../docs/small-lists.md")]
#![doc = include_str!("../../docs/special.md")]

//! Runs the examples of the manual's page on other crates as tests.
#![cfg(doctest)]
#![doc = include_str!("../../docs/ecosystem.md")]

//! What a checkpoint saves in memory and costs in time, and what a second core gains.
//!
//! `cargo bench --bench scale` runs both; `-- checkpoint` or `-- parallel` after that runs one.

mod regression;
mod simulation;
mod stencil;
#[path = "../support/mod.rs"]
mod support;
mod threads;

const PARTS: &[(&str, fn())] = &[("checkpoint", simulation::report), ("parallel", threads::report)];

fn main() {
    support::chosen(PARTS, |(name, _)| name).iter().for_each(|(_, report)| report());
}

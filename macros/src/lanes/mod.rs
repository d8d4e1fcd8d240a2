//! Kernels: code on numbers alone, which works on many turns or many directions at once.
//!
//! `evaluate` makes a typed program of a loop's turn or of a whole function. For a turn, `plan` decides
//! how it runs in lanes, and `print` writes that. `whole` does both for a function. The twin stays, for
//! whenever a kernel gives up.

mod activity;
mod evaluate;
mod linearise;
mod loops;
mod plan;
mod print;
mod program;
mod shape;
mod spread;
#[cfg(test)]
mod tests;
mod whole;

pub use loops::rewrite;
pub use whole::find_whole;

#[derive(Default)]
pub struct Kernels {
    /// For the outermost block of each twin: the kernels of its loops, and any warnings.
    pub items: Vec<proc_macro2::TokenStream>,
    pub whole: Option<crate::ir::Kernel>,
}

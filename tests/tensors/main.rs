//! Arrays: values against their definitions, and derivatives against finite differences.

#[macro_use]
mod differences;

mod activations;
mod catalogue;
mod convolution;
mod indexing;
mod layout;
mod linalg;
mod modes;
mod normalisation;
mod pairs;
mod pooling;
mod probabilities;
mod programs;
mod random;
mod reductions;
mod resizing;
mod saving;

//! The derivatives of samples from rand_distr, by reparameterisation: a sample is a smooth function
//! of its distribution's parameters and of noise that does not depend on them.

pub mod constructors;
mod distributions;
pub mod methods;
pub mod proofs;
mod pullbacks;
mod words;

pub use distributions::Reparameterised;

//! The twins of each library's types, methods and operators.

// First, for the sake of its macros.
#[cfg(any(feature = "glam", feature = "nalgebra"))]
#[macro_use]
pub mod equivalents;

#[cfg(feature = "ndarray")]
pub mod arrays;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod definitions;
#[cfg(feature = "nalgebra")]
pub mod geometry;
#[cfg(feature = "glam")]
pub mod glam;
#[cfg(feature = "nalgebra")]
pub mod matrices;
pub mod receivers;
#[cfg(feature = "rand_distr")]
pub mod sampling;
#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
pub mod small_lists;
pub mod standard;
#[cfg(feature = "ndarray")]
pub mod tensor;

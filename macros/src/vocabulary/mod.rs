//! What the names of the standard library, ndarray and nalgebra mean. Every pass asks here.

pub mod array_macros;
pub mod arrays;
pub mod matrices;
pub mod methods;
pub mod operators;
pub mod ruled;

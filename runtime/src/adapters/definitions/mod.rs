//! The mathematics of vectors, rotations and rigid motions, as Rust that our own macro differentiates.
//!
//! No derivative is written here. Each function agrees with a library's around any point, also where
//! its arguments leave their manifold, since a derivative would see that. Where a library takes a
//! shortcut, as at the identity, the definition has a branch that is smooth.
//!
//! A const parameter is at most 4, and no function may call itself.

#[cfg(feature = "glam")]
pub mod affine;
#[cfg(feature = "nalgebra")]
pub mod cameras;
#[cfg(feature = "glam")]
pub mod entries;
pub mod matrices;
pub mod planar;
pub mod quaternions;
#[cfg(feature = "nalgebra")]
pub mod rigid;
#[cfg(feature = "nalgebra")]
pub mod rotations;
mod series;
pub mod vectors;

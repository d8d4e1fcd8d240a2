//! The derivatives of glam's vectors, matrices, quaternions and affine maps. Each is its own tangent.

mod data;
pub mod functions;
mod matrices;
mod quaternions;
mod swizzles;
mod vectors;

pub use data::FromSlice;

gather! {
    [pub use super::swizzles::{Swizzles2 as _, Swizzles3 as _, Swizzles4 as _};]
    matrices: Matrices Matrices2 Matrices3 Matrices4 SpatialMatrices AffineMaps PlanarMaps SpatialMaps;
    quaternions: Quaternions;
    vectors: Vectors Vectors2 Vectors3 Vectors4 LongVectors Selections SingleVectors2 DoubleVectors2
        SingleVectors3 DoubleVectors3;
}

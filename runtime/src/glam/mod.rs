//! The derivatives of glam's vectors, matrices, quaternions and affine maps. Each is its own tangent.

mod data;
pub mod functions;
mod matrices;
mod quaternions;
mod vectors;

pub use data::FromSlice;

gather! {
    matrices: Matrices Matrices2 Matrices3 Matrices4 SpatialMatrices AffineMaps PlanarMaps SpatialMaps;
    quaternions: Quaternions;
    vectors: Vectors Vectors2 Vectors3 Vectors4 LongVectors SingleVectors2 DoubleVectors2
        SingleVectors3 DoubleVectors3;
}

//! The tangents of nalgebra's transformations.
//!
//! Each has the floats of its value, in the same places. That of a `UnitQuaternion` is a `Quaternion`,
//! of a `UnitComplex` a `Complex`, of a `Unit` vector a vector, and of a `Translation` another.

mod cameras;
mod data;
pub(crate) mod functions;
mod motions;
mod planar;
mod spatial;
mod tangents;
mod vectors;

pub use tangents::{IsometryTangent, RotationTangent, SimilarityTangent};

mod sealed {
    // `f32` or `f64`.
    pub trait Scalar:
        crate::Real + nalgebra::RealField + crate::linear::twins::gate::AnyFloat
    {
    }
    impl<F: crate::Real + nalgebra::RealField + crate::linear::twins::gate::AnyFloat> Scalar for F {}
}

gather! {
    []
    cameras: Orthographics Perspectives;
    motions: Cameras PlanarShifts PlanarIsometries PlanarSimilarities SpatialIsometries
        SpatialSimilarities PlanarMatrixIsometries PlanarMatrixSimilarities SpatialMatrixIsometries
        SpatialMatrixSimilarities;
    planar: PlanarRotations UnitComplexes;
    spatial: Quaternions SpatialRotations UnitQuaternions;
    vectors: PlanarProjections PlanarTranslations Points ProjectedPoints2 ProjectedPoints3
        SpatialPoints SpatialProjections
        SpatialTranslations Translations Units UnitVectors;
}

//! Unit vectors, points, translations, and matrices as transformations.

use super::sealed::Scalar;
use crate::adapters::definitions::{matrices, planar, rotations, vectors};
use crate::adapters::equivalents::Embedded;
use nalgebra::{
    Matrix3, Matrix4, Normed, Point, Point2, Point3, Point4, SVector, Translation, Translation2,
    Translation3, Unit, Vector2, Vector3, Vector4,
};

pullback_macros::equivalents! {
    /// `Unit`
    pub trait Units<T: Normed<Norm = F> + Embedded, F: Scalar> {
        fn new_normalize(value: T) -> Self { vectors::normalize }
        fn new_unchecked(value: T) -> Self { vectors::same }
        fn try_new(value: T, _least: F) -> Option<Self> { vectors::normalize }
        fn into_inner(self) -> T { vectors::same }
        fn as_ref(&self) -> &T { vectors::same }
        fn renormalize(&mut self) -> F { vectors::normalize_and_length }
        fn renormalize_fast(&mut self) { vectors::renormalize_fast }
    }
    impl<T: Normed<Norm = F> + Embedded, F: Scalar> Units<T, F> for Unit<T> where Unit<T>: Embedded {}

    /// A `Unit` vector
    pub trait UnitVectors<F: Scalar, const D: usize> {
        fn slerp(&self, other: &Self, t: F) -> Self { vectors::slerp }
        fn try_slerp(&self, other: &Self, t: F, _epsilon: F) -> Option<Self> { vectors::slerp }
    }
    impl<F: Scalar, const D: usize> UnitVectors<F, D> for Unit<SVector<F, D>> {}

    /// `Point`
    pub trait Points<F: Scalar, const D: usize> {
        fn lerp(&self, other: &Self, t: F) -> Self { vectors::lerp }
    }
    impl<F: Scalar, const D: usize> Points<F, D> for Point<F, D> {}

    /// `Point2`, `Point3`
    pub trait ProjectedPoints2<F: Scalar> {
        fn from_homogeneous(v: Vector3<F>) -> Option<Self> { vectors::dehomogenize }
    }
    impl<F: Scalar> ProjectedPoints2<F> for Point2<F> {}

    /// `Point2`, `Point3`
    pub trait ProjectedPoints3<F: Scalar> {
        fn from_homogeneous(v: Vector4<F>) -> Option<Self> { vectors::dehomogenize }
    }
    impl<F: Scalar> ProjectedPoints3<F> for Point3<F> {}

    /// `Point3`, `Point4`
    pub trait SpatialPoints<F: Scalar> {
        fn xy(&self) -> Point2<F> { vectors::resized }
        fn xyz(&self) -> Point3<F> { vectors::resized }
    }
    impl<F: Scalar> SpatialPoints<F> for Point3<F> {}
    impl<F: Scalar> SpatialPoints<F> for Point4<F> {}

    /// `Translation`
    pub trait Translations<F: Scalar, const D: usize> {
        fn inverse(&self) -> Self { vectors::negate }
        fn inverse_mut(&mut self) { vectors::negate }
        fn transform_point(&self, point: &Point<F, D>) -> Point<F, D> { vectors::add }
        fn inverse_transform_point(&self, point: &Point<F, D>) -> Point<F, D> { rotations::offset }
    }
    impl<F: Scalar, const D: usize> Translations<F, D> for Translation<F, D> {}

    /// `Translation2`
    pub trait PlanarTranslations<F: Scalar> {
        fn new(x: F, y: F) -> Self { vectors::pair }
        fn to_homogeneous(&self) -> Matrix3<F> { matrices::shifting }
    }
    impl<F: Scalar> PlanarTranslations<F> for Translation2<F> {}

    /// `Translation3`
    pub trait SpatialTranslations<F: Scalar> {
        fn new(x: F, y: F, z: F) -> Self { vectors::triple }
        fn to_homogeneous(&self) -> Matrix4<F> { matrices::shifting }
    }
    impl<F: Scalar> SpatialTranslations<F> for Translation3<F> {}

    /// `Matrix3`
    pub trait PlanarProjections<F: Scalar> {
        fn new_translation(shift: &Vector2<F>) -> Self { matrices::shifting }
        fn new_scaling(factor: F) -> Self { matrices::even_scaling }
        fn new_nonuniform_scaling(factors: &Vector2<F>) -> Self { matrices::scaling }
        fn new_rotation(angle: F) -> Self { planar::homogeneous_from_angle }
        fn transform_point(&self, point: &Point2<F>) -> Point2<F> { matrices::project_point }
        fn transform_vector(&self, vector: &Vector2<F>) -> Vector2<F> { rotations::project_vector }
    }
    impl<F: Scalar> PlanarProjections<F> for Matrix3<F> {}

    /// `Matrix4`
    pub trait SpatialProjections<F: Scalar> {
        fn new_translation(shift: &Vector3<F>) -> Self { matrices::shifting }
        fn new_scaling(factor: F) -> Self { matrices::even_scaling }
        fn new_nonuniform_scaling(factors: &Vector3<F>) -> Self { matrices::scaling }
        fn new_rotation(scaled_axis: Vector3<F>) -> Self { rotations::homogeneous_from_scaled_axis }
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self { rotations::homogeneous_from_euler_angles }
        fn transform_point(&self, point: &Point3<F>) -> Point3<F> { matrices::project_point }
        fn transform_vector(&self, vector: &Vector3<F>) -> Vector3<F> { rotations::project_vector }
    }
    impl<F: Scalar> SpatialProjections<F> for Matrix4<F> {}
}

operators!([F: Scalar, const D: usize] Translation<F, D>;);
scalable!(@negation [F: Scalar, const D: usize] Unit<SVector<F, D>>, Unit<SVector<F, D>>, vectors::negate);

defined! {
    [F: Scalar, const D: usize]
    Translation<F, D>, Mul, Translation<F, D> => vectors::add;
    Translation<F, D>, Div, Translation<F, D> => vectors::subtract;
    Translation<F, D>, Mul, Point<F, D> => vectors::add;
}

converted! {
    [F: Scalar, const D: usize]
    SVector<F, D>, Translation<F, D> => vectors::same;
    Point<F, D>, Translation<F, D> => vectors::same;
    [F; D], Translation<F, D> => vectors::same;
}

converted! {
    [F: Scalar]
    Translation2<F>, Matrix3<F> => matrices::shifting;
    Translation3<F>, Matrix4<F> => matrices::shifting;
    Vector4<F>, nalgebra::Quaternion<F> => vectors::same;
    [F; 4], nalgebra::Quaternion<F> => vectors::same;
}

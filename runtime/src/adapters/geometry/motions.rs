//! Isometries and similarities.

use super::sealed::Scalar;
use crate::adapters::definitions::rigid;
use nalgebra::{
    Isometry, Isometry3, Point, Point3, Rotation2, Rotation3, SMatrix, SVector, Similarity,
    Translation, Unit, UnitComplex, UnitQuaternion, Vector3,
};

macro_rules! motions {
    ($($Isometries:ident, $Similarities:ident: $own:ident, $R:ty, $Angle:ty, $D:literal, $H:literal;)*) => {$(
        pullback_macros::equivalents! {
            /// `Isometry`
            pub trait $Isometries<F: Scalar> {
                fn new(shift: SVector<F, $D>, angle: $Angle) -> Self { rigid::$own::new }
                fn from_parts(shift: Translation<F, $D>, rotation: $R) -> Self { rigid::$own::from_parts }
                fn rotation(angle: $Angle) -> Self { rigid::$own::turned }
                fn inverse(&self) -> Self { rigid::$own::inverse }
                fn inverse_mut(&mut self) { rigid::$own::inverse }
                fn inv_mul(&self, other: &Self) -> Self { rigid::$own::relative }
                fn append_rotation_mut(&mut self, rotation: &$R) { rigid::$own::then_rotated }
                fn append_translation_mut(&mut self, shift: &Translation<F, $D>) { rigid::$own::then_shifted }
                fn lerp_slerp(&self, other: &Self, t: F) -> Self { rigid::$own::interpolate }
                fn to_homogeneous(&self) -> SMatrix<F, $H, $H> { rigid::$own::to_homogeneous }
                fn to_matrix(&self) -> SMatrix<F, $H, $H> { rigid::$own::to_homogeneous }
                fn transform_point(&self, point: &Point<F, $D>) -> Point<F, $D> { rigid::$own::move_point }
                fn transform_vector(&self, vector: &SVector<F, $D>) -> SVector<F, $D> { rigid::$own::move_vector }
                fn inverse_transform_point(&self, point: &Point<F, $D>) -> Point<F, $D> { rigid::$own::unmove_point }
                fn inverse_transform_vector(&self, vector: &SVector<F, $D>) -> SVector<F, $D> { rigid::$own::unmove_vector }
            }
            impl<F: Scalar> $Isometries<F> for Isometry<F, $R, $D> {}

            /// `Similarity`
            pub trait $Similarities<F: Scalar> {
                fn new(shift: SVector<F, $D>, angle: $Angle, scaling: F) -> Self { rigid::$own::new_scaled }
                fn from_parts(shift: Translation<F, $D>, rotation: $R, scaling: F) -> Self { rigid::$own::scaled_parts }
                fn from_isometry(isometry: Isometry<F, $R, $D>, scaling: F) -> Self { rigid::$own::scaled }
                fn scaling(&self) -> F { rigid::$own::scaling }
                fn set_scaling(&mut self, scaling: F) { rigid::$own::rescaled }
                fn inverse(&self) -> Self { rigid::$own::inverse_scaled }
                fn inverse_mut(&mut self) { rigid::$own::inverse_scaled }
                fn to_homogeneous(&self) -> SMatrix<F, $H, $H> { rigid::$own::scaled_to_homogeneous }
                fn transform_point(&self, point: &Point<F, $D>) -> Point<F, $D> { rigid::$own::scale_point }
                fn transform_vector(&self, vector: &SVector<F, $D>) -> SVector<F, $D> { rigid::$own::scale_vector }
                fn inverse_transform_point(&self, point: &Point<F, $D>) -> Point<F, $D> { rigid::$own::unscale_point }
                fn inverse_transform_vector(&self, vector: &SVector<F, $D>) -> SVector<F, $D> { rigid::$own::unscale_vector }
            }
            impl<F: Scalar> $Similarities<F> for Similarity<F, $R, $D> {}
        }

        operators!([F: Scalar] Isometry<F, $R, $D>; [F: Scalar] Similarity<F, $R, $D>;);

        defined! {
            [F: Scalar]
            Isometry<F, $R, $D>, Mul, Isometry<F, $R, $D> => rigid::$own::compose;
            Isometry<F, $R, $D>, Div, Isometry<F, $R, $D> => rigid::$own::divide;
            Isometry<F, $R, $D>, Mul, Point<F, $D> => rigid::$own::move_point;
            Isometry<F, $R, $D>, Mul, SVector<F, $D> => rigid::$own::move_vector;
            Isometry<F, $R, $D>, Mul, Unit<SVector<F, $D>> => rigid::$own::move_vector;
            Isometry<F, $R, $D>, Mul, $R => rigid::$own::after_rotation;
            Isometry<F, $R, $D>, Mul, Translation<F, $D> => rigid::$own::after_shift;
            $R, Mul, Isometry<F, $R, $D> => rigid::$own::rotation_after;
            $R, Mul, Translation<F, $D> => rigid::$own::rotation_after_shift;
            Translation<F, $D>, Mul, Isometry<F, $R, $D> => rigid::$own::shift_after;
            Translation<F, $D>, Mul, $R => rigid::$own::from_parts;
            Similarity<F, $R, $D>, Mul, Similarity<F, $R, $D> => rigid::$own::compose_scaled;
            Similarity<F, $R, $D>, Mul, Point<F, $D> => rigid::$own::scale_point;
            Similarity<F, $R, $D>, Mul, SVector<F, $D> => rigid::$own::scale_vector;
        }

        converted! {
            [F: Scalar]
            Isometry<F, $R, $D>, SMatrix<F, $H, $H> => rigid::$own::to_homogeneous;
            Similarity<F, $R, $D>, SMatrix<F, $H, $H> => rigid::$own::scaled_to_homogeneous;
        }
    )*};
}

motions! {
    PlanarIsometries, PlanarSimilarities: complex, UnitComplex<F>, F, 2, 3;
    SpatialIsometries, SpatialSimilarities: quaternion, UnitQuaternion<F>, Vector3<F>, 3, 4;
    PlanarMatrixIsometries, PlanarMatrixSimilarities: matrix2, Rotation2<F>, F, 2, 3;
    SpatialMatrixIsometries, SpatialMatrixSimilarities: matrix3, Rotation3<F>, Vector3<F>, 3, 4;
}

pullback_macros::equivalents! {
    /// `Isometry2`
    pub trait PlanarShifts<F: Scalar> {
        fn translation(x: F, y: F) -> Self { rigid::complex::shifted }
    }
    impl<F: Scalar> PlanarShifts<F> for nalgebra::Isometry2<F> {}

    /// `Isometry3`
    pub trait Cameras<F: Scalar> {
        fn translation(x: F, y: F, z: F) -> Self { rigid::quaternion::shifted }
        fn face_towards(eye: &Point3<F>, target: &Point3<F>, up: &Vector3<F>) -> Self { rigid::quaternion::face_towards }
        fn look_at_lh(eye: &Point3<F>, target: &Point3<F>, up: &Vector3<F>) -> Self { rigid::quaternion::look_at_lh }
        fn look_at_rh(eye: &Point3<F>, target: &Point3<F>, up: &Vector3<F>) -> Self { rigid::quaternion::look_at_rh }
    }
    impl<F: Scalar> Cameras<F> for Isometry3<F> {}
}

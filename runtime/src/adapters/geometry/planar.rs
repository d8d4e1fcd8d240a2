//! Rotations of the plane.

use super::sealed::Scalar;
use crate::adapters::definitions::{matrices, planar, rotations, vectors};
use nalgebra::{Complex, Matrix2, Matrix3, Point2, Rotation2, Unit, UnitComplex, Vector2};

pullback_macros::equivalents! {
    /// `UnitComplex`
    pub trait UnitComplexes<F: Scalar> {
        fn new(angle: F) -> Self { planar::from_angle }
        fn from_angle(angle: F) -> Self { planar::from_angle }
        fn from_cos_sin_unchecked(cos: F, sin: F) -> Self { vectors::pair }
        fn from_complex(z: Complex<F>) -> Self { vectors::normalize }
        fn from_rotation_matrix(rotation: &Rotation2<F>) -> Self { planar::from_matrix }
        fn rotation_between(a: &Vector2<F>, b: &Vector2<F>) -> Self { planar::between }
        fn complex(&self) -> &Complex<F> { vectors::same }
        fn angle(&self) -> F { planar::angle }
        fn cos_angle(&self) -> F { planar::real }
        fn sin_angle(&self) -> F { planar::imaginary }
        fn angle_to(&self, other: &Self) -> F { planar::angle_to }
        fn rotation_to(&self, other: &Self) -> Self { planar::unrotate }
        fn conjugate(&self) -> Self { planar::conjugate }
        fn inverse(&self) -> Self { planar::conjugate }
        fn inverse_mut(&mut self) { planar::conjugate }
        fn powf(&self, exponent: F) -> Self { planar::power }
        fn slerp(&self, other: &Self, t: F) -> Self { planar::slerp }
        fn to_rotation_matrix(self) -> Rotation2<F> { planar::to_matrix }
        fn to_homogeneous(self) -> Matrix3<F> { planar::to_homogeneous }
        fn transform_point(&self, point: &Point2<F>) -> Point2<F> { planar::multiply }
        fn transform_vector(&self, vector: &Vector2<F>) -> Vector2<F> { planar::multiply }
        fn inverse_transform_point(&self, point: &Point2<F>) -> Point2<F> { planar::unrotate }
        fn inverse_transform_vector(&self, vector: &Vector2<F>) -> Vector2<F> { planar::unrotate }
    }
    impl<F: Scalar> UnitComplexes<F> for UnitComplex<F> {}

    /// `Rotation2`
    pub trait PlanarRotations<F: Scalar> {
        fn new(angle: F) -> Self { planar::matrix_from_angle }
        fn from_matrix_unchecked(matrix: Matrix2<F>) -> Self { matrices::same_matrix }
        fn rotation_between(a: &Vector2<F>, b: &Vector2<F>) -> Self { planar::matrix_between }
        fn matrix(&self) -> &Matrix2<F> { matrices::same_matrix }
        fn into_inner(self) -> Matrix2<F> { matrices::same_matrix }
        fn angle(&self) -> F { planar::matrix_angle }
        fn angle_to(&self, other: &Self) -> F { planar::matrix_angle_to }
        fn rotation_to(&self, other: &Self) -> Self { rotations::matrix_rotation_to }
        fn transpose(&self) -> Self { matrices::transpose }
        fn inverse(&self) -> Self { matrices::transpose }
        fn inverse_mut(&mut self) { matrices::transpose }
        fn powf(&self, exponent: F) -> Self { planar::matrix_power }
        fn slerp(&self, other: &Self, t: F) -> Self { planar::matrix_slerp }
        fn to_homogeneous(&self) -> Matrix3<F> { matrices::block }
        fn transform_point(&self, point: &Point2<F>) -> Point2<F> { matrices::apply }
        fn transform_vector(&self, vector: &Vector2<F>) -> Vector2<F> { matrices::apply }
        fn inverse_transform_point(&self, point: &Point2<F>) -> Point2<F> { rotations::matrix_unrotate }
        fn inverse_transform_vector(&self, vector: &Vector2<F>) -> Vector2<F> { rotations::matrix_unrotate }
    }
    impl<F: Scalar> PlanarRotations<F> for Rotation2<F> {}
}

operators!([F: Scalar] UnitComplex<F>; [F: Scalar] Rotation2<F>;);
operators!(@matrix Matrix2 * Rotation2);

defined! {
    [F: Scalar]
    UnitComplex<F>, Mul, UnitComplex<F> => planar::multiply;
    UnitComplex<F>, Div, UnitComplex<F> => planar::divide;
    UnitComplex<F>, Mul, Vector2<F> => planar::multiply;
    UnitComplex<F>, Mul, Unit<Vector2<F>> => planar::multiply;
    UnitComplex<F>, Mul, Point2<F> => planar::multiply;
    Rotation2<F>, Mul, Rotation2<F> => matrices::product;
    Matrix2<F>, Mul, Rotation2<F> => matrices::product;
    Rotation2<F>, Div, Rotation2<F> => rotations::matrix_divide;
    Rotation2<F>, Mul, Matrix2<F> => matrices::product;
    Rotation2<F>, Mul, Vector2<F> => matrices::apply;
    Rotation2<F>, Mul, Unit<Vector2<F>> => matrices::apply;
    Rotation2<F>, Mul, Point2<F> => matrices::apply;
}

converted! {
    [F: Scalar]
    Rotation2<F>, UnitComplex<F> => planar::from_matrix;
    UnitComplex<F>, Rotation2<F> => planar::to_matrix;
    UnitComplex<F>, Matrix2<F> => planar::to_matrix;
    UnitComplex<F>, Matrix3<F> => planar::to_homogeneous;
    Rotation2<F>, Matrix2<F> => matrices::same_matrix;
    Rotation2<F>, Matrix3<F> => matrices::block;
}

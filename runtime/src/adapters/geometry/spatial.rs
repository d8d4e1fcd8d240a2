//! Quaternions, and rotations of space.

use super::sealed::Scalar;
use crate::adapters::definitions::{matrices, quaternions, rotations, vectors};
use nalgebra::{
    Matrix3, Matrix4, MatrixView, Point3, Quaternion, Rotation3, U1, U3, U4, Unit, UnitQuaternion,
    Vector3, Vector4,
};

type Axis<F> = Unit<Vector3<F>>;

pullback_macros::equivalents! {
    /// `Quaternion`
    pub trait Quaternions<F: Scalar> {
        fn new(w: F, i: F, j: F, k: F) -> Self { rotations::real_first }
        fn from_parts(real: F, imaginary: Vector3<F>) -> Self { quaternions::from_parts }
        fn from_real(real: F) -> Self { rotations::from_real }
        fn from_imag(imaginary: Vector3<F>) -> Self { rotations::from_imaginary }
        fn from_vector(coords: Vector4<F>) -> Self { vectors::same }
        fn scalar(&self) -> F { rotations::real }
        fn imag(&self) -> Vector3<F> { quaternions::imaginary }
        fn vector(&self) -> MatrixView<'_, F, U3, U1, U1, U4> { quaternions::imaginary }
        fn as_vector(&self) -> &Vector4<F> { vectors::same }
        fn conjugate(&self) -> Self { quaternions::conjugate }
        fn try_inverse(&self) -> Option<Self> { rotations::inverse }
        fn norm(&self) -> F { vectors::length }
        fn norm_squared(&self) -> F { vectors::length_squared }
        fn magnitude(&self) -> F { vectors::length }
        fn magnitude_squared(&self) -> F { vectors::length_squared }
        fn normalize(&self) -> Self { vectors::normalize }
        fn dot(&self, other: &Self) -> F { vectors::dot }
        fn lerp(&self, other: &Self, t: F) -> Self { vectors::lerp }
        fn squared(&self) -> Self { rotations::square }
        fn exp(&self) -> Self { rotations::exp }
        fn ln(&self) -> Self { rotations::ln }
        fn powf(&self, exponent: F) -> Self { rotations::power }
    }
    impl<F: Scalar> Quaternions<F> for Quaternion<F> {}

    /// `UnitQuaternion`
    pub trait UnitQuaternions<F: Scalar> {
        fn new(scaled_axis: Vector3<F>) -> Self { quaternions::from_scaled_axis }
        fn from_scaled_axis(scaled_axis: Vector3<F>) -> Self { quaternions::from_scaled_axis }
        fn from_axis_angle(axis: &Axis<F>, angle: F) -> Self { quaternions::from_axis_angle }
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self { rotations::from_euler_angles }
        fn from_quaternion(q: Quaternion<F>) -> Self { vectors::normalize }
        fn from_rotation_matrix(rotation: &Rotation3<F>) -> Self { rotations::from_matrix }
        fn rotation_between(a: &Vector3<F>, b: &Vector3<F>) -> Option<Self> { rotations::between }
        fn scaled_rotation_between(a: &Vector3<F>, b: &Vector3<F>, t: F) -> Option<Self> { rotations::scaled_between }
        fn rotation_between_axis(a: &Axis<F>, b: &Axis<F>) -> Option<Self> { rotations::between_axes }
        fn face_towards(forward: &Vector3<F>, up: &Vector3<F>) -> Self { rotations::face_towards }
        fn look_at_lh(forward: &Vector3<F>, up: &Vector3<F>) -> Self { rotations::look_at_lh }
        fn look_at_rh(forward: &Vector3<F>, up: &Vector3<F>) -> Self { rotations::look_at_rh }
        fn quaternion(&self) -> &Quaternion<F> { vectors::same }
        fn angle(&self) -> F { rotations::angle }
        fn axis(&self) -> Option<Axis<F>> { rotations::axis }
        fn axis_angle(&self) -> Option<(Axis<F>, F)> { rotations::axis_angle }
        fn scaled_axis(&self) -> Vector3<F> { rotations::scaled_axis }
        fn euler_angles(&self) -> (F, F, F) { rotations::euler_angles }
        fn angle_to(&self, other: &Self) -> F { rotations::angle_to }
        fn rotation_to(&self, other: &Self) -> Self { rotations::rotation_to }
        fn conjugate(&self) -> Self { quaternions::conjugate }
        fn inverse(&self) -> Self { quaternions::conjugate }
        fn inverse_mut(&mut self) { quaternions::conjugate }
        fn exp(&self) -> Quaternion<F> { rotations::exp }
        fn ln(&self) -> Quaternion<F> { rotations::unit_ln }
        fn powf(&self, exponent: F) -> Self { rotations::unit_power }
        fn lerp(&self, other: &Self, t: F) -> Quaternion<F> { vectors::lerp }
        fn nlerp(&self, other: &Self, t: F) -> Self { quaternions::nlerp }
        fn slerp(&self, other: &Self, t: F) -> Self { quaternions::slerp }
        fn try_slerp(&self, other: &Self, t: F, _epsilon: F) -> Option<Self> { quaternions::slerp }
        fn append_axisangle_linearized(&self, turn: &Vector3<F>) -> Self { rotations::append_linearized }
        fn to_rotation_matrix(self) -> Rotation3<F> { rotations::to_matrix }
        fn to_homogeneous(self) -> Matrix4<F> { rotations::to_homogeneous }
        fn transform_point(&self, point: &Point3<F>) -> Point3<F> { quaternions::rotate }
        fn transform_vector(&self, vector: &Vector3<F>) -> Vector3<F> { quaternions::rotate }
        fn inverse_transform_point(&self, point: &Point3<F>) -> Point3<F> { rotations::unrotate }
        fn inverse_transform_vector(&self, vector: &Vector3<F>) -> Vector3<F> { rotations::unrotate }
    }
    impl<F: Scalar> UnitQuaternions<F> for UnitQuaternion<F> {}

    /// `Rotation3`
    pub trait SpatialRotations<F: Scalar> {
        fn new(scaled_axis: Vector3<F>) -> Self { rotations::matrix_from_scaled_axis }
        fn from_scaled_axis(scaled_axis: Vector3<F>) -> Self { rotations::matrix_from_scaled_axis }
        fn from_axis_angle(axis: &Axis<F>, angle: F) -> Self { matrices::from_axis_angle }
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self { rotations::matrix_from_euler_angles }
        fn from_matrix_unchecked(matrix: Matrix3<F>) -> Self { matrices::same_matrix }
        fn rotation_between(a: &Vector3<F>, b: &Vector3<F>) -> Option<Self> { rotations::matrix_between }
        fn face_towards(forward: &Vector3<F>, up: &Vector3<F>) -> Self { matrices::facing }
        fn look_at_lh(forward: &Vector3<F>, up: &Vector3<F>) -> Self { rotations::matrix_look_at_lh }
        fn look_at_rh(forward: &Vector3<F>, up: &Vector3<F>) -> Self { rotations::matrix_look_at_rh }
        fn matrix(&self) -> &Matrix3<F> { matrices::same_matrix }
        fn into_inner(self) -> Matrix3<F> { matrices::same_matrix }
        fn angle(&self) -> F { rotations::matrix_angle }
        fn axis(&self) -> Option<Axis<F>> { rotations::matrix_axis }
        fn axis_angle(&self) -> Option<(Axis<F>, F)> { rotations::matrix_axis_angle }
        fn scaled_axis(&self) -> Vector3<F> { rotations::matrix_scaled_axis }
        fn euler_angles(&self) -> (F, F, F) { rotations::matrix_euler_angles }
        fn angle_to(&self, other: &Self) -> F { rotations::matrix_angle_to }
        fn rotation_to(&self, other: &Self) -> Self { rotations::matrix_rotation_to }
        fn transpose(&self) -> Self { matrices::transpose }
        fn inverse(&self) -> Self { matrices::transpose }
        fn inverse_mut(&mut self) { matrices::transpose }
        fn powf(&self, exponent: F) -> Self { rotations::matrix_power }
        fn slerp(&self, other: &Self, t: F) -> Self { rotations::matrix_slerp }
        fn to_homogeneous(&self) -> Matrix4<F> { matrices::block }
        fn transform_point(&self, point: &Point3<F>) -> Point3<F> { matrices::apply }
        fn transform_vector(&self, vector: &Vector3<F>) -> Vector3<F> { matrices::apply }
        fn inverse_transform_point(&self, point: &Point3<F>) -> Point3<F> { rotations::matrix_unrotate }
        fn inverse_transform_vector(&self, vector: &Vector3<F>) -> Vector3<F> { rotations::matrix_unrotate }
    }
    impl<F: Scalar> SpatialRotations<F> for Rotation3<F> {}
}

operators!([F: Scalar] Quaternion<F>; [F: Scalar] UnitQuaternion<F>; [F: Scalar] Rotation3<F>;);
operators!(@matrix Matrix3 * Rotation3);
scalable!([F: Scalar] Quaternion<F>: F => vectors::negate;);

defined! {
    [F: Scalar]
    Quaternion<F>, Add, Quaternion<F> => vectors::add;
    Quaternion<F>, Sub, Quaternion<F> => vectors::subtract;
    Quaternion<F>, Mul, Quaternion<F> => quaternions::multiply;
    Quaternion<F>, Mul, F => vectors::scale;
    Quaternion<F>, Div, F => vectors::unscale;
    F, Mul, Quaternion<F> => vectors::scale_by;
    UnitQuaternion<F>, Mul, UnitQuaternion<F> => quaternions::multiply;
    UnitQuaternion<F>, Div, UnitQuaternion<F> => rotations::divide;
    UnitQuaternion<F>, Mul, Vector3<F> => quaternions::rotate;
    UnitQuaternion<F>, Mul, Axis<F> => quaternions::rotate;
    UnitQuaternion<F>, Mul, Point3<F> => quaternions::rotate;
    Rotation3<F>, Mul, Rotation3<F> => matrices::product;
    Rotation3<F>, Mul, UnitQuaternion<F> => rotations::matrix_times;
    UnitQuaternion<F>, Mul, Rotation3<F> => rotations::times_matrix;
    Matrix3<F>, Mul, Rotation3<F> => matrices::product;
    Rotation3<F>, Div, Rotation3<F> => rotations::matrix_divide;
    Rotation3<F>, Mul, Matrix3<F> => matrices::product;
    Rotation3<F>, Mul, Vector3<F> => matrices::apply;
    Rotation3<F>, Mul, Axis<F> => matrices::apply;
    Rotation3<F>, Mul, Point3<F> => matrices::apply;
}

converted! {
    [F: Scalar]
    Rotation3<F>, UnitQuaternion<F> => rotations::from_matrix;
    UnitQuaternion<F>, Rotation3<F> => rotations::to_matrix;
    UnitQuaternion<F>, Matrix3<F> => rotations::to_matrix;
    UnitQuaternion<F>, Matrix4<F> => rotations::to_homogeneous;
    Rotation3<F>, Matrix3<F> => matrices::same_matrix;
    Rotation3<F>, Matrix4<F> => matrices::block;
}

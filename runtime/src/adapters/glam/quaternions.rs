//! The methods and operators of quaternions.

use crate::adapters::definitions::{affine, quaternions, vectors};
use crate::adapters::equivalents::{Choice, Embedded};
use crate::data::Real;
use glam::*;

pullback_macros::equivalents! {
    /// `Quat`
    pub trait Quaternions<F: Real, Vector: Embedded, Coordinates: Embedded, Matrix: Embedded> {
        fn from_xyzw(x: F, y: F, z: F, w: F) -> Self { vectors::quadruple }
        fn from_array(entries: [F; 4]) -> Self { vectors::same }
        fn from_vec4(entries: Coordinates) -> Self { vectors::same }
        fn from_axis_angle(axis: Vector, angle: F) -> Self { quaternions::from_axis_angle }
        fn from_scaled_axis(scaled_axis: Vector) -> Self { quaternions::from_scaled_axis }
        fn from_rotation_x(angle: F) -> Self { affine::about_x }
        fn from_rotation_y(angle: F) -> Self { affine::about_y }
        fn from_rotation_z(angle: F) -> Self { affine::about_z }
        fn from_euler(which: EulerRot, a: F, b: F, c: F) -> Self { affine::from_euler }
        fn from_rotation_arc(from: Vector, to: Vector) -> Self { quaternions::arc }
        fn from_mat3(matrix: &Matrix) -> Self { affine::from_matrix }
        fn to_array(&self) -> [F; 4] { vectors::same }
        fn to_axis_angle(self) -> (Vector, F) { affine::to_axis_angle }
        fn to_euler(self, which: EulerRot) -> (F, F, F) { affine::to_euler }
        fn to_scaled_axis(self) -> Vector { quaternions::to_scaled_axis }
        fn xyz(self) -> Vector { quaternions::imaginary }
        fn conjugate(self) -> Self { quaternions::conjugate }
        fn inverse(self) -> Self { quaternions::conjugate }
        fn dot(self, other: Self) -> F { vectors::dot }
        fn length(self) -> F { vectors::length }
        fn length_squared(self) -> F { vectors::length_squared }
        fn length_recip(self) -> F { vectors::length_recip }
        fn normalize(self) -> Self { vectors::normalize }
        fn angle_between(self, other: Self) -> F { affine::angle_between }
        fn lerp(self, other: Self, t: F) -> Self { affine::shortest_nlerp }
        fn slerp(self, other: Self, t: F) -> Self { quaternions::slerp }
        fn mul_quat(self, other: Self) -> Self { quaternions::multiply }
        fn mul_vec3(self, vector: Vector) -> Vector { affine::sandwich }
    }
    impl Quaternions<f32, Vec3, Vec4, Mat3> for Quat {}
    impl Quaternions<f64, DVec3, DVec4, DMat3> for DQuat {}
}

macro_rules! arithmetic {
    ($($Q:ty: $F:ty, $($V:ty),+;)*) => {$(
        operators!([] $Q;);
        scalable!([] $Q: $F => vectors::negate;);
        defined! {
            []
            $Q, Add, $Q => vectors::add;
            $Q, Sub, $Q => vectors::subtract;
            $Q, Mul, $Q => quaternions::multiply;
            $Q, Mul, $F => vectors::scale;
            $Q, Div, $F => vectors::unscale;
            $($Q, Mul, $V => affine::sandwich;)+
        }
    )*};
}

arithmetic! {
    Quat: f32, Vec3, Vec3A;
    DQuat: f64, DVec3;
}

impl Choice for EulerRot {
    type Floats = [f64; 4];

    #[inline]
    fn floats(&self) -> [f64; 4] {
        use EulerRot::*;
        let ([x, y, z], is_fixed) = ([0.0, 1.0, 2.0], *self as u8 >= ZYXEx as u8);
        let [first, second, third] = match self {
            XYX | XYXEx => [x, y, x],
            XYZ | XYZEx => [x, y, z],
            XZX | XZXEx => [x, z, x],
            XZY | XZYEx => [x, z, y],
            YXY | YXYEx => [y, x, y],
            YXZ | YXZEx => [y, x, z],
            YZX | YZXEx => [y, z, x],
            YZY | YZYEx => [y, z, y],
            ZXY | ZXYEx => [z, x, y],
            ZXZ | ZXZEx => [z, x, z],
            ZYX | ZYXEx => [z, y, x],
            ZYZ | ZYZEx => [z, y, z],
        };
        [first, second, third, f64::from(is_fixed)]
    }
}

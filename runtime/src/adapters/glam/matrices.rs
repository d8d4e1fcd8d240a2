//! The methods and operators of matrices and affine maps.

use crate::adapters::definitions::{affine, matrices, planar};
use crate::adapters::equivalents::Embedded;
use crate::data::Real;
use glam::*;

pullback_macros::equivalents! {
    /// Each matrix
    pub trait Matrices<F: Real, Column: Embedded, Diagonal: Embedded, List: Embedded, Columns: Embedded> {
        fn from_cols_array(entries: &List) -> Self { affine::unlisted }
        fn from_cols_array_2d(columns: &Columns) -> Self { matrices::same_matrix }
        fn from_diagonal(diagonal: Diagonal) -> Self { matrices::diagonal }
        fn to_cols_array(&self) -> List { affine::listed }
        fn to_cols_array_2d(&self) -> Columns { matrices::same_matrix }
        fn col(&self, which: usize) -> Column { matrices::column }
        fn row(&self, which: usize) -> Column { matrices::row }
        fn transpose(&self) -> Self { matrices::transpose }
        fn mul_scalar(&self, factor: F) -> Self { affine::matrix_scale }
        fn div_scalar(&self, divisor: F) -> Self { affine::matrix_unscale }
    }
    impl Matrices<f32, Vec2, Vec2, [f32; 4], [[f32; 2]; 2]> for Mat2 {}
    impl Matrices<f32, Vec3, Vec3, [f32; 9], [[f32; 3]; 3]> for Mat3 {}
    impl Matrices<f32, Vec3A, Vec3, [f32; 9], [[f32; 3]; 3]> for Mat3A {}
    impl Matrices<f32, Vec4, Vec4, [f32; 16], [[f32; 4]; 4]> for Mat4 {}
    impl Matrices<f64, DVec2, DVec2, [f64; 4], [[f64; 2]; 2]> for DMat2 {}
    impl Matrices<f64, DVec3, DVec3, [f64; 9], [[f64; 3]; 3]> for DMat3 {}
    impl Matrices<f64, DVec4, DVec4, [f64; 16], [[f64; 4]; 4]> for DMat4 {}

    /// `Mat2`
    pub trait Matrices2<F: Real, Column: Embedded> {
        fn from_cols(x: Column, y: Column) -> Self { affine::two_columns }
        fn from_angle(angle: F) -> Self { planar::matrix_from_angle }
        fn determinant(&self) -> F { affine::determinant2 }
        fn inverse(&self) -> Self { affine::inverse2 }
        fn mul_vec2(&self, vector: Column) -> Column { matrices::apply }
        fn mul_mat2(&self, other: &Self) -> Self { matrices::product }
    }
    impl Matrices2<f32, Vec2> for Mat2 {}
    impl Matrices2<f64, DVec2> for DMat2 {}

    /// `Mat3`
    pub trait Matrices3<F: Real, Column: Embedded, Vector: Embedded, Pair: Embedded> {
        fn from_cols(x: Column, y: Column, z: Column) -> Self { affine::three_columns }
        fn from_translation(shift: Pair) -> Self { matrices::shifting }
        fn from_scale(factors: Pair) -> Self { matrices::scaling }
        fn from_angle(angle: F) -> Self { planar::homogeneous_from_angle }
        fn from_scale_angle_translation(factors: Pair, angle: F, shift: Pair) -> Self { affine::planar_scaled_pose_matrix }
        fn determinant(&self) -> F { affine::determinant3 }
        fn inverse(&self) -> Self { affine::inverse3 }
        fn mul_vec3(&self, vector: Vector) -> Vector { matrices::apply }
        fn mul_mat3(&self, other: &Self) -> Self { matrices::product }
        fn transform_point2(&self, point: Pair) -> Pair { matrices::apply_to_point }
        fn transform_vector2(&self, vector: Pair) -> Pair { matrices::apply_to_vector }
    }
    impl Matrices3<f32, Vec3, Vec3, Vec2> for Mat3 {}
    impl Matrices3<f32, Vec3A, Vec3, Vec2> for Mat3A {}
    impl Matrices3<f64, DVec3, DVec3, DVec2> for DMat3 {}

    /// `Mat3`, `Mat4`
    pub trait SpatialMatrices<F: Real, Vector: Embedded, Quaternion: Embedded> {
        fn from_quat(rotation: Quaternion) -> Self { affine::turning }
        fn from_axis_angle(axis: Vector, angle: F) -> Self { affine::turning_about }
        fn from_euler(which: EulerRot, a: F, b: F, c: F) -> Self { affine::turning_thrice }
        fn from_rotation_x(angle: F) -> Self { affine::turning_x }
        fn from_rotation_y(angle: F) -> Self { affine::turning_y }
        fn from_rotation_z(angle: F) -> Self { affine::turning_z }
        fn to_euler(&self, which: EulerRot) -> (F, F, F) { affine::matrix_to_euler }
    }
    impl SpatialMatrices<f32, Vec3, Quat> for Mat3 {}
    impl SpatialMatrices<f32, Vec3, Quat> for Mat3A {}
    impl SpatialMatrices<f32, Vec3, Quat> for Mat4 {}
    impl SpatialMatrices<f64, DVec3, DQuat> for DMat3 {}
    impl SpatialMatrices<f64, DVec3, DQuat> for DMat4 {}

    /// `Mat4`
    pub trait Matrices4<F: Real, Column: Embedded, Vector: Embedded, Quaternion: Embedded, Block: Embedded> {
        fn from_cols(x: Column, y: Column, z: Column, w: Column) -> Self { affine::four_columns }
        fn from_mat3(block: Block) -> Self { matrices::block }
        fn from_translation(shift: Vector) -> Self { matrices::shifting }
        fn from_scale(factors: Vector) -> Self { matrices::scaling }
        fn from_rotation_translation(rotation: Quaternion, shift: Vector) -> Self { affine::pose_matrix }
        fn from_scale_rotation_translation(factors: Vector, rotation: Quaternion, shift: Vector) -> Self { affine::scaled_pose_matrix }
        fn look_to_rh(eye: Vector, forward: Vector, up: Vector) -> Self { affine::look_to }
        fn look_at_rh(eye: Vector, target: Vector, up: Vector) -> Self { affine::look_at }
        fn look_at_lh(eye: Vector, target: Vector, up: Vector) -> Self { affine::look_at_left }
        fn perspective_rh(field: F, aspect: F, near: F, far: F) -> Self { affine::perspective }
        fn perspective_lh(field: F, aspect: F, near: F, far: F) -> Self { affine::perspective_left }
        fn perspective_rh_gl(field: F, aspect: F, near: F, far: F) -> Self { affine::perspective_gl }
        fn determinant(&self) -> F { affine::determinant4 }
        fn inverse(&self) -> Self { affine::inverse4 }
        fn mul_vec4(&self, vector: Column) -> Column { matrices::apply }
        fn mul_mat4(&self, other: &Self) -> Self { matrices::product }
        fn transform_point3(&self, point: Vector) -> Vector { matrices::apply_to_point }
        fn transform_vector3(&self, vector: Vector) -> Vector { matrices::apply_to_vector }
        fn project_point3(&self, point: Vector) -> Vector { affine::project }
    }
    impl Matrices4<f32, Vec4, Vec3, Quat, Mat3> for Mat4 {}
    impl Matrices4<f64, DVec4, DVec3, DQuat, DMat3> for DMat4 {}

    /// Each affine map
    pub trait AffineMaps<Vector: Embedded> {
        fn from_translation(shift: Vector) -> Self { affine::shifted }
        fn from_scale(factors: Vector) -> Self { affine::scaled }
    }
    impl AffineMaps<Vec2> for Affine2 {}
    impl AffineMaps<DVec2> for DAffine2 {}
    impl AffineMaps<Vec3> for Affine3A {}
    impl AffineMaps<DVec3> for DAffine3 {}

    /// `Affine2`
    pub trait PlanarMaps<F: Real, Vector: Embedded, Matrix: Embedded> {
        fn from_mat2(matrix: Matrix) -> Self { affine::linear }
        fn from_mat2_translation(matrix: Matrix, shift: Vector) -> Self { affine::affine }
        fn from_angle(angle: F) -> Self { affine::planar_turn }
        fn from_angle_translation(angle: F, shift: Vector) -> Self { affine::planar_pose }
        fn from_scale_angle_translation(factors: Vector, angle: F, shift: Vector) -> Self { affine::planar_scaled_pose }
        fn inverse(&self) -> Self { affine::affine_inverse2 }
        fn transform_point2(&self, point: Vector) -> Vector { affine::move_point }
        fn transform_vector2(&self, vector: Vector) -> Vector { affine::move_vector }
    }
    impl PlanarMaps<f32, Vec2, Mat2> for Affine2 {}
    impl PlanarMaps<f64, DVec2, DMat2> for DAffine2 {}

    /// `Affine3A`
    pub trait SpatialMaps<F: Real, Vector: Embedded, Quaternion: Embedded, Matrix: Embedded> {
        fn from_mat3(matrix: Matrix) -> Self { affine::linear }
        fn from_mat3_translation(matrix: Matrix, shift: Vector) -> Self { affine::affine }
        fn from_quat(rotation: Quaternion) -> Self { affine::turn }
        fn from_axis_angle(axis: Vector, angle: F) -> Self { affine::turn_about }
        fn from_rotation_translation(rotation: Quaternion, shift: Vector) -> Self { affine::pose }
        fn from_scale_rotation_translation(factors: Vector, rotation: Quaternion, shift: Vector) -> Self { affine::scaled_pose }
        fn inverse(&self) -> Self { affine::affine_inverse3 }
        fn transform_point3(&self, point: Vector) -> Vector { affine::move_point }
        fn transform_vector3(&self, vector: Vector) -> Vector { affine::move_vector }
    }
    impl SpatialMaps<f32, Vec3, Quat, Mat3> for Affine3A {}
    impl SpatialMaps<f64, DVec3, DQuat, DMat3> for DAffine3 {}
}

macro_rules! arithmetic {
    ($($M:ty: $F:ty, $($V:ty),+;)*) => {$(
        operators!([] $M;);
        scalable!([] $M: $F => affine::matrix_negate;);
        defined! {
            []
            $M, Add, $M => affine::matrix_add;
            $M, Sub, $M => affine::matrix_subtract;
            $M, Mul, $M => matrices::product;
            $M, Mul, $F => affine::matrix_scale;
            $M, Div, $F => affine::matrix_unscale;
            $F, Mul, $M => affine::matrix_scale_by;
            $($M, Mul, $V => matrices::apply;)+
        }
    )*};
}

arithmetic! {
    Mat2: f32, Vec2; Mat3: f32, Vec3, Vec3A; Mat3A: f32, Vec3, Vec3A; Mat4: f32, Vec4;
    DMat2: f64, DVec2; DMat3: f64, DVec3; DMat4: f64, DVec4;
}

macro_rules! compositions {
    ($($A:ty: $M:ty;)*) => {$(
        operators!([] $A;);
        defined!([] $A, Mul, $A => affine::compose;);
        converted!([] $A, $M => affine::joined;);
    )*};
}

compositions!(Affine2: Mat3; DAffine2: DMat3; Affine3A: Mat4; DAffine3: DMat4;);

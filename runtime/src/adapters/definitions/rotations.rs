//! Rotations of space as nalgebra has them, as quaternions and as matrices.

use super::matrices;
use super::matrices::{apply, block, facing, product, transpose};
use super::quaternions::{
    arc, beside, conjugate, from_matrix_by, from_parts, from_scaled_axis, imaginary, multiply,
    rotate, slerp, to_scaled_axis, unit_matrix,
};
use super::series::{angle_over, cos_sinc};
use super::vectors::{add, cross, dot, length, length_squared, negate, normalize, scale, unscale};

/// The square of a sine below which an arc cosine has lost too many digits to be followed.
const NEARLY_PARALLEL: f64 = 1e-6;

pullback_macros::definitions! {
    type Quaternion = [f64; 4];
    type Vector = [f64; 3];
    type Matrix = [[f64; 3]; 3];

    // Quaternions of any length.

    #[linear]
    pub fn real_first(w: f64, x: f64, y: f64, z: f64) -> Quaternion { [x, y, z, w] }

    #[linear]
    pub fn real(q: Quaternion) -> f64 { q[3] }

    #[linear]
    pub fn from_real(real: f64) -> Quaternion { [0.0, 0.0, 0.0, real] }

    #[linear]
    pub fn from_imaginary(v: Vector) -> Quaternion { from_parts(0.0, v) }

    pub fn inverse(q: Quaternion) -> Quaternion { unscale(conjugate(q), length_squared(q)) }

    pub fn square(q: Quaternion) -> Quaternion { multiply(q, q) }

    pub fn exp(q: Quaternion) -> Quaternion {
        let (cosine, sinc) = cos_sinc(length_squared(imaginary(q)));
        scale(from_parts(cosine, scale(imaginary(q), sinc)), q[3].exp())
    }

    pub fn ln(q: Quaternion) -> Quaternion { from_parts(length(q).ln(), scale(to_scaled_axis(q), 0.5)) }

    pub fn power(q: Quaternion, exponent: f64) -> Quaternion { exp(scale(ln(q), exponent)) }

    // Unit quaternions.

    pub fn divide(a: Quaternion, b: Quaternion) -> Quaternion { multiply(a, conjugate(b)) }

    pub fn rotation_to(from: Quaternion, to: Quaternion) -> Quaternion { divide(to, from) }

    pub fn unrotate(q: Quaternion, v: Vector) -> Vector { rotate(conjugate(q), v) }

    pub fn angle(q: Quaternion) -> f64 { 2.0 * length(imaginary(q)).atan2(q[3].abs()) }

    pub fn angle_to(from: Quaternion, to: Quaternion) -> f64 { angle(divide(to, from)) }

    pub fn axis(q: Quaternion) -> Vector { normalize(imaginary(beside(q, [0.0, 0.0, 0.0, 1.0]))) }

    pub fn axis_angle(q: Quaternion) -> (Vector, f64) { (axis(q), angle(q)) }

    pub fn scaled_axis(q: Quaternion) -> Vector { to_scaled_axis(beside(q, [0.0, 0.0, 0.0, 1.0])) }

    pub fn unit_ln(q: Quaternion) -> Quaternion { from_parts(0.0, scaled_axis(q)) }

    pub fn unit_power(q: Quaternion, exponent: f64) -> Quaternion {
        from_scaled_axis(scale(scaled_axis(q), exponent))
    }

    pub fn append_linearized(q: Quaternion, v: Vector) -> Quaternion {
        normalize(add(q, multiply(from_parts(0.0, scale(v, 0.5)), q)))
    }

    pub fn from_euler_angles(roll: f64, pitch: f64, yaw: f64) -> Quaternion {
        let (roll, pitch, yaw) = (0.5 * roll, 0.5 * pitch, 0.5 * yaw);
        let tilt = multiply([0.0, pitch.sin(), 0.0, pitch.cos()], [roll.sin(), 0.0, 0.0, roll.cos()]);
        multiply([0.0, 0.0, yaw.sin(), yaw.cos()], tilt)
    }

    pub fn euler_angles(q: Quaternion) -> (f64, f64, f64) { matrix_euler_angles(to_matrix(q)) }

    /// Off the sphere it grows with the square of `q`.
    pub fn to_matrix(q: Quaternion) -> Matrix {
        let (mut m, excess) = (unit_matrix(q), length_squared(q) - 1.0);
        for i in 0..3 { m[i][i] += excess; }
        m
    }

    pub fn to_homogeneous(q: Quaternion) -> [[f64; 4]; 4] { block(to_matrix(q)) }

    pub fn from_matrix(m: Matrix) -> Quaternion {
        let (x, y, z) = (m[0][0], m[1][1], m[2][2]);
        let pivot = if x + y + z > 0.0 { 3.0 } else if x > y && x > z { 0.0 } else if y > z { 1.0 } else { 2.0 };
        from_matrix_by(m, pivot)
    }

    pub fn between(a: Vector, b: Vector) -> Quaternion {
        if length_squared(a) == 0.0 || length_squared(b) == 0.0 {
            return [0.0, 0.0, 0.0, 1.0];
        }
        arc(normalize(a), normalize(b))
    }

    pub fn scaled_between(a: Vector, b: Vector, t: f64) -> Quaternion { unit_power(between(a, b), t) }

    pub fn between_axes(a: Vector, b: Vector) -> Quaternion { from_scaled_axis(turn(cross(a, b), dot(a, b))) }

    /// The scaled axis of a rotation, from that axis times its sine, and from its cosine.
    fn turn(sine: Vector, cosine: f64) -> Vector {
        let square = length_squared(sine);
        scale(sine, if square < NEARLY_PARALLEL { angle_over(square, cosine) } else { cosine.acos() / square.sqrt() })
    }

    pub fn face_towards(forward: Vector, up: Vector) -> Quaternion { from_matrix(facing(forward, up)) }

    pub fn look_at_lh(forward: Vector, up: Vector) -> Quaternion { conjugate(face_towards(forward, up)) }

    pub fn look_at_rh(forward: Vector, up: Vector) -> Quaternion { look_at_lh(negate(forward), up) }

    // Matrices.

    pub fn matrix_divide<const N: usize>(a: [[f64; N]; N], b: [[f64; N]; N]) -> [[f64; N]; N] {
        product(a, transpose(b))
    }

    pub fn matrix_rotation_to<const N: usize>(from: [[f64; N]; N], to: [[f64; N]; N]) -> [[f64; N]; N] {
        matrix_divide(to, from)
    }

    pub fn matrix_unrotate<const N: usize>(m: [[f64; N]; N], v: [f64; N]) -> [f64; N] { apply(transpose(m), v) }

    #[linear]
    pub fn offset<const N: usize>(from: [f64; N], to: [f64; N]) -> [f64; N] { add(to, negate(from)) }

    /// A direction is divided only if the last row sees it.
    pub fn project_vector<const N: usize, const M: usize>(m: [[f64; M]; M], v: [f64; N]) -> [f64; N] {
        let weight = matrices::depth(m, v);
        unscale(matrices::apply_to_vector(m, v), if weight == 0.0 { 1.0 } else { weight })
    }

    fn sine(m: Matrix) -> Vector { scale([m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]], 0.5) }

    fn cosine(m: Matrix) -> f64 { 0.5 * (m[0][0] + m[1][1] + m[2][2] - 1.0) }

    pub fn matrix_angle(m: Matrix) -> f64 {
        if length_squared(sine(m)) < NEARLY_PARALLEL { length(sine(m)).atan2(cosine(m)) } else { cosine(m).acos() }
    }

    pub fn matrix_angle_to(from: Matrix, to: Matrix) -> f64 { matrix_angle(matrix_divide(to, from)) }

    pub fn matrix_axis(m: Matrix) -> Vector { normalize(sine(m)) }

    pub fn matrix_axis_angle(m: Matrix) -> (Vector, f64) { (matrix_axis(m), matrix_angle(m)) }

    pub fn matrix_scaled_axis(m: Matrix) -> Vector { turn(sine(m), cosine(m)) }

    pub fn matrix_from_scaled_axis(v: Vector) -> Matrix { unit_matrix(from_scaled_axis(v)) }

    pub fn matrix_power(m: Matrix, exponent: f64) -> Matrix {
        matrix_from_scaled_axis(scale(matrix_scaled_axis(m), exponent))
    }

    pub fn matrix_slerp(a: Matrix, b: Matrix, t: f64) -> Matrix {
        to_matrix(slerp(from_matrix(a), from_matrix(b), t))
    }

    pub fn matrix_from_euler_angles(roll: f64, pitch: f64, yaw: f64) -> Matrix {
        unit_matrix(from_euler_angles(roll, pitch, yaw))
    }

    /// In gimbal lock, the yaw is taken to be 0.
    pub fn matrix_euler_angles(m: Matrix) -> (f64, f64, f64) {
        let sine = -m[0][2];
        if sine.abs() >= 1.0 {
            return (sine.signum() * m[1][0].atan2(sine.signum() * m[2][0]), 0.0, 0.0);
        }
        (m[1][2].atan2(m[2][2]), sine.asin(), m[0][1].atan2(m[0][0]))
    }

    pub fn matrix_between(a: Vector, b: Vector) -> Matrix { unit_matrix(between(a, b)) }

    pub fn matrix_look_at_lh(forward: Vector, up: Vector) -> Matrix { transpose(facing(forward, up)) }

    pub fn matrix_look_at_rh(forward: Vector, up: Vector) -> Matrix { matrix_look_at_lh(negate(forward), up) }

    // As homogeneous matrices, and with a matrix for one operand.

    pub fn homogeneous_from_scaled_axis(v: Vector) -> [[f64; 4]; 4] { block(matrix_from_scaled_axis(v)) }

    pub fn homogeneous_from_euler_angles(roll: f64, pitch: f64, yaw: f64) -> [[f64; 4]; 4] {
        block(matrix_from_euler_angles(roll, pitch, yaw))
    }

    pub fn times_matrix(q: Quaternion, m: Matrix) -> Quaternion { multiply(q, from_matrix(m)) }

    pub fn matrix_times(m: Matrix, q: Quaternion) -> Quaternion { multiply(from_matrix(m), q) }
}

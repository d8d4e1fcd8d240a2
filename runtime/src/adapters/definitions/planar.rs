//! Rotations of the plane, as complex numbers and as matrices.

#[cfg(feature = "nalgebra")]
use super::{rotations::matrix_divide, vectors::signed_angle};

pullback_macros::definitions! {
    pub fn from_angle(angle: f64) -> [f64; 2] { [angle.cos(), angle.sin()] }

    pub fn angle(z: [f64; 2]) -> f64 { z[1].atan2(z[0]) }

    pub fn multiply(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
        [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
    }

    #[linear]
    pub fn to_matrix(z: [f64; 2]) -> [[f64; 2]; 2] { [z, [-z[1], z[0]]] }

    pub fn matrix_from_angle(angle: f64) -> [[f64; 2]; 2] { to_matrix(from_angle(angle)) }

    pub fn homogeneous_from_angle(angle: f64) -> [[f64; 3]; 3] { super::matrices::block(matrix_from_angle(angle)) }
}

#[cfg(feature = "nalgebra")]
pullback_macros::definitions! {
    type Complex = [f64; 2];
    type Matrix = [[f64; 2]; 2];

    #[linear]
    pub fn conjugate(z: Complex) -> Complex { [z[0], -z[1]] }

    #[linear]
    pub fn real(z: Complex) -> f64 { z[0] }

    #[linear]
    pub fn imaginary(z: Complex) -> f64 { z[1] }

    pub fn divide(a: Complex, b: Complex) -> Complex { multiply(a, conjugate(b)) }

    pub fn unrotate(z: Complex, v: [f64; 2]) -> [f64; 2] { divide(v, z) }

    pub fn angle_to(from: Complex, to: Complex) -> f64 { signed_angle(from, to) }

    pub fn power(z: Complex, exponent: f64) -> Complex { from_angle(angle(z) * exponent) }

    pub fn between(a: [f64; 2], b: [f64; 2]) -> Complex { from_angle(signed_angle(a, b)) }

    pub fn slerp(a: Complex, b: Complex, t: f64) -> Complex {
        multiply(a, from_angle(angle_to(a, b) * t))
    }

    #[linear]
    pub fn from_matrix(m: Matrix) -> Complex { m[0] }

    pub fn matrix_angle(m: Matrix) -> f64 { angle(m[0]) }

    pub fn matrix_angle_to(from: Matrix, to: Matrix) -> f64 { matrix_angle(matrix_divide(to, from)) }

    pub fn matrix_between(a: [f64; 2], b: [f64; 2]) -> Matrix { to_matrix(between(a, b)) }

    pub fn matrix_power(m: Matrix, exponent: f64) -> Matrix { to_matrix(power(m[0], exponent)) }

    pub fn matrix_slerp(a: Matrix, b: Matrix, t: f64) -> Matrix { to_matrix(slerp(a[0], b[0], t)) }

    #[linear]
    pub fn to_homogeneous(z: Complex) -> [[f64; 3]; 3] {
        [[z[0], z[1], 0.0], [-z[1], z[0], 0.0], [0.0, 0.0, 1.0]]
    }
}

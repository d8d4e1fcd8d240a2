//! Quaternions, whose real part comes last.

use super::series::{angle_over, cos_sinc};
use super::vectors;
use super::vectors::{add, cross, dot, length_squared, lerp, normalize, scale};

pullback_macros::definitions! {
    #[linear]
    pub fn imaginary(q: [f64; 4]) -> [f64; 3] { [q[0], q[1], q[2]] }

    #[linear]
    pub fn from_parts(real: f64, v: [f64; 3]) -> [f64; 4] { [v[0], v[1], v[2], real] }

    #[linear]
    pub fn conjugate(q: [f64; 4]) -> [f64; 4] { [-q[0], -q[1], -q[2], q[3]] }

    pub fn multiply([a, b, c, d]: [f64; 4], [x, y, z, w]: [f64; 4]) -> [f64; 4] {
        [
            d * x + a * w + b * z - c * y,
            d * y - a * z + b * w + c * x,
            d * z + a * y - b * x + c * w,
            d * w - a * x - b * y - c * z,
        ]
    }

    /// It takes `q` to be of unit length.
    pub fn rotate(q: [f64; 4], v: [f64; 3]) -> [f64; 3] {
        let twice = scale(cross(imaginary(q), v), 2.0);
        add(add(v, scale(twice, q[3])), cross(imaginary(q), twice))
    }

    /// The matrix of [`rotate`].
    pub fn unit_matrix([x, y, z, w]: [f64; 4]) -> [[f64; 3]; 3] {
        let (xx, yy, zz) = (2.0 * x * x, 2.0 * y * y, 2.0 * z * z);
        let (xy, xz, yz) = (2.0 * x * y, 2.0 * x * z, 2.0 * y * z);
        let (wx, wy, wz) = (2.0 * w * x, 2.0 * w * y, 2.0 * w * z);
        [[1.0 - yy - zz, xy + wz, xz - wy], [xy - wz, 1.0 - xx - zz, yz + wx], [xz + wy, yz - wx, 1.0 - xx - yy]]
    }

    pub fn from_axis_angle(axis: [f64; 3], angle: f64) -> [f64; 4] {
        from_parts((0.5 * angle).cos(), scale(axis, (0.5 * angle).sin()))
    }

    pub fn from_scaled_axis(v: [f64; 3]) -> [f64; 4] {
        let (cosine, sinc) = cos_sinc(0.25 * length_squared(v));
        from_parts(cosine, scale(v, 0.5 * sinc))
    }

    /// Its angle is up to a whole turn.
    pub fn to_scaled_axis(q: [f64; 4]) -> [f64; 3] {
        scale(imaginary(q), 2.0 * angle_over(length_squared(imaginary(q)), q[3]))
    }

    /// `q`, or the same rotation on the side of `near`.
    pub fn beside(q: [f64; 4], near: [f64; 4]) -> [f64; 4] {
        scale(q, if dot(q, near) < 0.0 { -1.0 } else { 1.0 })
    }

    pub fn slerp(a: [f64; 4], b: [f64; 4], t: f64) -> [f64; 4] { vectors::slerp(a, beside(b, a), t) }

    pub fn nlerp(a: [f64; 4], b: [f64; 4], t: f64) -> [f64; 4] { normalize(lerp(a, b, t)) }

    /// The least rotation from one unit vector to another.
    pub fn arc(from: [f64; 3], to: [f64; 3]) -> [f64; 4] {
        normalize(from_parts(1.0 + dot(from, to), cross(from, to)))
    }

    /// It is found from its component number `pivot`, which must not be small.
    pub fn from_matrix_by(m: [[f64; 3]; 3], pivot: f64) -> [f64; 4] {
        let (x, y, z) = (m[0][0], m[1][1], m[2][2]);
        let (xy, xz, yz) = (m[0][1] + m[1][0], m[0][2] + m[2][0], m[1][2] + m[2][1]);
        let (wx, wy, wz) = (m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]);
        let pivot = pivot as usize;
        let products = match pivot {
            0 => [1.0 + x - y - z, xy, xz, wx],
            1 => [xy, 1.0 - x + y - z, yz, wy],
            2 => [xz, yz, 1.0 - x - y + z, wz],
            _ => [wx, wy, wz, 1.0 + x + y + z],
        };
        scale(products, 0.5 / products[pivot].sqrt())
    }
}

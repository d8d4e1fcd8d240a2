//! Matrices, rotations and affine maps as glam has them.

use super::matrices::{
    apply, block, diagonal, from_axis_angle, homogeneous, product, scale_columns, transpose,
};
use super::planar::matrix_from_angle;
use super::quaternions;
use super::quaternions::{beside, from_matrix_by, imaginary, nlerp, rotate, unit_matrix};
use super::vectors::{
    add, cross, dot, length, length_squared, negate, normalize, perp_dot, resized, scale, subtract,
    unscale,
};

pullback_macros::definitions! {
    type Vector = [f64; 3];
    type Quaternion = [f64; 4];
    type Matrix2 = [[f64; 2]; 2];
    type Matrix3 = [[f64; 3]; 3];
    type Matrix4 = [[f64; 4]; 4];

    // Matrices.

    #[linear]
    pub fn two_columns(x: [f64; 2], y: [f64; 2]) -> Matrix2 { [x, y] }

    #[linear]
    pub fn three_columns(x: Vector, y: Vector, z: Vector) -> Matrix3 { [x, y, z] }

    #[linear]
    pub fn four_columns(x: [f64; 4], y: [f64; 4], z: [f64; 4], w: [f64; 4]) -> Matrix4 { [x, y, z, w] }

    #[linear]
    pub fn listed<const N: usize, const L: usize>(m: [[f64; N]; N]) -> [f64; L] {
        let mut list = [0.0; L];
        for j in 0..N {
            for i in 0..N { list[j * N + i] = m[j][i]; }
        }
        list
    }

    #[linear]
    pub fn unlisted<const N: usize, const L: usize>(list: [f64; L]) -> [[f64; N]; N] {
        let mut m = [[0.0; N]; N];
        for j in 0..N {
            for i in 0..N { m[j][i] = list[j * N + i]; }
        }
        m
    }

    #[linear]
    pub fn matrix_add<const N: usize>(mut a: [[f64; N]; N], b: [[f64; N]; N]) -> [[f64; N]; N] {
        for j in 0..N { a[j] = add(a[j], b[j]); }
        a
    }

    #[linear]
    pub fn matrix_negate<const N: usize>(m: [[f64; N]; N]) -> [[f64; N]; N] { matrix_scale(m, -1.0) }

    #[linear]
    pub fn matrix_subtract<const N: usize>(a: [[f64; N]; N], b: [[f64; N]; N]) -> [[f64; N]; N] {
        matrix_add(a, matrix_negate(b))
    }

    pub fn matrix_scale<const N: usize>(m: [[f64; N]; N], s: f64) -> [[f64; N]; N] { scale_columns(m, [s; N]) }

    pub fn matrix_scale_by<const N: usize>(s: f64, m: [[f64; N]; N]) -> [[f64; N]; N] { matrix_scale(m, s) }

    pub fn matrix_unscale<const N: usize>(m: [[f64; N]; N], s: f64) -> [[f64; N]; N] { matrix_scale(m, 1.0 / s) }

    pub fn determinant2(m: Matrix2) -> f64 { perp_dot(m[0], m[1]) }

    pub fn inverse2(m: Matrix2) -> Matrix2 {
        matrix_unscale([[m[1][1], -m[0][1]], [-m[1][0], m[0][0]]], determinant2(m))
    }

    pub fn determinant3(m: Matrix3) -> f64 { dot(m[0], cross(m[1], m[2])) }

    pub fn inverse3([x, y, z]: Matrix3) -> Matrix3 {
        matrix_unscale(transpose([cross(y, z), cross(z, x), cross(x, y)]), determinant3([x, y, z]))
    }

    /// The vector whose product with a fourth column is the determinant.
    fn cofactors(a: [f64; 4], b: [f64; 4], c: [f64; 4]) -> [f64; 4] {
        let (u, v, w): (Vector, Vector, Vector) = (resized(a), resized(b), resized(c));
        let sum = add(add(scale(cross(v, w), a[3]), scale(cross(w, u), b[3])), scale(cross(u, v), c[3]));
        [-sum[0], -sum[1], -sum[2], determinant3([u, v, w])]
    }

    pub fn determinant4(m: Matrix4) -> f64 { dot(cofactors(m[0], m[1], m[2]), m[3]) }

    pub fn inverse4([x, y, z, w]: Matrix4) -> Matrix4 {
        let rows = [cofactors(z, y, w), cofactors(x, z, w), cofactors(y, x, w), cofactors(x, y, z)];
        matrix_unscale(transpose(rows), dot(rows[3], w))
    }

    // Rotations.

    /// Off the sphere it grows with the square of `q`.
    pub fn sandwich(q: Quaternion, v: Vector) -> Vector { add(rotate(q, v), scale(v, length_squared(q) - 1.0)) }

    pub fn about_x(angle: f64) -> Quaternion { quaternions::from_axis_angle([1.0, 0.0, 0.0], angle) }

    pub fn about_y(angle: f64) -> Quaternion { quaternions::from_axis_angle([0.0, 1.0, 0.0], angle) }

    pub fn about_z(angle: f64) -> Quaternion { quaternions::from_axis_angle([0.0, 0.0, 1.0], angle) }

    pub fn to_axis_angle(q: Quaternion) -> (Vector, f64) {
        let sine = length(imaginary(q));
        // glam gives a constant where there is no axis.
        if sine < 1e-8 { ([0.0; 3], 0.0) } else { (unscale(imaginary(q), sine), 2.0 * sine.atan2(q[3])) }
    }

    pub fn from_matrix(m: Matrix3) -> Quaternion {
        let (x, y, z) = (m[0][0], m[1][1], m[2][2]);
        from_matrix_by(m, if z > 0.0 { if x + y > 0.0 { 3.0 } else { 2.0 } } else if y > x { 1.0 } else { 0.0 })
    }

    pub fn angle_between(a: Quaternion, b: Quaternion) -> f64 {
        let cosine = dot(a, b).abs();
        // A chord has the kink that a constant would lack.
        if length_squared(subtract(a, beside(b, a))) == 0.0 {
            return 2.0 * super::vectors::angle(a, beside(b, a));
        }
        if cosine < 1.0 { 2.0 * cosine.acos() } else { 0.0 }
    }

    pub fn shortest_nlerp(a: Quaternion, b: Quaternion, t: f64) -> Quaternion { nlerp(a, beside(b, a), t) }

    // A larger matrix has these as its upper left block.

    pub fn turning<const M: usize>(q: Quaternion) -> [[f64; M]; M] { block(unit_matrix(q)) }

    pub fn turning_about<const M: usize>(axis: Vector, angle: f64) -> [[f64; M]; M] { block(from_axis_angle(axis, angle)) }

    pub fn turning_x<const M: usize>(angle: f64) -> [[f64; M]; M] { turning(about_x(angle)) }

    pub fn turning_y<const M: usize>(angle: f64) -> [[f64; M]; M] { turning(about_y(angle)) }

    pub fn turning_z<const M: usize>(angle: f64) -> [[f64; M]; M] { turning(about_z(angle)) }

    // Affine maps, as a matrix and a translation, and as one matrix.

    #[linear]
    pub fn affine<const N: usize>(m: [[f64; N]; N], shift: [f64; N]) -> ([[f64; N]; N], [f64; N]) { (m, shift) }

    #[linear]
    pub fn linear<const N: usize>(m: [[f64; N]; N]) -> ([[f64; N]; N], [f64; N]) { (m, [0.0; N]) }

    #[linear]
    pub fn shifted<const N: usize>(shift: [f64; N]) -> ([[f64; N]; N], [f64; N]) { (diagonal([1.0; N]), shift) }

    #[linear]
    pub fn scaled<const N: usize>(factors: [f64; N]) -> ([[f64; N]; N], [f64; N]) { linear(diagonal(factors)) }

    #[linear]
    pub fn joined<const N: usize, const M: usize>(a: ([[f64; N]; N], [f64; N])) -> [[f64; M]; M] { homogeneous(a.0, a.1) }

    pub fn move_vector<const N: usize>(a: ([[f64; N]; N], [f64; N]), v: [f64; N]) -> [f64; N] { apply(a.0, v) }

    pub fn move_point<const N: usize>(a: ([[f64; N]; N], [f64; N]), p: [f64; N]) -> [f64; N] { add(apply(a.0, p), a.1) }

    pub fn compose<const N: usize>(a: ([[f64; N]; N], [f64; N]), b: ([[f64; N]; N], [f64; N])) -> ([[f64; N]; N], [f64; N]) {
        (product(a.0, b.0), move_point(a, b.1))
    }

    pub fn affine_inverse2(a: (Matrix2, [f64; 2])) -> (Matrix2, [f64; 2]) { (inverse2(a.0), apply(inverse2(a.0), negate(a.1))) }

    pub fn affine_inverse3(a: (Matrix3, Vector)) -> (Matrix3, Vector) { (inverse3(a.0), apply(inverse3(a.0), negate(a.1))) }

    pub fn planar_pose(angle: f64, shift: [f64; 2]) -> (Matrix2, [f64; 2]) { (matrix_from_angle(angle), shift) }

    pub fn planar_turn(angle: f64) -> (Matrix2, [f64; 2]) { planar_pose(angle, [0.0; 2]) }

    pub fn planar_scaled_pose(factors: [f64; 2], angle: f64, shift: [f64; 2]) -> (Matrix2, [f64; 2]) {
        (scale_columns(matrix_from_angle(angle), factors), shift)
    }

    pub fn planar_scaled_pose_matrix(factors: [f64; 2], angle: f64, shift: [f64; 2]) -> Matrix3 {
        joined(planar_scaled_pose(factors, angle, shift))
    }

    pub fn pose(q: Quaternion, shift: Vector) -> (Matrix3, Vector) { (unit_matrix(q), shift) }

    pub fn turn(q: Quaternion) -> (Matrix3, Vector) { pose(q, [0.0; 3]) }

    pub fn turn_about(axis: Vector, angle: f64) -> (Matrix3, Vector) { linear(from_axis_angle(axis, angle)) }

    pub fn scaled_pose(factors: Vector, q: Quaternion, shift: Vector) -> (Matrix3, Vector) {
        (scale_columns(unit_matrix(q), factors), shift)
    }

    pub fn pose_matrix(q: Quaternion, shift: Vector) -> Matrix4 { joined(pose(q, shift)) }

    pub fn scaled_pose_matrix(factors: Vector, q: Quaternion, shift: Vector) -> Matrix4 {
        joined(scaled_pose(factors, q, shift))
    }

    // Cameras, which are right-handed unless their names say otherwise.

    pub fn project(m: Matrix4, p: Vector) -> Vector {
        let [x, y, z, w] = apply(m, [p[0], p[1], p[2], 1.0]);
        unscale([x, y, z], w)
    }

    pub fn look_to(eye: Vector, forward: Vector, up: Vector) -> Matrix4 {
        let side = normalize(cross(forward, up));
        let turn = transpose([side, cross(side, forward), negate(forward)]);
        homogeneous(turn, apply(turn, negate(eye)))
    }

    pub fn look_at(eye: Vector, target: Vector, up: Vector) -> Matrix4 { look_to(eye, normalize(subtract(target, eye)), up) }

    pub fn look_at_left(eye: Vector, target: Vector, up: Vector) -> Matrix4 { look_to(eye, normalize(subtract(eye, target)), up) }

    /// The depth of a point at `z` is `slope + offset / z`, but for its sign.
    fn perspective_with(field: f64, aspect: f64, slope: f64, offset: f64) -> Matrix4 {
        let focal = 1.0 / (0.5 * field).tan();
        [[focal / aspect, 0.0, 0.0, 0.0], [0.0, focal, 0.0, 0.0], [0.0, 0.0, slope, -1.0], [0.0, 0.0, offset, 0.0]]
    }

    pub fn perspective(field: f64, aspect: f64, near: f64, far: f64) -> Matrix4 {
        perspective_with(field, aspect, far / (near - far), near * far / (near - far))
    }

    pub fn perspective_left(field: f64, aspect: f64, near: f64, far: f64) -> Matrix4 {
        scale_columns(perspective(field, aspect, near, far), [1.0, 1.0, -1.0, 1.0])
    }

    pub fn perspective_gl(field: f64, aspect: f64, near: f64, far: f64) -> Matrix4 {
        perspective_with(field, aspect, (near + far) / (near - far), 2.0 * near * far / (near - far))
    }

    // Euler angles. The `order` has the numbers of three axes, and then 1 if those stay fixed.

    fn about(axis: f64, angle: f64) -> Quaternion {
        let mut direction = [0.0; 3];
        direction[axis as usize] = 1.0;
        quaternions::from_axis_angle(direction, angle)
    }

    pub fn from_euler(order: [f64; 4], a: f64, b: f64, c: f64) -> Quaternion {
        let (first, last) = (about(order[0], a), about(order[2], c));
        let (outer, inner) = if order[3] == 1.0 { (last, first) } else { (first, last) };
        quaternions::multiply(quaternions::multiply(outer, about(order[1], b)), inner)
    }

    pub fn matrix_to_euler<const M: usize>(m: [[f64; M]; M], order: [f64; 4]) -> (f64, f64, f64) {
        let is_fixed = order[3] == 1.0;
        let (i, j) = (order[if is_fixed { 2 } else { 0 }] as usize, order[1] as usize);
        let (k, sign) = (3 - i - j, if j == (i + 1) % 3 { -1.0 } else { 1.0 });
        let is_repeated = order[0] == order[2];
        let across = if is_repeated { m[i][j].hypot(m[i][k]) } else { m[i][i].hypot(m[j][i]) };
        let middle = if is_repeated { across.atan2(m[i][i]) } else { (-m[k][i]).atan2(across) };
        let (first, last) = if across <= 16.0 * f64::EPSILON {
            ((-m[j][k]).atan2(m[j][j]), 0.0)
        } else if is_repeated {
            (m[i][j].atan2(m[i][k]), m[j][i].atan2(-m[k][i]))
        } else {
            (m[k][j].atan2(m[k][k]), m[j][i].atan2(m[i][i]))
        };
        let (first, last) = if is_fixed { (last, first) } else { (first, last) };
        (sign * first, sign * middle, sign * last)
    }

    pub fn to_euler(q: Quaternion, order: [f64; 4]) -> (f64, f64, f64) { matrix_to_euler(unit_matrix(q), order) }

    pub fn turning_thrice<const M: usize>(order: [f64; 4], a: f64, b: f64, c: f64) -> [[f64; M]; M] {
        turning(from_euler(order, a, b, c))
    }
}

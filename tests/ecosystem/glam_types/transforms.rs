//! glam's quaternions, matrices and affine maps.

use crate::matrices::support::{assert_checks, fixed};
use glam::*;
use pullback::prelude::*;

const U: DVec3 = dvec3(0.3, -0.8, 0.5);
const V: DVec3 = dvec3(-0.6, 0.2, 0.9);
const W: DVec3 = dvec3(0.7, 0.4, -0.1);

#[differentiable(order = 2)]
fn quaternions(p: DQuat, q: DQuat, v: DVec3, t: f64) -> ([DQuat; 22], [DVec3; 5], [f64; 6]) {
    let ((axis, angle), unit, mut changed) = (p.to_axis_angle(), v.normalize(), p);
    changed *= q;
    changed.w += t;
    let made = [
        DQuat::from_xyzw(v.x, t, v.y, v.z),
        DQuat::from_array(p.to_array()),
        DQuat::from_vec4(v.extend(t)),
        DQuat::from_axis_angle(unit, t),
        DQuat::from_scaled_axis(v),
        DQuat::from_rotation_x(t),
        DQuat::from_rotation_y(t),
        DQuat::from_rotation_z(t),
        DQuat::from_rotation_arc(unit, axis),
        DQuat::from_mat3(&DMat3::from_quat(p)),
        p.conjugate(),
        p.inverse(),
        p.normalize(),
        p.lerp(q, t),
        p.slerp(q, t),
        p.mul_quat(q),
        p * q,
        p + q,
        p - q,
        -p * t,
        p / t,
        changed,
    ];
    let floats =
        [angle, p.dot(q), p.length(), p.length_squared(), p.length_recip(), p.angle_between(q)];
    (made, [axis, p.to_scaled_axis(), p.xyz(), p.mul_vec3(v), q * v], floats)
}

#[test]
fn each_method_of_a_quaternion() {
    let nearly_half = |axis: DVec3| (axis + U / 5.0).normalize() * 2.9;
    for u in [U, V * 3.5, nearly_half(DVec3::X), nearly_half(DVec3::Y), nearly_half(DVec3::Z)] {
        assert_checks!(quaternions(
            DQuat::from_scaled_axis(u),
            DQuat::from_scaled_axis(W),
            V,
            0.35
        ));
    }
}

#[differentiable(order = 2, wrt(v))]
fn euler(order: EulerRot, v: DVec3) -> (DQuat, DVec3) {
    let m = DMat3::from_euler(order, v.x, v.y, v.z);
    (DQuat::from_euler(order, v.x, v.y, v.z), (0..3).map(|at| m.col(at) * m.row(2 - at)).sum())
}

#[test]
fn each_order_of_euler_angles() {
    use EulerRot::*;
    let moving = [XYX, XYZ, XZX, XZY, YXY, YXZ, YZX, YZY, ZXY, ZXZ, ZYX, ZYZ];
    let fixed =
        [XYXEx, XYZEx, XZXEx, XZYEx, YXYEx, YXZEx, YZXEx, YZYEx, ZXYEx, ZXZEx, ZYXEx, ZYZEx];
    for order in moving.into_iter().chain(fixed) {
        assert_checks!(euler(order, U));
    }
}

#[differentiable(order = 2)]
fn planar(m: DMat2, u: DVec2, t: f64) -> ([DMat2; 14], [DAffine2; 9], [DVec2; 4], f64) {
    let (n, mut changed) = (DMat2::from_cols(u, m.x_axis), m);
    changed *= n;
    changed += m;
    changed.y_axis.x *= t;
    let matrices = [
        DMat2::from_cols_array(&m.to_cols_array()),
        DMat2::from_cols_array_2d(&m.to_cols_array_2d()),
        DMat2::from_diagonal(u),
        DMat2::from_angle(t),
        m.transpose(),
        m.inverse(),
        m.mul_scalar(t).div_scalar(u.x),
        m.mul_mat2(&n),
        m * n,
        m + n,
        m - n,
        -m * t / u.y,
        t * m,
        changed,
    ];
    let map = DAffine2::from_mat2_translation(m, u);
    let maps = [
        DAffine2::from_translation(u),
        DAffine2::from_scale(u),
        DAffine2::from_mat2(map.matrix2),
        DAffine2::from_angle(t),
        DAffine2::from_angle_translation(t, map.translation),
        DAffine2::from_scale_angle_translation(u, t, m.y_axis),
        map.inverse(),
        map * map,
        map,
    ];
    let vectors = [m.mul_vec2(u), m * u, map.transform_point2(m.x_axis), map.transform_vector2(u)];
    (matrices, maps, vectors, m.determinant())
}

#[differentiable(order = 2)]
fn three_by_three(m: DMat3, v: DVec3, q: DQuat) -> ([DMat3; 13], [DVec3; 2], [DVec2; 2], f64) {
    let matrices = [
        DMat3::from_cols(v, m.z_axis, m.x_axis),
        DMat3::from_translation(v.xy()),
        DMat3::from_scale(v.xy()),
        DMat3::from_angle(v.z),
        DMat3::from_scale_angle_translation(v.xy(), v.z, q.xyz().xy()),
        DMat3::from_quat(q),
        DMat3::from_axis_angle(v.normalize(), q.w),
        DMat3::from_rotation_x(v.x),
        DMat3::from_rotation_y(v.x),
        DMat3::from_rotation_z(v.x),
        DMat3::from(DAffine2::from_angle_translation(v.z, v.xy())),
        m.inverse(),
        m.mul_mat3(&m.transpose()),
    ];
    let moved = [m.transform_point2(v.xy()), m.transform_vector2(v.xy())];
    (matrices, [m.mul_vec3(v), m * v], moved, m.determinant())
}

#[differentiable(order = 2)]
fn four_by_four(m: DMat4, u: DVec3, v: DVec3, q: DQuat) -> ([DMat4; 16], [DVec3; 3], DVec4, f64) {
    let matrices = [
        DMat4::from_cols(m.w_axis, u.extend(q.x), m.x_axis, m.y_axis),
        DMat4::from_mat3(DMat3::from_diagonal(u)),
        DMat4::from_translation(u),
        DMat4::from_scale(u),
        DMat4::from_quat(q) * DMat4::from_rotation_y(u.x),
        DMat4::from_rotation_translation(q, u),
        DMat4::from_scale_rotation_translation(v, q, u),
        DMat4::look_to_rh(u, v, q.xyz()),
        DMat4::look_at_rh(u, v, q.xyz()),
        DMat4::look_at_lh(u, v, q.xyz()),
        DMat4::perspective_rh(u.z, v.z, u.x, m.x_axis.x),
        DMat4::perspective_lh(u.z, v.z, u.x, m.x_axis.x),
        DMat4::perspective_rh_gl(u.z, v.z, u.x, m.x_axis.x),
        DMat4::from(DAffine3::from_rotation_translation(q, u)),
        m.inverse(),
        m.mul_mat4(&m.transpose()),
    ];
    let moved = [m.transform_point3(u), m.transform_vector3(u), m.project_point3(u)];
    (matrices, moved, m.mul_vec4(u.extend(v.x)), m.determinant())
}

#[differentiable(order = 2)]
fn spatial_maps(m: DMat3, u: DVec3, v: DVec3, q: DQuat) -> ([DAffine3; 8], [DVec3; 2]) {
    let map = DAffine3::from_mat3_translation(m, u);
    let maps = [
        DAffine3::from_translation(u),
        DAffine3::from_scale(u),
        DAffine3::from_mat3(m),
        DAffine3::from_quat(q),
        DAffine3::from_axis_angle(v.normalize(), u.x),
        DAffine3::from_scale_rotation_translation(v, q, u),
        map.inverse(),
        map * map,
    ];
    (maps, [map.transform_point3(v), map.transform_vector3(v)])
}

#[test]
fn each_method_of_a_matrix_or_an_affine_map() {
    let (q, m) = (DQuat::from_scaled_axis(W), DMat3::from_cols_slice(fixed::<3, 3>(1).as_slice()));
    assert_checks!(planar(DMat2::from_mat3(m), U.xy(), 0.35));
    assert_checks!(three_by_three(m, V, q));
    assert_checks!(four_by_four(DMat4::from_cols_slice(fixed::<4, 4>(2).as_slice()), U, V, q));
    assert_checks!(spatial_maps(m, U, V, q));
}

#[differentiable(order = 2)]
fn skinned(bone: Affine3A, turn: Quat, view: &Mat4, vertex: Vec3A) -> Vec3 {
    let local = bone.matrix3 * (turn * vertex) + bone.translation;
    view.project_point3(bone.inverse().transform_vector3(Vec3::from(local) + Vec3::ONE))
}

#[test]
fn the_types_in_simd_registers() {
    let bone =
        Affine3A::from_rotation_translation(Quat::from_scaled_axis(U.as_vec3()), V.as_vec3());
    let view =
        Mat4::perspective_rh(0.9, 1.5, 0.1, 20.0) * Mat4::from_translation(vec3(0.0, 0.0, -6.0));
    assert_checks!(skinned(
        bone,
        Quat::from_scaled_axis(W.as_vec3()),
        &view,
        vec3a(0.2, 0.6, -0.4)
    ));
}

#[differentiable(order = 2, wrt(q))]
fn euler_angles(q: DQuat, order: EulerRot) -> [(f64, f64, f64); 2] {
    let q = q.normalize();
    [q.to_euler(order), DMat4::from_quat(q.inverse()).to_euler(order)]
}

#[test]
fn euler_angles_of_each_kind_of_order() {
    use EulerRot::*;
    for order in [XYZ, ZYX, YZY, XZX, YZXEx, YXZEx, ZXZEx, YXYEx] {
        assert_checks!(euler_angles(dquat(0.3, -0.5, 0.2, 0.8), order));
    }
}

//! Quaternions, and rotations of space.

use super::support::*;
use nalgebra::*;
use pullback::prelude::*;

type Q = Quaternion<f64>;
type V3 = Vector3<f64>;
type Turn = UnitQuaternion<f64>;
type R3 = Rotation3<f64>;

#[differentiable(order = 2)]
fn quaternions(p: Q, q: &Q, v: V3, t: f64) -> ([Q; 22], [f64; 7], V3, Vector4<f64>) {
    let mut changed = p;
    changed *= q;
    changed += p;
    changed -= q;
    changed *= t;
    changed /= v.x;
    changed.w += changed[1] * changed.coords.z;
    let made = [
        Quaternion::new(t, v.x, v.y, v.z),
        Quaternion::from_parts(t, v),
        Quaternion::from_real(t),
        Quaternion::from_imag(v),
        Quaternion::from_vector(q.coords),
        Quaternion::from(p.coords),
        Quaternion::from([p.k, p.j, p.i, t]),
        p.conjugate(),
        p.try_inverse().unwrap(),
        p.normalize(),
        p.lerp(q, t),
        p.squared(),
        p.exp(),
        p.ln(),
        p.powf(t),
        p + q,
        q - p,
        p * q,
        -p * t,
        t * p,
        q / t,
        changed,
    ];
    let floats = [
        p.scalar(),
        p.norm(),
        p.norm_squared(),
        p.magnitude(),
        p.magnitude_squared(),
        p.dot(q),
        q[2],
    ];
    (made, floats, p.imag(), *p.as_vector())
}

#[test]
fn the_algebra_of_quaternions() {
    assert_checks!(quaternions(Q::from_parts(0.4, U), &Q::from_parts(-0.7, V), W, 0.35));
}

/// What `UnitQuaternion` and `Rotation3` both have.
macro_rules! rotations {
    ($constructed:ident, $measured:ident, $R:ident) => {
        #[differentiable(order = 2)]
        fn $constructed(u: V3, v: V3, axis: Unit<V3>, t: f64) -> [$R<f64>; 8] {
            [
                $R::new(u),
                $R::from_scaled_axis(v),
                $R::from_axis_angle(&axis, t),
                $R::from_euler_angles(u.x, u.y, t),
                $R::rotation_between(&u, &v).unwrap(),
                $R::face_towards(&u, &v),
                $R::look_at_lh(&u, &v),
                $R::look_at_rh(&u, &v),
            ]
        }

        #[differentiable(order = 2)]
        fn $measured(
            p: $R<f64>,
            q: &$R<f64>,
            v: V3,
        ) -> ([$R<f64>; 6], [f64; 6], [V3; 7], [Point3<f64>; 3], [Matrix4<f64>; 2]) {
            let (mut changed, point) = (p, Point3::from(v));
            changed.inverse_mut();
            changed *= q;
            changed /= p;
            let ((axis, angle), (roll, pitch, yaw)) = (p.axis_angle().unwrap(), q.euler_angles());
            let rotations = [p.rotation_to(q), p.inverse(), p.powf(v.x), p * q, q / p, changed];
            let vectors = [
                axis.into_inner(),
                p.axis().unwrap().into_inner(),
                p.scaled_axis(),
                p.transform_vector(&v),
                p.inverse_transform_vector(&v),
                p * v,
                (q * axis).into_inner(),
            ];
            (
                rotations,
                [angle, roll, pitch, yaw, p.angle(), p.angle_to(q)],
                vectors,
                [p.transform_point(&point), p.inverse_transform_point(&point), q * point],
                [p.to_homogeneous(), Matrix4::from(p)],
            )
        }
    };
}

rotations!(constructed_quaternions, measured_quaternions, UnitQuaternion);
rotations!(constructed_matrices, measured_matrices, Rotation3);

#[test]
fn each_way_to_construct_a_rotation() {
    for (u, v) in [(U, V), (V * 3.0, W), (-W, -U), (W, U)] {
        assert_checks!(constructed_quaternions(u, v, Unit::new_normalize(W), 0.35));
        assert_checks!(constructed_matrices(u, v, Unit::new_normalize(W), 0.35));
    }
}

#[test]
fn the_methods_of_a_rotation() {
    // The second has a negative real part.
    for (u, v) in [(U, V), (V * 3.5, W)] {
        assert_checks!(measured_quaternions(turn(u), &turn(v), W));
        assert_checks!(measured_matrices(R3::new(u), &R3::new(v), W));
    }
}

#[differentiable(order = 2)]
fn unit_quaternions(p: Turn, q: &Turn, v: V3, t: f64) -> ([Turn; 10], [Q; 6], [f64; 2], [R3; 2]) {
    let (axis, other) = (Unit::new_normalize(v), Unit::new_normalize(p.imag()));
    let turns = [
        UnitQuaternion::from_quaternion(Quaternion::from_parts(t, v)),
        UnitQuaternion::new_normalize(Quaternion::from_parts(t, v)),
        UnitQuaternion::new_unchecked(*q.quaternion()),
        UnitQuaternion::scaled_rotation_between(&v, &q.imag(), t).unwrap(),
        UnitQuaternion::rotation_between_axis(&axis, &other).unwrap(),
        p.conjugate(),
        p.nlerp(q, t),
        p.slerp(q, t),
        p.try_slerp(q, t, 1e-9).unwrap(),
        p.append_axisangle_linearized(&v),
    ];
    let plain = [*p.quaternion(), p.into_inner(), **q, p.exp(), p.ln(), p.lerp(q, t)];
    (turns, plain, [p.w * q.coords.y, p.dot(q)], [p.to_rotation_matrix(), Rotation3::from(p)])
}

#[differentiable(order = 2)]
fn matrices(p: R3, q: &R3, m: Matrix3<f64>) -> ([R3; 3], [Matrix3<f64>; 5], [Turn; 3], f64) {
    let turn = UnitQuaternion::from_rotation_matrix(q);
    (
        [p.transpose(), Rotation3::from_matrix_unchecked(m), p.slerp(q, m.m12)],
        [*p.matrix(), p.into_inner(), Matrix3::from(p), turn.into(), p * m * q],
        [turn, p.into(), p * turn * q],
        p[(0, 2)],
    )
}

#[test]
fn what_only_one_kind_of_rotation_has() {
    // A matrix becomes a quaternion in four ways, by which entry of that is the greatest.
    let nearly_half = |axis: V3| (axis + U / 5.0).normalize() * 2.9;
    for u in [U, V * 3.5, nearly_half(V3::x()), nearly_half(V3::y()), nearly_half(V3::z())] {
        assert_checks!(unit_quaternions(turn(u), &turn(W), V, 0.35));
        assert_checks!(matrices(R3::new(u), &R3::new(W), Matrix3::from_columns(&[U, V, W])));
    }
}

#[differentiable(order = 2)]
fn read_through(axis: &Unit<V3>, q: Turn, m: Matrix4<f64>, v: V3) -> ([V3; 9], [f64; 4]) {
    let (view, matrix) = (m.fixed_view::<3, 1>(1, 2), q.to_rotation_matrix());
    let borrowed = &view;
    let vectors = [
        axis.as_ref() * v.x,
        *axis.as_ref(),
        v.cross(axis.as_ref()),
        axis.as_ref().cross(&v),
        axis.into_inner() - **axis * axis[1],
        q * view,
        matrix * borrowed,
        matrix * m.column(0).fixed_rows::<3>(0),
        q.vector().cross(&v) + q.quaternion().vector(),
    ];
    (
        vectors,
        [
            v.dot(axis),
            axis.dot(&v) * axis.z + axis.as_ref().x * axis.as_ref()[1] * q.as_ref().w,
            axis.iter().sum(),
            q.as_ref().norm(),
        ],
    )
}

mod namesakes {
    pub fn distance(a: usize, b: usize) -> f64 {
        a.abs_diff(b) as f64
    }

    #[pullback::differentiable(order = 2)]
    pub fn center(a: f64, b: f64) -> f64 {
        a * b
    }
}

#[differentiable(order = 2, wrt(a, b, similarity))]
fn viewed(
    lens: &Perspective3<f64>,
    a: Point3<f64>,
    b: &Point3<f64>,
    mut similarity: Similarity3<f64>,
) -> ([Point3<f64>; 6], V3, [f64; 3]) {
    let flat = Orthographic3::new(-1.0, 2.0, -3.0, 1.0, 0.1, 9.0);
    similarity.set_scaling(a.x * similarity.scaling());
    let points = [
        lens.project_point(&a),
        lens.unproject_point(b),
        flat.project_point(&a),
        flat.unproject_point(b),
        similarity * a,
        center(&a, b),
    ];
    let own = namesakes::center(a.x, b.y) * namesakes::distance((a.y * 4.0).abs() as usize, 7);
    let lengths = [distance(&a, b), nalgebra::distance_squared(&a.xy(), &b.xy()), own];
    (points, flat.project_vector(&a.coords), lengths)
}

#[test]
fn units_views_cameras_and_free_functions() {
    let m = crate::matrices::support::fixed(1);
    assert_checks!(read_through(&Unit::new_normalize(U), turn(V), m, W));
    let (lens, similarity) = (Perspective3::new(1.5, 0.8, 0.1, 9.0), Similarity3::new(U, W, 1.5));
    assert_checks!(viewed(&lens, U.into(), &V.into(), similarity));
}

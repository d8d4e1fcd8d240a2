//! Translations, isometries and similarities.

use super::support::*;
use nalgebra::*;
use pullback::prelude::*;

macro_rules! motions {
    ($($module:ident: $I:ident, $S:ident, $D:literal, $H:literal, $Angle:ty, $shift:expr, $angle:expr;)*) => {$(
        mod $module {
            use super::*;

            type Vector = SVector<f64, $D>;
            type Applied = ([Point<f64, $D>; 3], [Vector; 3], [SMatrix<f64, $H, $H>; 2]);

            #[differentiable(order = 2)]
            fn isometries(a: $I<f64>, b: &$I<f64>, v: Vector, angle: $Angle) -> ([$I<f64>; 14], Applied) {
                let (mut changed, point) = (a, Point::from(v));
                changed.inverse_mut();
                changed.append_rotation_mut(&b.rotation);
                changed.append_translation_mut(&a.translation);
                changed *= b;
                changed.translation.vector += v;
                let made = [
                    $I::new(v, angle),
                    $I::from_parts(v.into(), b.rotation),
                    $I::rotation(angle),
                    a.inverse(),
                    a.inv_mul(b),
                    a.lerp_slerp(b, v.x),
                    a * b,
                    b / a,
                    a * b.rotation,
                    a * b.translation,
                    b.rotation * a,
                    b.translation * a,
                    (b.rotation * a.translation) * (b.translation * a.rotation),
                    changed,
                ];
                let points = [a.transform_point(&point), a.inverse_transform_point(&point), b * point];
                let axis = (b * Unit::new_normalize(v)).into_inner();
                let vectors = [a.transform_vector(&v), a.inverse_transform_vector(&v), b * v + axis];
                (made, (points, vectors, [a.to_homogeneous() + b.to_matrix(), a.into()]))
            }

            #[differentiable(order = 2)]
            fn similarities(a: $S<f64>, b: &$S<f64>, v: Vector, angle: $Angle) -> ([$S<f64>; 6], Applied) {
                let (mut changed, point) = (a, Point::from(v));
                changed.inverse_mut();
                changed *= b;
                let made = [
                    $S::new(v, angle, a.scaling()),
                    $S::from_parts(b.isometry.translation, a.isometry.rotation, v.y),
                    $S::from_isometry(a.isometry, b.scaling()),
                    a.inverse(),
                    a * b,
                    changed,
                ];
                let points = [a.transform_point(&point), a.inverse_transform_point(&point), b * point];
                let vectors = [a.transform_vector(&v), a.inverse_transform_vector(&v), b * v];
                (made, (points, vectors, [a.to_homogeneous(), a.into()]))
            }

            #[test]
            fn each_method_and_operator() {
                let (shift, angle): (fn(Vector3<f64>) -> Vector, fn(Vector3<f64>) -> $Angle) = ($shift, $angle);
                let (a, b) = ($I::new(shift(U), angle(V)), $I::new(shift(W), angle(U)));
                assert_checks!(isometries(a, &b, shift(V), angle(W)));
                let (a, b) = ($S::from_isometry(a, 1.7), $S::from_isometry(b, -0.6));
                assert_checks!(similarities(a, &b, shift(V), angle(W)));
            }
        }
    )*};
}

motions! {
    complex: Isometry2, Similarity2, 2, 3, f64, |v| v.xy(), |v| v.z;
    quaternion: Isometry3, Similarity3, 3, 4, Vector3<f64>, |v| v, |v| v;
    planar_matrix: IsometryMatrix2, SimilarityMatrix2, 2, 3, f64, |v| v.xy(), |v| v.z;
    spatial_matrix: IsometryMatrix3, SimilarityMatrix3, 3, 4, Vector3<f64>, |v| v, |v| v;
}

#[differentiable(order = 2)]
fn cameras(
    eye: Point3<f64>,
    target: &Point3<f64>,
    up: Vector3<f64>,
) -> ([Isometry3<f64>; 4], Isometry2<f64>) {
    let poses = [
        Isometry3::face_towards(&eye, target, &up),
        Isometry3::look_at_lh(&eye, target, &up),
        Isometry3::look_at_rh(&eye, target, &up),
        Isometry3::translation(up.x, eye.y, target.z),
    ];
    (poses, Isometry2::translation(up.y, eye.x))
}

#[differentiable(order = 2)]
fn translations(
    a: Translation3<f64>,
    p: Point3<f64>,
    m: Matrix4<f64>,
) -> ([Translation3<f64>; 7], [Point3<f64>; 6], [Matrix4<f64>; 3], Vector3<f64>) {
    let (b, mut changed) = (Translation3::new(p.z, p.x * a.y, a.x), a);
    changed.inverse_mut();
    changed *= b;
    let points = [
        a.transform_point(&p),
        a.inverse_transform_point(&p),
        b * p,
        p.lerp(&Point3::from(a.vector), m.m11).xyz(),
        m.transform_point(&p),
        Point3::from_slice(&m.as_slice()[2..5]),
    ];
    (
        [p.into(), p.coords.into(), [p.y, p.x, a.z].into(), a.inverse(), a * b, a / b, changed],
        points,
        [a.to_homogeneous(), a.into(), Matrix4::new_translation(&p.coords)],
        m.transform_vector(&a.vector),
    )
}

#[differentiable(order = 2)]
fn planar_translations(
    p: Point3<f64>,
    m: Matrix3<f64>,
) -> ([Matrix3<f64>; 3], Point2<f64>, Vector2<f64>) {
    let a = Translation2::new(p.z, p.x * p.y);
    let matrices = [a.to_homogeneous(), a.into(), Matrix3::new_translation(&a.vector)];
    (matrices, m.transform_point(&p.xy()), m.transform_vector(&a.vector))
}

#[differentiable(order = 2)]
fn axes(a: Unit<Vector3<f64>>, v: Vector3<f64>, t: f64) -> ([Unit<Vector3<f64>>; 5], [f64; 3]) {
    let b = Unit::try_new(v, 1e-9).unwrap();
    let made = [Unit::new_unchecked(v), -b, a.slerp(&b, t), a.try_slerp(&b, t, 1e-9).unwrap(), a];
    (made, [a.x, a[1] * a.dot(&v), v.dot(&b) * a.cross(&b).norm()])
}

#[differentiable(order = 2)]
fn homogeneous(
    v: Vector3<f64>,
) -> ([Matrix4<f64>; 4], [Matrix3<f64>; 3], Point3<f64>, Point2<f64>) {
    let spatial = [
        Matrix4::new_scaling(v.x),
        Matrix4::new_nonuniform_scaling(&v),
        Matrix4::new_rotation(v),
        Matrix4::from_euler_angles(v.x, v.y, v.z),
    ];
    let planar = [
        Matrix3::new_scaling(v.y),
        Matrix3::new_nonuniform_scaling(&v.xy()),
        Matrix3::new_rotation(v.z),
    ];
    let point = Point3::from_homogeneous(Vector4::new(v.y, 1.0, v.z, v.x)).unwrap();
    (spatial, planar, point, Point2::from_homogeneous(v).unwrap())
}

#[differentiable(order = 2)]
fn renormalized(v: Vector3<f64>) -> (Unit<Vector3<f64>>, UnitQuaternion<f64>, f64) {
    let mut q = Quaternion::from_parts(0.5, v);
    q[0] *= q.w * q.coords.y;
    let (mut axis, mut turn) = (Unit::new_unchecked(v), UnitQuaternion::new_unchecked(q));
    let length = axis.renormalize();
    turn.renormalize_fast();
    turn.renormalize();
    (axis, turn, length)
}

#[differentiable(order = 2)]
fn long_axis(v: Vector6<f64>) -> Vector6<f64> {
    Unit::new_normalize(v).into_inner()
}

#[test]
fn cameras_translations_and_axes() {
    use crate::matrices::support::fixed;
    assert_checks!(cameras(U.into(), &V.into(), W));
    assert_checks!(translations(U.into(), V.into(), fixed(1)));
    assert_checks!(planar_translations(V.into(), fixed(2)));
    assert_checks!(long_axis(fixed(3)));
    assert_checks!(homogeneous(U));
    assert_checks!(renormalized(V));
    assert_checks!(axes(Unit::new_normalize(U), V, 0.35));
}

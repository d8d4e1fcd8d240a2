//! glam's vectors.

use crate::matrices::support::assert_checks;
use glam::*;
use pullback::prelude::*;

/// A definition serves each size and precision, so two of the types have the full list.
macro_rules! vectors {
    ($($module:ident: $V:ident, $F:ident;)*) => {$(
        mod $module {
            use super::*;

            #[differentiable(order = 2)]
            fn geometric(u: $V, v: $V, t: $F) -> ([$V; 21], [$F; 7]) {
                let (unit, length) = v.normalize_and_length();
                let vectors = [
                    u.normalize(),
                    u.try_normalize().unwrap(),
                    u.normalize_or(v),
                    (u * 0.0).normalize_or(v),
                    u.normalize_or_zero(),
                    u.clamp_length(t, 2.0 * t),
                    u.clamp_length(8.0 * t, 9.0 * t),
                    u.clamp_length_max(t),
                    u.clamp_length_max(9.0 * t),
                    u.clamp_length_min(9.0 * t),
                    u.lerp(v, t),
                    u.midpoint(v),
                    u.move_towards(v, t),
                    u.move_towards(v, 9.0 * t),
                    u.project_onto(v),
                    u.reject_from(v),
                    u.project_onto_normalized(unit),
                    u.reject_from_normalized(unit),
                    u.reflect(unit),
                    u.normalize().refract(unit, t),
                    unit,
                ];
                let lengths = [u.length(), u.length_squared(), u.length_recip(), length];
                let [a, b, c, d] = lengths;
                (vectors, [a, b, c, d, u.dot(v), u.distance(v), u.distance_squared(v)])
            }

            #[differentiable(order = 2)]
            fn entrywise(u: $V, v: &$V, t: $F) -> ([$V; 26], [$F; 4]) {
                let mut changed = $V::splat(t);
                changed += u;
                changed *= v;
                changed -= t;
                changed /= u;
                changed.x *= changed[1];
                let steps = u.signum() + u.floor() + u.ceil() + u.round() + u.trunc();
                let vectors = [
                    $V::from_array(u.to_array()),
                    $V::from_slice(&[t, u.y, v.x, t * t, u.x]),
                    u.with_x(t).with_y(v.x),
                    u.min(*v),
                    u.max(*v),
                    u.clamp(-v.abs(), v.abs()),
                    u.copysign(*v),
                    u.recip(),
                    u.exp(),
                    u.abs().ln(),
                    u.abs().powf(t),
                    u.mul_add(*v, u),
                    steps * u.fract() * u.fract_gl(),
                    u + v,
                    v - u,
                    u * v,
                    u / v,
                    -u + t,
                    v - t,
                    u * t,
                    u / t,
                    (t + u) * (t - u),
                    t * u,
                    t / u,
                    [u, *v, u * u].iter().sum(),
                    changed,
                ];
                (vectors, [u.element_sum(), u.element_product(), u.min_element(), u.max_element()])
            }

            #[test]
            fn each_method_and_operator() {
                let u = $V::from_slice(&[0.3, -0.8, 0.45, 0.2]);
                let v = $V::from_slice(&[-0.6, 0.25, 0.9, 0.7]);
                assert_checks!(geometric(u, v, 0.35));
                assert_checks!(entrywise(u, &v, 0.35));
            }
        }
    )*};
}

vectors!(double: DVec3, f64; simd: Vec4, f32;);

#[differentiable(order = 2)]
fn by_size(u: DVec2, v: DVec3, w: DVec4) -> ([DVec2; 6], [DVec3; 5], [DVec4; 2], [f64; 4]) {
    let pairs = [
        DVec2::new(v.z, w.w),
        DVec2::from_angle(u.x),
        u.perp(),
        u.rotate(v.xy()),
        v.truncate(),
        w.xy(),
    ];
    let triples =
        [DVec3::new(u.y, w.x, v.z), u.extend(w.z), v.cross(w.xyz()), w.truncate(), v.with_z(u.x)];
    let angles = [u.to_angle(), u.angle_to(v.xy()), u.perp_dot(w.xy()), v.angle_between(w.xyz())];
    (pairs, triples, [DVec4::new(u.x, u.y, v.y, w.z), v.extend(u.y)], angles)
}

/// It hides glam's, and has its own derivative.
#[differentiable(order = 2)]
fn vec2(x: f64, y: f64) -> f64 {
    x * y
}

#[differentiable(order = 2)]
fn by_functions_and_tuples(v: DVec3, s: f32) -> (DVec3, DVec2, DVec4, DQuat, Vec3, Vec3A) {
    let ((x, y, z), (a, b)) = (v.into(), v.xz().into());
    let pair = dvec2(self::vec2(x, z), y) * DVec2::from((b, a)) * v.yz();
    let triple = glam::dvec3(z, x, y) * DVec3::from((y, y, z));
    (triple, pair, dvec4(x, a, 1.0, z), dquat(y, 0.0, x, b), vec3(s, 1.0, s * s), vec3a(0.0, s, s))
}

#[test]
fn what_only_one_size_has() {
    assert_checks!(by_functions_and_tuples(dvec3(-0.6, 0.25, 0.9), 0.7));
    assert_checks!(by_size(dvec2(0.3, -0.8), dvec3(-0.6, 0.25, 0.9), dvec4(0.7, 0.4, -0.1, 0.5)));
}

#[differentiable]
fn converted(u: DVec2, v: DVec3) -> f64 {
    let padded = Vec3A::from(v.as_vec3());
    let [x, y, _] = <[f32; 3]>::from(Vec3::from(padded * 2.0));
    (Vec2::from([x, y]) * u.as_vec2()).as_dvec2().element_sum() + padded.as_dvec3().z
}

#[test]
fn conversions_between_precisions() {
    let gradient = converted::grad(dvec2(0.5, -2.0), dvec3(3.0, 0.25, 1.0));
    assert_eq!(gradient, (dvec2(6.0, 0.5), dvec3(1.0, -4.0, 1.0)));
}

#[differentiable(order = 2)]
fn picked(u: DVec2, v: DVec3, w: DVec4) -> (DVec2, DVec3, DVec4) {
    let least = DVec3::select(v.cmplt(w.xyz()), v * u.x, w.wzy());
    (u.yx() * v.zz() * w.wx(), u.yxy() * v.zxy() * least, u.xxyx() * v.zyxz() * w.wwxz())
}

#[differentiable]
fn picked_in_single(v: Vec3A, w: Vec4) -> f32 {
    let mask = v.cmpgt(Vec3A::ZERO);
    Vec3A::select(mask, v.yxz(), v.zzy()).xyzz().dot(w.yxwz())
}

#[test]
fn swizzles_and_masks() {
    assert_checks!(picked(dvec2(0.3, -0.8), dvec3(-0.6, 0.25, 0.9), dvec4(0.7, 0.4, -0.1, 0.5)));
    let gradient = picked_in_single::grad(vec3a(3.0, -5.0, 7.0), vec4(1.0, 2.0, 4.0, 8.0));
    assert_eq!(gradient, (vec3a(0.0, 2.0, 13.0), vec4(7.0, -5.0, 7.0, 7.0)));
}

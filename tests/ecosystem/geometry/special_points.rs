//! The identity, a half turn and parallel vectors, where the libraries branch.

use super::support::*;
use glam::{DQuat, DVec3};
use nalgebra::*;
use pullback::prelude::*;
use std::f64::consts::PI;

type V3 = Vector3<f64>;

/// Each gives `w` back.
#[differentiable(order = 2)]
fn logarithms_of_exponentials(w: V3) -> [V3; 6] {
    let in_glam = DQuat::from_scaled_axis(DVec3::new(w.x, w.y, w.z)).to_scaled_axis();
    [
        UnitQuaternion::new(w).scaled_axis(),
        UnitQuaternion::new(w).ln().imag(),
        UnitQuaternion::new(w).powf(0.5).scaled_axis() * 2.0,
        Rotation3::new(w).scaled_axis(),
        UnitQuaternion::identity().slerp(&UnitQuaternion::new(w), 0.25).scaled_axis() * 4.0,
        Vector3::from(in_glam.to_array()),
    ]
}

#[test]
fn a_logarithm_undoes_an_exponential_at_every_angle() {
    for angle in [0.0, 1e-200, 1e-12, 1e-7, 1e-4, 0.01, 0.1, 1.0, PI - 0.01] {
        let w = U.normalize() * angle;
        for found in logarithms_of_exponentials::jvp(w, V).1 {
            assert!((found - V).norm() < 1e-9, "at {angle}: {found}");
        }
        let gradient = logarithms_of_exponentials::pullback(w).1([W; 6]);
        assert!((gradient - W * 6.0).norm() < 1e-9, "at {angle}: {gradient}");
        let bend = total::hvp(w, V);
        assert!(bend.norm() < 1e-6, "at {angle}: {bend}");
    }
}

#[differentiable(order = 2)]
fn total(w: V3) -> f64 {
    logarithms_of_exponentials(w).iter().map(|it| it.dot(&W)).sum()
}

#[differentiable(order = 2, wrt(w))]
fn turned(w: V3, v: V3) -> [V3; 2] {
    [UnitQuaternion::new(w) * v, Rotation3::new(w) * v]
}

#[test]
fn a_small_turn_is_a_cross_product() {
    assert_eq!(turned::jvp(V3::zeros(), V, W).1, [W.cross(&V); 2]);
    for w in [V3::zeros(), V3::x() * PI, U.normalize() * PI, V3::z() * 2.0 * PI] {
        assert_checks!(turned(w, V));
    }
}

#[differentiable(order = 2)]
fn between(u: V3, v: V3) -> [V3; 2] {
    let arc = DQuat::from_rotation_arc(
        DVec3::new(u.x, u.y, u.z).normalize(),
        DVec3::new(v.x, v.y, v.z).normalize(),
    );
    [UnitQuaternion::rotation_between(&u, &v).unwrap().imag(), arc.xyz().to_array().into()]
}

#[test]
fn the_turn_between_parallel_vectors() {
    let expected = U.cross(&W) / (4.0 * U.norm_squared());
    for found in between::jvp(U, U * 2.0, (V3::zeros(), W)).1 {
        assert!((found - expected).norm() < 1e-14, "{found}");
    }
}

#[differentiable]
fn angle(w: V3) -> f64 {
    UnitQuaternion::new(w).angle() + Rotation3::new(w).angle()
}

#[test]
fn the_angle_of_the_identity_has_a_zero_gradient_as_a_norm_does() {
    assert_eq!(angle::grad(V3::zeros()), V3::zeros());
}

#[differentiable]
fn first_of_scaled(v: DVec3, factors: DVec3) -> f64 {
    (v * factors).x + v.cross(factors).z
}

#[test]
fn an_infinity_that_no_result_reads_poisons_nothing() {
    let (v, factors) = (DVec3::new(1.0, 2.0, 3.0), DVec3::new(4.0, 5.0, f64::INFINITY));
    let expected = (DVec3::new(9.0, -4.0, 0.0), DVec3::new(-1.0, 1.0, 0.0));
    assert_eq!(first_of_scaled::grad(v, factors), expected);
}

//! Poses as constants, as fields, and under an optimiser.

use super::support::*;
use crate::counting::allocations_in;
use nalgebra::*;
use pullback::{prelude::*, step};

#[derive(Differentiable, Clone, PartialEq)]
#[differentiable(serde)]
struct Camera {
    pose: Isometry3<f32>,
    focal: f32,
}

#[differentiable(order = 2)]
fn reprojection(camera: &Camera, point: &Point3<f32>) -> f32 {
    let local = camera.pose * point;
    (local.coords.xy() * camera.focal / local.z - Vector2::new(0.1, 0.2)).norm_squared()
}

#[test]
fn a_pose_in_single_precision() {
    let camera = Camera { pose: Isometry3::new(V, U).cast(), focal: 1.5 };
    let point = Point3::new(0.3, -0.2, 4.0);
    assert_checks!(reprojection(&camera, &point));
    assert_eq!(allocations_in(|| reprojection::grad(&camera, &point)), 0);

    let (gradient, _) = reprojection::grad(&camera, &point);
    let stored = serde_json::to_string(&gradient).unwrap();
    assert_eq!(serde_json::from_str::<CameraTangent>(&stored).unwrap(), gradient);
}

#[differentiable(wrt(point))]
fn height(pose: &Isometry3<f64>, point: Point3<f64>) -> f64 {
    (pose * point).z + pose.inverse_transform_point(&point).z
}

#[test]
fn a_constant_pose_moves_a_varied_point() {
    let pose = Isometry3::new(V, U);
    let expected = pose.inverse() * Vector3::z() + pose * Vector3::z();
    assert!((height::grad(&pose, W.into()) - expected).norm() < 1e-14);
}

type Poses = (Isometry3<f64>, Rotation3<f64>, Similarity2<f64>, Rotation2<f64>, Unit<Vector3<f64>>);

#[differentiable(wrt(poses))]
fn misfit(poses: &Poses, goal: &Poses) -> f64 {
    let mut sum = (poses.4.into_inner() - goal.4.into_inner()).norm_squared();
    for point in [U, V, W, -U].map(Point3::from) {
        sum += (poses.0 * point - goal.0 * point).norm_squared();
        sum += (poses.1 * point - goal.1 * point).norm_squared();
        sum += (poses.2 * point.xy() - goal.2 * point.xy()).norm_squared();
        sum += (poses.3 * point.xy() - goal.3 * point.xy()).norm_squared();
    }
    sum
}

#[test]
fn steps_stay_on_the_manifold_and_reach_the_goal() {
    let poses = |w: Vector3<f64>| -> Poses {
        let similar = Similarity2::new(w.xy(), w.z, 1.0 + w.x);
        (
            Isometry3::new(w, w),
            Rotation3::new(w),
            similar,
            Rotation2::new(w.y),
            turn(w) * Vector3::x_axis(),
        )
    };
    let (mut found, goal) = (poses(Vector3::zeros()), poses(U));
    for _ in 0..400 {
        let gradient = misfit::grad(&found, &goal);
        step(&mut found, -0.04, &gradient);
        let lengths = [found.0.rotation.norm(), found.2.isometry.rotation.norm(), found.4.norm()];
        assert!(lengths.iter().all(|length| (length - 1.0).abs() < 1e-14));
        assert!(found.1.matrix().is_orthogonal(1e-13) && found.3.matrix().is_orthogonal(1e-13));
    }
    assert!(misfit(&found, &goal) < 1e-8, "{}", misfit(&found, &goal));
}

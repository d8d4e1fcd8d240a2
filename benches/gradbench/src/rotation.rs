//! Rotation by an axis and an angle, for ba and ht.

use pullback::prelude::*;
use std::array;

pub type Vec3 = [f64; 3];

#[differentiable(forward)]
fn dot(a: Vec3, b: Vec3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiable(forward)]
fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Rodrigues' formula: turns `point` around `rotation`, by that vector's length.
#[differentiable(forward)]
pub fn rotate(rotation: Vec3, point: Vec3) -> Vec3 {
    let angle = dot(rotation, rotation).sqrt();
    if angle == 0.0 {
        // There is no axis, but the first-order term has the right derivative.
        let across = cross(rotation, point);
        return array::from_fn(|i| point[i] + across[i]);
    }
    let axis = rotation.map(|e| e / angle);
    let (sin, cos) = angle.sin_cos();
    let across = cross(axis, point);
    let along = dot(axis, point) * (1.0 - cos);
    array::from_fn(|i| point[i] * cos + across[i] * sin + axis[i] * along)
}

//! Inputs with no symmetry.

use nalgebra::*;

pub(crate) use crate::matrices::support::assert_checks;

pub const U: Vector3<f64> = Vector3::new(0.3, -0.8, 0.5);
pub const V: Vector3<f64> = Vector3::new(-0.6, 0.2, 0.9);
pub const W: Vector3<f64> = Vector3::new(0.7, 0.4, -0.1);

pub fn turn(scaled_axis: Vector3<f64>) -> UnitQuaternion<f64> {
    UnitQuaternion::new(scaled_axis)
}

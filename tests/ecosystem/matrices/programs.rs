//! Programs as they are written in robotics, graphics and estimation.

use super::support::{assert_checks, fixed};
use nalgebra::*;
use pullback::prelude::*;

#[derive(Clone, Differentiable)]
pub struct Camera {
    pub rotation: Vector3<f64>,
    pub centre: Point3<f64>,
    pub focal: f64,
}

#[differentiable(order = 2)]
impl Camera {
    fn turned(&self) -> Matrix3<f64> {
        let angle = self.rotation.norm();
        let k = (self.rotation / angle).cross_matrix();
        Matrix3::identity() + angle.sin() * k + (1.0 - angle.cos()) * k * k
    }

    pub fn project(&self, point: &Point3<f64>) -> Vector2<f64> {
        let seen = self.turned() * (point - self.centre);
        self.focal * Vector2::new(seen.x, seen.y) / seen.z
    }
}

pub fn camera() -> Camera {
    Camera { rotation: fixed(0) * 0.2, centre: Point3::new(0.1, -0.2, -4.0), focal: 1.5 }
}

#[test]
fn a_camera_projects_a_point() {
    camera().project_check(&Point3::new(0.3, 0.4, 0.5)).assert_passed();
}

/// The negative log likelihood of the positions, for a body of constant velocity.
#[differentiable(order = 2, wrt(noise, start))]
pub fn kalman(noise: Vector2<f64>, start: Vector4<f64>, positions: &[Vector2<f64>]) -> f64 {
    let mut motion = Matrix4::<f64>::identity();
    motion.fixed_view_mut::<2, 2>(0, 2).fill_diagonal(0.1);
    let sensor = Matrix2x4::<f64>::identity();
    let (mut mean, mut covariance, mut loss) = (start, Matrix4::<f64>::identity(), 0.0);
    for position in positions {
        mean = motion * mean;
        covariance = motion * covariance * motion.transpose() + Matrix4::identity() * noise.x.exp();
        let residual = position - sensor * mean;
        let spread = sensor * covariance * sensor.transpose()
            + Matrix2::from_diagonal_element(noise.y.exp());
        let factors = spread.cholesky().unwrap();
        loss += 0.5 * (residual.dot(&factors.solve(&residual)) + factors.ln_determinant());
        let gain = covariance * sensor.transpose() * spread.try_inverse().unwrap();
        mean += gain * residual;
        covariance -= gain * sensor * covariance;
    }
    loss
}

#[test]
fn a_kalman_filter_has_a_likelihood() {
    let positions = [0, 1, 2, 3].map(fixed::<2, 1>);
    assert_checks!(kalman(Vector2::new(-1.0, -0.5), fixed(4), &positions));
}

#[differentiable(order = 2)]
fn pull<const N: usize>(force: &mut SVector<f64, N>, offset: SVector<f64, N>) {
    *force += offset.normalize() * (offset.norm() - 1.0);
}

#[differentiable(order = 2)]
fn chain(nodes: &[Vector2<f64>]) -> (Vec<Vector2<f64>>, Vector2<f64>) {
    let mut forces = vec![Vector2::zeros(); nodes.len()];
    for i in 1..nodes.len() {
        pull(&mut forces[i], nodes[i - 1] - nodes[i]);
        pull(&mut forces[i - 1], nodes[i] - nodes[i - 1]);
    }
    let centre: Vector2<f64> = nodes.iter().sum();
    let moment =
        nodes.iter().zip(&forces).map(|(node, force)| force * node.x).sum::<Vector2<f64>>();
    (forces, moment - centre)
}

#[test]
fn springs_sum_their_forces() {
    assert_checks!(chain(&[0, 1, 2].map(fixed::<2, 1>)));
    assert_checks!(chain(&[]));
}

#[differentiable(order = 2)]
fn angle<T: RealField + Copy>(a: Vector3<T>, b: &Vector3<T>) -> T {
    let sine = (a * a.x).cross(b).norm();
    sine.atan2(a.dot(b)) * a.abs().y.sqrt() + T::one()
}

#[test]
fn code_may_be_generic_over_a_real_field() {
    assert_checks!(angle(fixed(0), &fixed(1)));
    assert_checks!(angle(fixed::<3, 1>(0).cast::<f32>(), &fixed::<3, 1>(1).cast::<f32>()));
}

#[differentiable(order = 2)]
fn relaxed(a: &Matrix2<f64>, b: Vector2<f64>) -> f64 {
    let (mut x, mut residual) = (Vector2::zeros(), b);
    while residual.amax() > 1e-3 {
        x += residual * 0.3;
        residual = b - a * x;
    }
    x[x.imax()]
}

#[test]
fn a_condition_can_inspect_a_mutable_matrix() {
    assert_checks!(relaxed(&fixed(0), fixed(1)));
}

//! Second order at the kinks of other crates' functions, and at the ends of their range.

use crate::smooth::smooth;
use glam::{DQuat, DVec2, DVec3, Vec2};
use nalgebra::{DVector, Matrix2, Point2, Rotation3, UnitQuaternion, Vector2, Vector3};
use pullback::prelude::*;

/// That of `x² + y²`.
const ROUND: [f64; 3] = [2.0, 0.0, 2.0];

smooth! {
    norm: |x, y| (-0.5 * Vector2::new(x, x + y).norm().powi(2)).exp() => [-2.0, -1.0, -1.0];
    dynamic_norm: |x, y| DVector::from_vec(vec![x, y, 0.0]).magnitude().powi(2) => ROUND;
    metric_distance: |x, y| Vector2::new(1.0 + x, 2.0).metric_distance(&Vector2::new(1.0, 2.0 + y)).powi(2) => ROUND;
    points: |x, y| nalgebra::distance(&Point2::new(x, 1.0), &Point2::new(0.0, 1.0 + y)).powi(2) => ROUND;
    absolute: |x, y| Matrix2::new(x, 1.0, y, -2.0).abs().norm_squared() => ROUND;
    lp_norms: |x, y| Vector2::new(x, y).lp_norm(2).powi(2) + (Vector2::new(x, 1.0).lp_norm(1) - 1.0).powi(2)
        => [4.0, 0.0, 2.0];
    extremes: |x, y| Vector2::new(x, y).max() * Vector2::new(x, y).min() => [0.0, 1.0, 0.0];
    sizes: |x, y| Vector2::new(x, y).amax().powi(2) + x.abs().min(y.abs()).powi(2)
        + Vector2::new(x, 1.0).amin().powi(2) => [4.0, 0.0, 2.0];
    least_size: |x, y| Vector2::new(x, y).amin().powi(2) + Vector2::new(y, x).amax().powi(2) => ROUND;
    opposite_sizes: |x, y| Vector2::new(1.0 + x, y - 1.0).amax() * Vector2::new(1.0 + x, y - 1.0).amin()
        => [0.0, -1.0, 0.0];
    parallel_vectors: |x, y| Vector3::new(x, 0.0, 1.0 + y).angle(&Vector3::new(0.0, 2.0 * y, 2.0)).powi(2) => ROUND;
    opposite_vectors: |x, y| Vector3::new(0.0, 0.0, -1.0).angle(&Vector3::new(x, y, 1.0)).cos() => [1.0, 0.0, 1.0];
    quaternion_angle: |x, y| UnitQuaternion::from_scaled_axis(Vector3::new(x, y, 0.0)).angle().powi(2) => ROUND;
    quaternion_angle_to: |x, y| {
        let from = UnitQuaternion::from_euler_angles(x, 0.0, 0.0);
        from.angle_to(&UnitQuaternion::from_euler_angles(0.0, y, 0.0)).powi(2)
    } => ROUND;
    rotation_angle: |x, y| Rotation3::new(Vector3::new(x, y, 0.0)).angle().powi(2) => ROUND;

    glam_length: |x, y| DVec2::new(x, y).length().powi(2) => ROUND;
    glam_distance: |x, y| DVec3::new(x, 1.0, 2.0).distance(DVec3::new(0.0, 1.0 + y, 2.0)).cos() => [-1.0, 0.0, -1.0];
    glam_single: |x, y| f64::from(Vec2::new(x as f32, y as f32).length().powi(2)) => ROUND;
    glam_entries: |x, y| {
        let v = DVec2::new(x, y);
        v.abs().length_squared() + v.max_element() * v.min_element()
            + (v.clamp(DVec2::ZERO, DVec2::ONE) + v.min(DVec2::ZERO)).length_squared()
    } => [4.0, 1.0, 4.0];
    glam_lengths: |x, y| DVec2::new(x, y).length() * DVec3::new(3.0 * y, 0.0, 3.0 * x).length() => [6.0, 0.0, 6.0];
    glam_signs: |x, y| {
        let v = DVec2::new(x, -y);
        (v.signum() * v.abs()).element_product() + v.abs().copysign(v).x.exp()
    } => [1.0, -1.0, 0.0];
    glam_angle: |x, y| DVec3::new(x, y, 1.0).angle_between(DVec3::Z).powi(2) => ROUND;
    glam_quaternion_angle: |x, y| DQuat::from_rotation_x(x).angle_between(DQuat::from_rotation_y(y)).powi(2) => ROUND;

    libm_softplus: |x, y| libm::fmax(x, y) + libm::log1p(libm::exp(-libm::fabs(x - y))) => [0.25, -0.25, 0.25];
    libm_lengths: |x, y| libm::hypot(x, y) * libm::hypot(y, x) + libm::cos(libm::sqrt(x * x + y * y)) => [1.0, 0.0, 1.0];
    libm_sides: |x, y| libm::fdim(x, y).powi(2) + libm::fmin(x - y, 0.0).powi(2) => [2.0, -2.0, 2.0];
}

/// Each is straight in `x`, with `t = exp(x)`, so that only the square beside it curves.
macro_rules! straight {
    ($($name:ident: $x:literal, |$t:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(order = 2)]
            fn f(x: f64) -> f64 {
                let $t = x.exp();
                0.5 * x * x + $body
            }
            let found = f::hvp($x, 1.0);
            assert!((found - 1.0).abs() < 1e-9, "{found}");
        }
    )*};
}

straight! {
    libm_logarithms: 600.0, |t| libm::log(t) + libm::log1p(t) + libm::log2(libm::sqrt(t));
    gamma_near_its_pole: -300.0, |t| libm::log(libm::tgamma(t)) + libm::lgamma(t * t);
    bessel_near_its_pole: -600.0, |t| libm::y0(t) + libm::log(-libm::y1(libm::sqrt(t)));
    entrywise_quotient: -300.0, |t| Vector2::new(1.0, 2.0).component_div(&Vector2::new(t, t)).x.ln();
    short_direction: -300.0, |t| Vector2::new(t, 2.0 * t).normalize().x + Vector2::new(t, t).norm().ln();
    short_glam_direction: -300.0, |t| DVec2::new(t, 2.0 * t).normalize().x + DVec2::new(t, t).length().ln();
    small_matrix: -300.0, |t| {
        let m = Matrix2::new(2.0, 1.0, 1.0, 3.0) * t;
        m.determinant().ln() + m.try_inverse().unwrap()[(0, 0)].ln() + m.cholesky().unwrap().l()[(1, 1)].ln()
    };
}

#[test]
fn the_tangent_of_a_slope_may_be_out_of_range() {
    #[differentiable(order = 2)]
    fn f(x: f64) -> [f64; 4] {
        let (m, v) = (Matrix2::new(2.0, 1.0, 1.0, 3.0) * x, Vector2::new(1.0, 1.0));
        [
            m.try_inverse().unwrap()[(0, 0)].ln(),
            m.lu().solve(&v).unwrap().x.ln(),
            (v / x).x.ln(),
            -(v * x).lp_norm(2).ln(),
        ]
    }
    // Each is `-ln x` and a constant.
    for x in [1e-120, 1e120] {
        let found = f::hvp(x, 1.0) * x * x;
        assert!((found - 4.0).abs() < 1e-12, "{found}");
    }
}

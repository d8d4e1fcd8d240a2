//! A factor that is exactly zero gives zero, and long sums keep their digits.

use nalgebra::*;
use pullback::prelude::*;

/// Each way gives the sum of `x`, and throws away what it computes from `bad`.
#[differentiable(order = 2, wrt(x))]
fn squared_sum(x: &Vector2<f64>, bad: f64, way: usize) -> f64 {
    let rows = Matrix2::new(1.0, 1.0, bad, 0.0);
    let sum = match way {
        0 => (rows * x)[0],
        1 => (rows.add_scalar(x[0] * 0.0) * x)[0],
        2 => rows.transpose().tr_mul(x)[0],
        3 => Vector3::new(bad, x[0], x[1]).cross(&Vector3::new(bad, -1.0, 1.0))[0],
        4 => {
            let lower = Matrix2::new(1.0, 0.0, bad, bad).add_scalar(x[0] * 0.0);
            lower.solve_lower_triangular(&Vector2::repeat(x.sum())).unwrap()[0]
        }
        _ => {
            // Small, and then large enough to go by blocks.
            let side = if way == 5 { 3 } else { 8 };
            let (mut left, mut right) =
                (DMatrix::repeat(side, side, 1.0), DMatrix::zeros(side, side));
            left[(1, 0)] = bad;
            right[(0, 0)] = x[0];
            right[(1, 0)] = x[1];
            (left * right)[(0, 0)]
        }
    };
    sum * sum
}

#[test]
fn what_is_thrown_away_spoils_no_mode() {
    let x = Vector2::new(2.0, 3.0);
    for bad in [f64::NAN, f64::INFINITY] {
        for way in 0..7 {
            assert_eq!(
                squared_sum::value_and_grad(&x, bad, way),
                (25.0, Vector2::repeat(10.0)),
                "{way}"
            );
            assert_eq!(squared_sum::jvp(&x, bad, way, &Vector2::x()).1, 10.0, "{way}");
            assert_eq!(
                squared_sum::hvp(&x, bad, way, &Vector2::x()),
                Vector2::repeat(2.0),
                "{way}"
            );
        }
    }
}

#[differentiable(forward, wrt(x))]
fn root_of_product(x: &Vector2<f64>, weights: &Vector2<f64>) -> f64 {
    x.dot(weights).sqrt()
}

#[test]
fn a_zero_factor_meets_an_infinite_one() {
    let x = Vector2::x();
    assert_eq!(root_of_product::grad(&x, &Vector2::y()), Vector2::new(0.0, f64::INFINITY));
    let tangent = Vector2::new(f64::INFINITY, 0.0);
    assert_eq!(root_of_product::jvp(&x, &Vector2::y(), &tangent).1, 0.0);
}

#[differentiable]
fn tenths(weights: &Vector3<f32>, count: usize) -> f32 {
    let scaled = DVector::repeat(count, 1.0) * weights[0];
    let product = DMatrix::repeat(count, 1, 1.0) * DVector::repeat(1, weights[1]);
    0.1 * (scaled + product + DVector::repeat(count, weights[2])).sum()
}

#[test]
fn long_sums_in_single_precision() {
    let gradient = tenths::grad(&Vector3::zeros(), 400_000);
    assert!(gradient.add_scalar(-4e4).amax() < 1.0, "{gradient}");
}

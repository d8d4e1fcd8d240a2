//! Static sizes allocate nothing.

use super::programs::{camera, kalman};
use super::support::fixed;
use crate::counting::allocations_in;
use nalgebra::{Point3, SMatrix, Vector2};
use pullback::prelude::*;

/// Those of the first call on a new thread, and of the third.
fn allocations<T>(run: impl Fn() -> T + Sync) -> [usize; 2] {
    let count = || allocations_in(&run);
    let [first, _, third] =
        std::thread::scope(|scope| scope.spawn(|| [count(), count(), count()]).join().unwrap());
    [first, third]
}

#[test]
fn code_without_loops_never_allocates_at_first_order() {
    let (camera, point) = (camera(), Point3::new(0.3, 0.4, 0.5));
    let (by_camera, by_point) = camera.project_grad(&point);
    assert_eq!(allocations(|| camera.project_grad(&point)), [0, 0]);
    assert_eq!(allocations(|| camera.project_jvp(&point, (&by_camera, &by_point))), [0, 0]);
    assert_eq!(allocations(|| camera.project_hvp(&point, (&by_camera, &by_point)))[1], 0);
}

#[test]
fn a_loop_reuses_the_memory_of_earlier_calls() {
    let (noise, start, positions) =
        (Vector2::new(-1.0, -0.5), fixed(4), [0, 1, 2, 3].map(fixed::<2, 1>));
    assert_eq!(allocations(|| kalman::grad(noise, start, &positions))[1], 0);
    assert_eq!(allocations(|| kalman::jvp(noise, start, &positions, (noise, start)))[1], 0);
    assert_eq!(allocations(|| kalman::hvp(noise, start, &positions, (noise, start)))[1], 0);
}

#[differentiable(forward, wrt(a))]
fn wide(a: &SMatrix<f64, 7, 7>, b: &SMatrix<f64, 7, 7>) -> f64 {
    (a * b).row_mean().sum() + b.tr_mul(a)[(0, 1)]
}

#[test]
fn nor_does_a_product_too_large_to_unroll() {
    let (a, b) = (fixed(1), fixed::<7, 7>(2));
    let expected =
        SMatrix::from_fn(|i, j| b.row(j).sum() / 7.0 + if j == 1 { b[(i, 0)] } else { 0.0 });
    assert!((wide::grad(&a, &b) - expected).norm() < 1e-14);
    assert_eq!(allocations(|| wide::grad(&a, &b)), [0, 0]);
}

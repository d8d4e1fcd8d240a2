//! The methods that give a number, and those that update a matrix in place.

use super::support::{assert_checks, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn numbers(a: &DVector<f64>, b: &DVector<f64>) -> [f64; 11] {
    let (extremes, norms) = ([a.max(), a.min(), a.amax(), a.amin()], [a.lp_norm(1), a.lp_norm(3)]);
    let [max, min, amax, amin] = extremes;
    let (angle, distance) = (a.angle(b), a.metric_distance(b));
    [
        max,
        min,
        amax,
        amin,
        norms[0],
        norms[1],
        a.variance(),
        a.product(),
        angle,
        distance,
        b.lp_norm(2),
    ]
}

#[test]
fn numbers_of_vectors() {
    assert_checks!(numbers(&vector(4, 0), &vector(4, 1)));
    assert_checks!(numbers(&-vector(4, 0), &vector(4, 1)));
}

#[test]
fn numbers_at_special_points() {
    let along = (&dvector![1.0, 2.0, 4.0], &DVector::zeros(3));
    let slopes = |a: DVector<f64>| numbers::jvp(&a, &dvector![1.0, 0.0, 0.0], along).1;
    assert_eq!(slopes(DVector::zeros(3))[..9], [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(slopes(dvector![1.0, 0.0, 0.0])[8..10], [0.0, 0.0]);
    assert_eq!(slopes(dvector![3.0, 0.0, 5.0])[7], 30.0);
    // The cosine of this angle is 1.
    assert!((slopes(dvector![1.0, 1e-10, 0.0])[8] - 2.0).abs() < 1e-9);
}

#[differentiable(order = 2)]
fn updated(
    m: &DMatrix<f64>,
    v: &DVector<f64>,
    [a, b]: [f64; 2],
) -> (DMatrix<f64>, DVector<f64>, f64) {
    let (mut n, mut w) = (m.transpose(), v.clone());
    n.set_diagonal(v);
    n.gemm(a, m, m, b);
    n.component_mul_assign(m);
    n.scale_mut(a);
    w.gemv(b, &n, v, 0.5);
    w.axpy(2.0, v, a);
    w.component_div_assign(v);
    w.unscale_mut(b);
    let norm = w.normalize_mut() * n.row_mut(1).normalize_mut();
    n.row_mut(0).scale_mut(norm);
    n.column_mut(1).axpy(a, v, b);
    (n.kronecker(&m.rows(0, 1)), w, norm)
}

#[test]
fn updates_in_place() {
    assert_checks!(updated(&matrix(2, 2, 0), &vector(2, 1), [0.7, -1.3]));
    assert_checks!(updated(&matrix(3, 3, 0), &vector(3, 1), [-0.4, 1.0]));
}

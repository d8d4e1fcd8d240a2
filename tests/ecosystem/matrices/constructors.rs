//! Matrices made of numbers, lists and other matrices, and lists made of matrices.

use super::support::{assert_checks, fixed, vector};
use nalgebra::*;
use pullback::prelude::*;

type Vec3 = Vector3<f64>;

#[differentiable(order = 2)]
fn static_sizes(x: &[f64], v: Vec3) -> ([Matrix2x3<f64>; 9], [Vec3; 3]) {
    let (a, b) = (x[0] * x[1], v.z);
    let matrices = [
        Matrix2x3::new(a, b, 1.0, v.x, x[5], a),
        Matrix2x3::from_row_slice(x),
        Matrix2x3::from_column_slice(x),
        Matrix2x3::from_vec(x.to_vec()),
        Matrix2x3::from_element(a) + Matrix2x3::from_diagonal_element(b),
        Matrix2x3::from_fn(|i, j| x[i] * v[j]),
        Matrix2x3::from_rows(&[v.transpose(), RowVector3::new(a, 0.0, b)]),
        Matrix2x3::from([[a, b], [x[2], 0.0], [x[3], x[4]]]),
        matrix![a, b, 2.0; x[3], x[2], v.y] * Matrix3::from_diagonal(&v),
    ];
    let columns = Matrix3::from_columns(&[v, Vec3::new(v.y, v.x, 0.0), Vec3::repeat(a)]);
    (
        matrices,
        [columns * v, [b, a, 1.0].into(), point![a, 0.5, b] - Point3::from(vector![b, b, a])],
    )
}

#[test]
fn static_constructors() {
    assert_checks!(static_sizes(vector(6, 0).as_slice(), fixed(1)));
}

#[differentiable(order = 2)]
fn dynamic_sizes(x: &[f64], v: &DVector<f64>) -> ([DMatrix<f64>; 7], DVector<f64>, Matrix3xX<f64>) {
    let n = v.len();
    let (rows, _) = v.shape();
    let matrices = [
        DMatrix::from_row_slice(2, n, x),
        DMatrix::from_column_slice(2, rows, x),
        DMatrix::from_vec(n, 2, x.to_vec()) + DMatrix::from_element(n, 2, x[0]),
        DMatrix::from_fn(2, n, |i, j| x[i] * v[j]),
        DMatrix::identity(n, n) * x[1] + DMatrix::from_diagonal(v),
        DMatrix::from_columns(&[v.clone(), v * x[2]]),
        dmatrix![x[0], 1.0, x[1]; v[2], x[3], x[2]],
    ];
    let squares = DVector::from_vec(v.iter().map(|it| it * it).collect());
    let listed = DVector::from(x[..3].to_vec()) + dvector![x[4], 0.0, v[0]] + DVector::zeros(n);
    let cubes = DVector::from_iterator(n, v.iter().zip(x).map(|(a, b)| a * a * b));
    (matrices, squares + listed + cubes, Matrix3xX::from_row_slice(x))
}

#[test]
fn dynamic_constructors() {
    assert_checks!(dynamic_sizes(vector(6, 0).as_slice(), &vector(3, 1)));
}

#[differentiable(order = 2)]
fn lists(m: Matrix2x3<f64>, v: Vec3) -> ([[f64; 2]; 3], [f64; 3], Vec<f64>) {
    let rounded = v.cast::<f64>();
    (m.into(), rounded.into(), (m * v.x).as_slice()[1..5].to_vec())
}

#[test]
fn conversions_go_column_by_column() {
    assert_checks!(lists(fixed(0), fixed(1)));
}

#[differentiable(forward)]
fn narrowed(v: Vector2<f64>) -> f32 {
    v.cast::<f32>().dot(&Vector2::new(2.0, -3.0))
}

#[test]
fn a_cast_converts_the_derivative() {
    assert_eq!(narrowed::grad(fixed(0)), Vector2::new(2.0, -3.0));
    assert_eq!(narrowed::jvp(fixed(0), Vector2::new(1.0, 2.0)).1, -4.0);
}

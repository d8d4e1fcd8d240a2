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

#[derive(Clone, Differentiable)]
struct Fields {
    a: f64,
    list: Vec<f64>,
    column: Vec3,
    columns: [Vec3; 2],
    count: usize,
}

mod own {
    pub struct Point2(pub usize);

    impl Point2 {
        pub fn new(i: usize, j: usize) -> Self {
            Point2(i + j)
        }

        pub fn from_element(i: usize) -> Self {
            Point2(i)
        }
    }
}

#[differentiable(order = 2)]
fn from_fields(it: &Fields) -> f64 {
    let listed = Vec3::new(it.a, it.a, it.column.x) + Vector3::from_column_slice(&it.list);
    let joined = Matrix3::from_diagonal(&it.column) * Matrix3x2::from_columns(&it.columns);
    let filled = DMatrix::from_element(it.count, 2, it.a).sum() * Point2::new(it.a, it.a).y;
    let count = own::Point2::new(it.count, it.count).0 + own::Point2::from_element(it.count).0;
    listed.norm_squared() * joined.sum() + filled * count as f64
}

#[test]
fn fields_may_go_to_a_matrix_or_to_its_namesake() {
    let (column, columns) = (fixed(0), [fixed(1), fixed(2)]);
    assert_checks!(from_fields(&Fields {
        a: 0.7,
        list: vec![0.3, 1.1, -0.4],
        column,
        columns,
        count: 3
    }));
}

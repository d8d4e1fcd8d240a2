//! Arithmetic on mutable views, whose adjoints are strided parts of their matrix's.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn updated(mut m: DMatrix<f64>, v: &DVector<f64>, s: f64) -> DMatrix<f64> {
    let mut c = m.column_mut(1);
    c *= s;
    c += v;
    c.axpy(s, v, 0.5);
    let n = c.normalize_mut();
    c /= n * c.dot(v);
    c -= v * c[2];
    let mut block = m.view_mut((1, 1), (2, 3));
    block *= 2.0;
    block[(1, 2)] *= block[1];
    block[4] = block.sum();
    block /= block.norm();
    m.row_mut(0).scale_mut(n);
    m
}

#[differentiable(order = 2)]
fn read(mut m: Matrix3x4<f64>) -> ([f64; 9], [RowVector4<f64>; 2], Matrix3x4<f64>) {
    let mut r = m.row_mut(1);
    r *= r[3];
    let (a, b, c) = (r.norm_squared(), r.magnitude(), r.magnitude_squared());
    let numbers = [a, b, c, r.mean(), r.variance(), r.max(), r.min(), r.amax(), r.amin()];
    let rows = [r.clone_owned(), r.normalize()];
    let mut corner = m.fixed_view_mut::<2, 2>(1, 2);
    corner += Matrix2::from_element(a);
    (numbers, rows, m)
}

#[test]
fn operators_indices_and_reads() {
    assert_checks!(updated(matrix(3, 4, 0), &vector(3, 1), 0.7));
    assert_checks!(read(fixed(0)));
}

#[derive(Clone, Differentiable)]
struct Table {
    cells: DMatrix<f64>,
    scales: DVector<f64>,
}

#[differentiable(order = 2)]
fn by_lines(table: &Table, other: &DMatrix<f64>) -> DMatrix<f64> {
    let mut table = table.clone();
    for mut column in table.cells.column_iter_mut() {
        let mean = column.sum() / column.len() as f64;
        column.add_scalar_mut(-mean);
        column *= column.dot(&table.scales);
    }
    for (mut row, scale) in table.cells.row_iter_mut().zip(table.scales.iter()).skip(1) {
        row /= *scale;
        for j in 1..row.ncols() {
            row[j] += row[j - 1].sin() * row[(0, j)];
        }
    }
    let mut lower = table.cells.rows_mut(1, 2);
    lower.column_iter_mut().enumerate().for_each(|(j, mut column)| column += other.column(j));
    let mut first = table.cells.column_mut(0);
    first.scale_mut(table.scales[1]);
    first /= first.norm();
    let mut m = table.cells;
    let total: f64 = m.columns_mut(1, 2).row_iter_mut().map(|mut row| row.normalize_mut()).sum();
    m * total
}

#[differentiable(order = 2)]
fn scaled<T: RealField + Copy>(mut m: Matrix2x3<T>, by: T) -> T {
    for mut row in m.row_iter_mut() {
        row *= by;
        row[1] = by;
    }
    m.sum()
}

#[test]
fn mutable_rows_and_columns() {
    let table = Table { cells: matrix(3, 4, 0), scales: vector(3, 1) };
    assert_checks!(by_lines(&table, &matrix(2, 4, 2)));
    let m = matrix![1.0_f32, 2.0, 3.0; 4.0, 5.0, 6.0];
    assert_eq!(scaled::grad(m, 0.5), (matrix![0.5, 0.0, 0.5; 0.5, 0.0, 0.5], 16.0));
    assert_eq!(scaled::jvp(m, 0.5, (m, 1.0)), (8.0, 23.0));
    assert_eq!(scaled::hvp(m, 0.5, (m, 0.0)), (Matrix2x3::zeros(), 14.0));
}

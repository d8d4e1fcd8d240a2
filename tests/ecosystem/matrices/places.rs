//! Indices, names, loops, views and writes. Many of these methods have namesakes on slices and
//! ndarray's arrays, where the order is another.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn named(mut m: Matrix2x3<f64>, mut v: Vector4<f64>) -> (Matrix2x3<f64>, Vector4<f64>) {
    m.m12 = m.m23 * v.w;
    m[(1, 0)] *= m[3];
    m[4] += v.z * m.m21;
    let at = (0, 0);
    v.x = v.y * m[at];
    v[1] = 0.0;
    (m, v)
}

#[test]
fn entries_by_name_and_index() {
    assert_checks!(named(fixed(0), fixed(1)));
}

#[differentiable]
fn weighted(m: &DMatrix<f64>) -> f64 {
    m.iter().enumerate().map(|(at, entry)| at as f64 * entry).sum()
}

#[test]
fn iteration_is_column_major() {
    assert_eq!(weighted::grad(&matrix(2, 3, 0)), dmatrix![0.0, 2.0, 4.0; 1.0, 3.0, 5.0]);
}

#[derive(Clone, Differentiable)]
struct Holder {
    grid: DMatrix<f64>,
}

#[differentiable(order = 2)]
fn ends(x: &[f64]) -> f64 {
    x[1] * x[x.len() - 2]
}

#[differentiable(order = 2)]
fn traversed(holder: &Holder, v: &DVector<f64>) -> (DMatrix<f64>, [f64; 6]) {
    let mut m = holder.grid.clone();
    for (entry, factor) in m.iter_mut().rev().zip(v.iter()) {
        *entry *= factor;
    }
    m.as_mut_slice()[1] *= v[0];
    let (mut running, mut by_lines, mut indexed) = (0.0, 0.0, 0.0);
    for entry in &m {
        running = 0.5 * running + entry * entry;
    }
    for (i, row) in m.row_iter().enumerate() {
        by_lines += row.dot(&v.transpose()) * row[i];
    }
    for i in 0..m.nrows() {
        for j in 0..m.ncols() {
            indexed += m[(i, j)] * v[j] * m[i + j];
        }
    }
    let longest = m.column_iter().map(|column| column.norm()).fold(0.0, f64::max);
    let strided = m.row(1).iter().skip(1).zip(m.column(2).iter()).map(|(a, b)| a * b * b).sum();
    let sliced = ends(holder.grid.as_slice()) * ends(m.as_slice()) + m.len() as f64;
    (m, [running, by_lines, indexed, longest, strided, sliced])
}

#[test]
fn loops_and_slices() {
    assert_checks!(traversed(&Holder { grid: matrix(2, 3, 0) }, &vector(3, 1)));
}

#[differentiable(order = 2)]
fn spread(line: DVectorView<f64>) -> f64 {
    line[0] * line.sum()
}

#[differentiable(order = 2)]
fn viewed(m: &Matrix3x4<f64>, d: &DMatrix<f64>) -> ([Matrix2<f64>; 2], [DMatrix<f64>; 3], f64) {
    let block = m.fixed_view::<2, 2>(1, 2);
    let nested = m.fixed_rows::<2>(1).fixed_columns::<2>(1).into_owned();
    let dynamic = [
        d.rows(1, 2).into_owned(),
        d.columns(2, 1).clone_owned(),
        d.view((1, 0), (2, 3)) * d.rows(0, 3),
    ];
    let mixed = (m.row(2) * d.row(1).transpose())[0] + m.column(3).y * spread(d.column(1));
    ([block * nested, block + block.transpose()], dynamic, mixed + block[(0, 1)] * block[1])
}

#[test]
fn shared_views() {
    assert_checks!(viewed(&fixed(0), &matrix(3, 4, 1)));
}

#[differentiable(order = 2)]
fn assembled(r: &Matrix3<f64>, t: Vector3<f64>) -> Matrix4<f64> {
    let mut pose = Matrix4::identity();
    pose.fixed_view_mut::<3, 3>(0, 0).copy_from(r);
    pose.fixed_view_mut::<3, 1>(0, 3).copy_from(&t);
    pose *= pose;
    let mut lower = pose.fixed_rows_mut::<2>(2);
    lower.fixed_columns_mut::<2>(1).fill_diagonal(t.x * t.y);
    pose.row_mut(1).columns_mut(1, 2).fill(0.0);
    pose.rows_mut(2, 1).columns_mut(0, 1).fill(t.z);
    pose.swap((0, 3), (2, 0));
    pose
}

#[differentiable(order = 2)]
fn overwritten(mut m: DMatrix<f64>, v: &DVector<f64>) -> [DMatrix<f64>; 2] {
    let mut other = DMatrix::zeros(3, 4);
    other.fill(v[2]);
    other.set_column(1, &(v * m[(2, 1)]));
    other.set_row(2, &m.row(0));
    other.swap_rows(0, 2);
    other.swap_columns(3, 1);
    m.view_mut((1, 1), (1, 3)).copy_from_slice(v.as_slice());
    m.column_mut(0).copy_from(&other.column(3));
    m.fill_row(0, other.sum());
    m.fill_column(3, 1.0);
    [m, other]
}

#[test]
fn writes_replace_the_derivative() {
    assert_checks!(assembled(&fixed(0), fixed(1)));
    assert_checks!(overwritten(matrix(3, 4, 0), &vector(3, 1)));
}

#[derive(Clone, Differentiable)]
struct Joint {
    at: Point3<f64>,
}

#[differentiable(order = 2)]
fn area(v: &Vector3<f64>) -> f64 {
    v.x * v.y
}

#[differentiable(order = 2)]
#[allow(clippy::clone_on_copy)]
fn by_both_names(t: f64) -> f64 {
    let mut joint = Joint { at: Point3::new(t, t * t, 1.0) };
    let before = joint.at.coords.clone();
    joint.at.x = 5.0 * t;
    let after = joint.at.coords;
    area(&before) + area(&after) + joint.at.x
}

#[test]
fn the_coords_of_a_point_overlap_its_x() {
    // It is `6t³ + 5t`.
    assert_eq!(by_both_names::grad(2.0), 77.0);
    assert_eq!(by_both_names::jvp(2.0, 1.0), (58.0, 77.0));
}

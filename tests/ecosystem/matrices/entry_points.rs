//! Shapes and the order of floats, where a caller meets them.

use super::support::{fixed, matrix};
use nalgebra::*;
use ndarray::array;
use pullback::prelude::*;
use pullback::{check, flatten, step, unflatten};

#[differentiable(order = 2)]
fn corner(m: &DMatrix<f64>) -> DMatrix<f64> {
    m.view((0, 0), (2, 2)).transpose() * m[(0, 1)]
}

fn numbers() -> DMatrix<f64> {
    dmatrix![1.0, 2.0, 3.0; 4.0, 5.0, 6.0]
}

#[test]
fn results_have_their_full_shape() {
    let m = numbers();
    assert_eq!(corner::grad(&m), dmatrix![2.0, 14.0, 0.0; 2.0, 2.0, 0.0]);
    assert_eq!(
        corner::vjp(&m, dmatrix![0.0, 1.0; 0.0, 0.0]).1,
        dmatrix![0.0, 4.0, 0.0; 2.0, 0.0, 0.0]
    );
    assert_eq!(corner::pullback(&m).1(DMatrix::zeros(2, 2)), DMatrix::zeros(2, 3));
    assert_eq!(corner::jvp(&m, &DMatrix::zeros(2, 3)).1, DMatrix::zeros(2, 2));
    let along = dmatrix![1.0, 0.0, 0.0; 0.0, 0.0, 0.0];
    assert_eq!(corner::hvp(&m, &along), dmatrix![0.0, 1.0, 0.0; 0.0, 0.0, 0.0]);
}

#[test]
fn grad_into_adds_to_a_matrix() {
    let mut sum = numbers();
    corner::grad_into(&numbers(), Some(&mut sum));
    assert_eq!(sum, dmatrix![3.0, 16.0, 3.0; 6.0, 7.0, 6.0]);
}

#[test]
fn floats_come_column_by_column() {
    let (mut m, mut floats) = (numbers(), [0.0; 6]);
    flatten(&m, &mut floats);
    assert_eq!(floats, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    let expected = array![
        [2.0, 0.0, 1.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 4.0, 0.0, 0.0, 0.0],
        [0.0, 2.0, 4.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 5.0, 2.0, 0.0, 0.0],
    ];
    assert_eq!(corner::jacobian(&m), expected);
    unflatten(&mut m, &[0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
    step(&mut m, 2.0, &numbers());
    assert_eq!(m, dmatrix![2.0, 5.0, 6.0; 8.0, 10.0, 12.0]);
}

#[test]
#[should_panic = "has shape 4x1, but needs shape 2x2"]
fn a_seed_of_the_right_length_and_the_wrong_shape_panics() {
    corner::vjp(&numbers(), DMatrix::zeros(4, 1));
}

#[test]
#[should_panic = "has shape 3x2, but needs shape 2x3"]
fn a_transposed_sink_panics() {
    corner::grad_into(&numbers(), Some(&mut DMatrix::zeros(3, 2)));
}

#[test]
fn the_checker_names_an_entry_and_takes_a_matrix_for_a_jacobian() {
    let wrong = check::gradient(
        |m: &DMatrix<f64>| m[(0, 2)],
        |_| DMatrix::<f64>::zeros(2, 3),
        &matrix(2, 3, 0),
    );
    assert!(!wrong.passed() && wrong.to_string().contains("[(0, 2)]"), "{wrong}");
    let (m, x) = (fixed::<3, 3>(0), fixed::<3, 1>(1));
    check::jacobian(|x: &Vector3<f64>| m * x, |_| m, &x).assert_passed();
    assert!(!check::jacobian(|x: &Vector3<f64>| m * x, |_| m.transpose(), &x).passed());
}

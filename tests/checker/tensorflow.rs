//! The tests of TensorFlow's `gradient_checker_v2`, in meaning.

use crate::support::{assert_fails, numbers};
use approx::assert_abs_diff_eq;
use ndarray::prelude::*;
use num_complex::{Complex32, Complex64};
use pullback::check::{self, Options};
use pullback::prelude::*;
use pullback::{Report, tensor};

fn matrix(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), numbers(seed))
}

fn single(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    matrix(rows, columns, seed).mapv(|it| it as f32)
}

#[track_caller]
fn assert_below(report: &Report, bound: f64) {
    assert!(report.passed() && report.max_error() < bound, "{}: {report}", report.max_error());
}

fn assert_jacobian(report: &Report, parameter: usize, expected: &Array2<f64>) {
    assert_eq!(report.theoretical()[parameter], expected);
    let numerical = &report.numerical()[parameter];
    assert_eq!(numerical.dim(), expected.dim());
    numerical.iter().zip(expected).for_each(|(a, b)| assert_abs_diff_eq!(a, b, epsilon = 3e-4));
}

#[differentiable]
fn sparse_reshape(indices: &[(usize, usize)], values: &[f32]) -> Array2<f32> {
    let mut dense = Array2::<f32>::zeros((2, 3));
    for k in 0..indices.len() {
        dense[[indices[k].0, indices[k].1]] = values[k];
    }
    dense.into_shape_with_order((3, 2)).unwrap()
}

#[test]
fn sparse_values_through_a_reshape() {
    let report = sparse_reshape::check(&[(0, 1), (1, 2)], &[0.5, 2.0]);
    assert_below(&report, 1e-4);
    let expected = Array2::from_shape_fn((6, 2), |at| f64::from(at == (1, 0) || at == (5, 1)));
    assert_jacobian(&report, 0, &expected);
}

#[differentiable]
fn of_fixed_shape(x: ArrayView2<f32>) -> Array2<f32> {
    assert_eq!(x.dim(), (1, 2));
    x.to_owned()
}

#[test]
fn every_call_sees_the_shape_of_the_argument() {
    assert_below(&of_fixed_shape::check(single(2, 1, 1).t()), 1e-4);
}

#[test]
fn a_tuple_of_arguments() {
    let report = check::gradient(|(a, b)| a + b, |_| (1.0, 1.0), &(2.0_f32, 3.0_f32));
    assert_below(&report, 1e-4);
    assert_jacobian(&report, 0, &array![[1.0, 1.0]]);
}

#[differentiable]
fn add<F: num_traits::Float>(a: &Array2<F>, b: &Array2<F>) -> Array2<F> {
    a + b
}

#[test]
fn addition() {
    let report = add::check(&single(2, 3, 1), &single(2, 3, 2));
    assert_below(&report, 1e-4);
    (0..2).for_each(|parameter| assert_jacobian(&report, parameter, &Array2::eye(6)));
}

#[test]
fn addition_in_double_precision_with_a_step() {
    let options = Options::new().step(1e-2);
    assert_below(&add::check_with(&matrix(2, 3, 1), &matrix(2, 3, 2), options), 1e-10);
}

#[differentiable]
fn gather(table: &Array2<f32>, rows: &[usize]) -> Array2<f32> {
    table.select(Axis(0), rows)
}

#[differentiable]
fn gather_twice(table: &Array2<f32>) -> Array2<f32> {
    gather(&gather(table, &[1, 3, 5, 6]), &[0, 2])
}

/// The Jacobian of taking `rows` from a table of two columns.
fn selection(rows: &[usize], height: usize) -> Array2<f64> {
    let entry = |(i, j): (usize, usize)| f64::from(rows[i / 2] == j / 2 && i % 2 == j % 2);
    Array2::from_shape_fn((2 * rows.len(), 2 * height), entry)
}

#[test]
fn a_gather() {
    for rows in [&[1, 3][..], &[2, 2, 0]] {
        let report = gather::check(&single(4, 2, 1), rows);
        assert_below(&report, 1e-4);
        assert_jacobian(&report, 0, &selection(rows, 4));
    }
}

#[test]
fn a_nested_gather() {
    let report = gather_twice::check(&single(8, 2, 1));
    assert_below(&report, 1e-4);
    assert_jacobian(&report, 0, &selection(&[1, 5], 8));
}

#[differentiable]
fn times(c: Complex32, z: Complex32) -> Complex32 {
    c * z
}

#[differentiable]
fn conjugate(z: Complex32) -> Complex32 {
    z.conj()
}

#[differentiable]
fn square(z: Complex64) -> Complex64 {
    z * z
}

#[test]
fn complex_multiplication() {
    let report = times::check(Complex32::new(5.0, 7.0), Complex32::new(11.0, -13.0));
    assert_below(&report, 3e-4);
    assert_jacobian(&report, 1, &array![[5.0, -7.0], [7.0, 5.0]]);
    let report = square::check(Complex64::new(2.5, 3.5));
    assert_jacobian(&report, 0, &array![[5.0, -7.0], [7.0, 5.0]]);
}

#[test]
fn complex_conjugation() {
    let report = conjugate::check(Complex32::new(11.0, -13.0));
    assert_below(&report, 2e-5);
    assert_jacobian(&report, 0, &array![[1.0, 0.0], [0.0, -1.0]]);
}

#[differentiable]
fn identity(x: Array2<f32>) -> Array2<f32> {
    x
}

#[differentiable]
fn product(a: &Array2<f32>, b: &Array2<f32>) -> Array2<f32> {
    a.dot(b)
}

#[test]
fn an_empty_array() {
    let report = identity::check(single(0, 3, 1));
    assert!(report.passed() && report.max_error() == 0.0, "{report}");
    assert_jacobian(&report, 0, &Array2::zeros((0, 0)));
}

#[test]
fn an_empty_product() {
    let report = product::check(&single(0, 3, 1), &single(3, 4, 2));
    assert!(report.passed() && report.max_error() == 0.0, "{report}");
    assert_jacobian(&report, 0, &Array2::zeros((0, 0)));
    assert_jacobian(&report, 1, &Array2::zeros((0, 12)));
}

#[test]
fn an_empty_gradient_of_the_wrong_shape() {
    let report = check::vjp(|x| x.clone(), |_, seed| seed.reversed_axes(), &single(0, 3, 1));
    assert_fails(&report, &["the gradient by `x` has shape [3, 0], but needs shape [0, 3]"]);
    assert!(report.max_error().is_nan());
}

#[test]
fn an_empty_value_with_a_gradient() {
    let report = check::vjp(|_| [0.0; 0], |_, _| 1.0, &2.0);
    assert_fails(&report, &["the value has no floats, but its gradient is not zero"]);
}

#[test]
fn a_gradient_that_is_nan() {
    let report = check::vjp(|x| x.clone(), |_, seed| seed * f32::NAN, &single(1, 1, 1));
    assert!(report.max_error().is_nan());
    assert_fails(&report, &["x[[0, 0]]", "the derivative is not finite"]);
}

#[differentiable]
fn network(
    input: &Array2<f64>,
    (hidden_weight, hidden_bias): &(Array2<f64>, Array2<f64>),
    softmax_weight: &Array2<f64>,
    softmax_bias: &Array2<f64>,
) -> Array1<f64> {
    let features = (input.dot(hidden_weight) + hidden_bias).mapv(|it| it.max(0.0));
    let logits = features.dot(softmax_weight) + softmax_bias;
    let scores = tensor::log_softmax(&logits, 1);
    array![-scores[[0, 7]], -scores[[1, 0]], -scores[[2, 4]]]
}

/// Five tests there: one for the input, and for each weight and each bias.
#[test]
fn a_small_network() {
    let hidden = (matrix(16, 32, 2), matrix(1, 32, 3));
    let (input, weight, bias) = (matrix(3, 16, 1), matrix(32, 10, 4), matrix(1, 10, 5));
    let report = network::check_with(&input, &hidden, &weight, &bias, Options::new().step(1e-5));
    assert_below(&report, 1e-8);
    let shapes = Vec::from_iter(report.numerical().iter().map(Array2::dim));
    assert_eq!(shapes, [(3, 48), (3, 512 + 32), (3, 320), (3, 10)]);
}

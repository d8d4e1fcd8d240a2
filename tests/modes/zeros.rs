//! A slope, a tangent or an adjoint that is exactly zero gives zero, even against an infinity or a NaN.

#![allow(clippy::needless_range_loop)] // Each spelling of a loop is reversed in its own way.

use approx::assert_relative_eq;
use ndarray::linalg::{general_mat_mul, kron};
use ndarray::{Array1, Array2, Axis, array, s};
use num_complex::Complex64;
use pullback::prelude::*;
use pullback::tensor::{self, Window};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// For `[2, 3]` and `sum(x)^2`, beside data whose products are thrown away.
macro_rules! ignores {
    ($($name:ident($x:ident, $bad:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            #[differentiable(order = 2, wrt($x))]
            fn function($x: &Array1<f64>, $bad: f64) -> f64 {
                let sum: f64 = $body;
                sum * sum
            }

            #[test]
            fn in_every_mode() {
                let (x, along) = (array![2.0, 3.0], array![1.0, 0.0]);
                for bad in [NAN, INF, -INF] {
                    assert_eq!(function::value_and_grad(&x, bad), (25.0, array![10.0, 10.0]));
                    assert_eq!(function::jvp(&x, bad, &along).1, 10.0);
                    assert_eq!(function::hessian(&x, bad), Array2::from_elem((2, 2), 2.0));
                }
            }
        }
    )*};
}

fn rows(bad: f64) -> Array2<f64> {
    array![[1.0, 1.0], [bad, 0.0]]
}

ignores! {
    a_sum_by_index(x, bad) {
        let (x, rows, mut sums) = (x.to_vec(), [[1.0, 1.0], [bad, 0.0]], [0.0; 2]);
        for i in 0..2 {
            for j in 0..x.len() {
                sums[i] += rows[i][j] * x[j];
            }
        }
        sums[0]
    }
    a_sum_of_varied_factors(x, bad) {
        let (x, mut unused) = (x.to_vec(), 0.0);
        let spoiled: Vec<f64> = x.iter().map(|x| x + bad).collect();
        for j in 0..x.len() {
            unused += spoiled[j] * x[j];
        }
        [x[0] + x[1], unused][0]
    }
    multiples_added_to_a_list(x, bad) {
        let (column, mut sums) = (vec![1.0, bad, 0.0, bad, bad], vec![0.0; 5]);
        for &factor in x {
            for i in 0..sums.len() {
                sums[i] += factor * column[i];
            }
        }
        sums[0]
    }
    a_chain(x, bad) {
        let unused: f64 = x.iter().zip([bad, 1.0]).map(|(x, it)| (x * it).sqrt() / it).sum();
        [x.sum(), unused][0]
    }
    complex_numbers(x, bad) {
        let z = Complex64::new(x[0], x[1]);
        let both = [z * Complex64::new(1.0, -1.0), z * z * Complex64::new(bad, 1.0)];
        both[0].re
    }
    a_matrix_times_a_vector(x, bad) { rows(bad).dot(x)[0] }
    two_vectors(x, bad) { [x.sum(), x.dot(&(x + bad))][0] }
    two_varied_matrices(x, bad) {
        let column = x.view().insert_axis(Axis(1));
        let left = &rows(bad) + &(&column * 0.0);
        left.dot(&column)[[0, 0]]
    }
    an_outer_product(x, bad) {
        let row = array![[1.0, bad, bad, 0.0, 0.0]];
        x.view().insert_axis(Axis(1)).dot(&row).column(0).sum()
    }
    complex_matrices(x, bad) {
        let (z, matrix) = (x.mapv(|x| Complex64::new(x, 0.0)), rows(bad).mapv(Complex64::from));
        matrix.dot(&z)[0].re
    }
    a_product_in_place(x, bad) {
        let (column, mut sums) = (x.view().insert_axis(Axis(1)), Array2::zeros((2, 1)));
        general_mat_mul(1.0, &rows(bad), &column, x[0], &mut sums);
        sums[[0, 0]]
    }
    a_kronecker_product(x, bad) {
        kron(&array![[1.0], [bad]], &x.view().insert_axis(Axis(0))).row(0).sum()
    }
    a_batched_product(x, bad) { tensor::matmul(rows(bad), x.view().insert_axis(Axis(1)))[[0, 0]] }
    a_convolution(x, bad) {
        let kernel = x.view().insert_axis(Axis(0)).insert_axis(Axis(0));
        tensor::conv(array![[[1.0, 1.0, bad]]], kernel, Window::default())[[0, 0, 0]]
    }
    a_solution(x, bad) {
        let matrix = Array2::<f64>::eye(2) + x[0] * 0.0;
        let right = array![[x[0], bad], [x[1], 1.0]];
        tensor::solve(matrix, right).column(0).sum()
    }
}

#[differentiable(order = 2, wrt(x))]
fn root_of_multiples(x: &[f64], weights: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += weights[i] * x[i];
    }
    sum.sqrt() + (x[0] * 0.0).sqrt() + (x[0] / INF).sqrt() + (x[0] - 1.0).powi(2).sqrt()
}

#[test]
fn a_zero_slope_stops_an_infinite_adjoint() {
    let (x, weights) = ([1.0, 1.0, 1.0, 1.0, 0.0], [0.0, 0.0, 0.0, 0.0, 2.0]);
    assert_eq!(root_of_multiples::grad(&x, &weights), [0.0, 0.0, 0.0, 0.0, INF]);
    assert_eq!(root_of_multiples::jvp(&x, &weights, &[1.0, 1.0, 1.0, 1.0, 0.0]).1, 0.0);
}

#[differentiable(order = 2, wrt(scale))]
fn masked(scale: f64, logits: &Array1<f64>) -> [f64; 4] {
    let scaled = logits * scale;
    [
        tensor::softmax(&scaled, 0)[0],
        tensor::log_softmax(&scaled, 0)[0],
        tensor::logsumexp(&scaled, 0).sum(),
        scaled.exp().sum() + tensor::sigmoid(&scaled).sum() + (logits[2] * scale).exp(),
    ]
}

#[test]
fn a_zero_slope_stops_an_infinite_tangent() {
    // Beside so low a logit, nothing is infinite and the same slopes are zero.
    let [infinite, low] = [-INF, -1e6].map(|last| array![0.3, -0.8, last]);
    assert_eq!(masked::jvp(1.5, &infinite, 1.0), masked::jvp(1.5, &low, 1.0));
    assert_eq!(masked::grad(1.5, &infinite), masked::grad(1.5, &low));
    assert_eq!(masked::hvp(1.5, &infinite, 1.0), masked::hvp(1.5, &low, 1.0));
}

#[differentiable(forward, wrt(x))]
fn products(x: &Array2<f64>, data: &Array2<f64>) -> Array2<f64> {
    data.dot(x)
}

#[test]
fn a_nan_that_matters_stays() {
    let mut data = Array2::from_shape_fn((40, 30), |(i, j)| (i + 2 * j) as f64);
    (data[[3, 4]], data[[7, 5]]) = (NAN, INF);
    let (x, mut seed) = (Array2::ones((30, 20)), Array2::ones((40, 20)));
    seed.slice_mut(s![3..8, 1..]).fill(0.0);
    let gradient = products::vjp(&x, &data, seed.clone()).1;
    for ((k, j), &found) in gradient.indexed_iter() {
        let used = (0..40).filter(|&i| seed[[i, j]] != 0.0);
        let expected: f64 = used.map(|i| data[[i, k]]).sum();
        assert!(found == expected || found.is_nan() && expected.is_nan(), "{found} at {k}, {j}");
    }
    assert!(products::jvp(&x, &data, &x).1[[3, 0]].is_nan());
}

#[differentiable(forward)]
fn whole_products(x: &Array1<f64>) -> [f64; 3] {
    [x.product(), x.iter().product(), tensor::prod(x, 0).sum()]
}

#[test]
fn a_zero_factor_of_a_product_meets_an_infinite_one() {
    assert_eq!(whole_products::grad(&array![0.0, 2.0, INF]), array![INF, 0.0, 0.0]);
}

#[differentiable(order = 2)]
fn spreads(x: &Array2<f64>) -> f64 {
    x.row(0).std(1.0) + x.std_axis(Axis(1), 0.0).sum()
}

#[test]
fn the_deviation_of_equal_values_has_no_slope() {
    for value in [0.0, 0.1, 1.0 / 3.0, 7e200, 3e-200] {
        let (x, zeros) = (Array2::from_elem((2, 7), value), Array2::<f64>::zeros((2, 7)));
        let along = Array2::from_shape_fn((2, 7), |(i, j)| (i * j + j) as f64);
        assert_eq!(spreads::grad(&x), zeros);
        assert_eq!(spreads::jvp(&x, &along).1, 0.0);
        assert_eq!(spreads::hvp(&x, &along), zeros);
    }
    // Values whose squares vanish are not equal.
    let slope = 0.5 + 0.5_f64.sqrt();
    assert_relative_eq!(spreads::grad(&array![[0.0, 1e-200]]), array![[-slope, slope]]);
}

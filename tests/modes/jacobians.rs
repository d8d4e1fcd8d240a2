//! `jacobian`, in either mode.

use ndarray::{Array2, array};
use num_complex::Complex;
use pullback::Marker;
use pullback::prelude::*;

#[differentiable]
fn polar(r: f64, angles: &[f64]) -> Vec<(f64, f64)> {
    angles.iter().map(|angle| (r * angle.cos(), r * angle.sin())).collect()
}

#[test]
fn there_is_one_matrix_for_each_parameter_with_a_row_for_each_output() {
    let (by_r, by_angles) = polar::jacobian(2.0, &[0.0, 1.0]);
    let (sin, cos) = 1.0_f64.sin_cos();
    assert_eq!(by_r, array![[1.0], [0.0], [cos], [sin]]);
    assert_eq!(by_angles, array![[0.0, 0.0], [2.0, 0.0], [0.0, -2.0 * sin], [0.0, 2.0 * cos]]);
    assert_eq!(polar::jacobian(2.0, &[]), (Array2::zeros((0, 1)), Array2::zeros((0, 0))));
}

#[differentiable(forward)]
fn turned(z: Complex<f32>) -> Complex<f32> {
    z * Complex::new(5.0, 7.0)
}

#[test]
fn a_complex_number_is_two_floats() {
    assert_eq!(turned::jacobian(Complex::new(1.0, 2.0)), array![[5.0, -7.0], [7.0, 5.0]]);
}

fn draw(calls: &mut u32) -> f64 {
    *calls += 1;
    f64::from(*calls)
}

#[differentiable(forward, wrt(x))]
fn sampled(x: &[f64], outputs: usize, calls: &mut u32, marker: &Marker<f64>) -> Vec<f64> {
    let squares = marker.mark(x.iter().map(|v| v * v).sum::<f64>());
    (0..outputs).map(|_| draw(calls) * squares).collect()
}

#[test]
fn the_function_runs_once_and_the_mode_follows_the_sizes() {
    for (inputs, outputs, reverse_sweeps) in [(2, 5, 0), (5, 2, 2)] {
        let (x, mut calls, marker) =
            (Vec::from_iter((1..=inputs).map(|at| at as f64)), 0, Marker::new());
        let expected = Array2::from_shape_fn((outputs, inputs), |(row, column)| {
            (2 * (row + 1) * (column + 1)) as f64
        });
        assert_eq!(sampled::jacobian(&x, outputs, &mut calls, &marker), expected);
        assert_eq!((calls as usize, marker.take().len()), (outputs, reverse_sweeps));
    }
}

#[differentiable(forward)]
fn drained(v: &mut Vec<f64>) -> [f64; 3] {
    let last = v.pop().unwrap();
    v[0] *= last;
    [v[0], last, last * last]
}

#[test]
fn it_is_by_the_arguments_as_they_were_passed_in() {
    assert_eq!(drained::jacobian(&mut vec![2.0, 3.0]), array![[3.0, 2.0], [0.0, 1.0], [0.0, 6.0]]);
    assert_eq!(drained::jacobian(&mut vec![2.0, 9.0, 9.0, 3.0]).row(0), array![3.0, 0.0, 0.0, 2.0]);
}

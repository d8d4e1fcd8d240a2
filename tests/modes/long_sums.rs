//! Long sums of adjoints in `f32` and half precision keep their digits.

#![allow(clippy::needless_range_loop)] // Each spelling of a loop is reversed in its own way.

use approx::assert_relative_eq;
use half::{bf16, f16};
use ndarray::{Array1, Array2, Array3, Axis, array};
use pullback::prelude::*;
use pullback::tensor;
use rayon::prelude::*;

/// Added one after another, so many tenths are 0.4% off in `f32`.
const COUNT: usize = 400_000;

#[track_caller]
fn assert_tenths(sum: f32) {
    assert_relative_eq!(sum, COUNT as f32 / 10.0, max_relative = 2e-5);
}

#[differentiable(order = 2)]
fn repeated(weight: f32, count: usize) -> f64 {
    let mut total = 0.0;
    for _ in 0..count {
        total += (0.05 * weight * weight) as f64;
    }
    total
}

#[differentiable]
fn dense(weight: f32, x: &[f32]) -> f32 {
    let mut total = 0.0;
    for i in 0..x.len() {
        total += weight * x[i];
    }
    total
}

#[differentiable]
fn copies(weight: f32) -> f32 {
    vec![weight; COUNT].iter().map(|it| it * 0.1).sum()
}

#[test]
fn a_loop_in_single_precision() {
    assert_tenths(repeated::grad(1.0, COUNT));
    assert_tenths(repeated::hvp(1.0, COUNT, 1.0));
    assert_tenths(dense::grad(1.0, &vec![0.1; COUNT]).0);
    assert_tenths(copies::grad(1.0));
}

#[differentiable]
fn integral(integrand: impl Fn(f32) -> f32) -> f32 {
    (0..COUNT).map(|_| integrand(0.1)).sum()
}

#[differentiable]
fn captured(weight: f32) -> f32 {
    integral(|x| weight * x)
}

#[differentiable]
fn in_parallel(weight: f32) -> f32 {
    (0..COUNT).into_par_iter().map(|_| weight * 0.1).sum()
}

#[test]
fn what_a_closure_captures() {
    assert_tenths(captured::grad(1.0));
    assert_tenths(in_parallel::grad(1.0));
}

#[derive(Differentiable)]
struct Model {
    weights: Vec<Vec<bf16>>,
    bias: f16,
}

#[differentiable]
impl Model {
    fn predict(&self, row: &[f32]) -> f32 {
        let fit: f32 = self.weights[0].iter().zip(row).map(|(w, x)| w.to_f32() * x).sum();
        fit + self.bias.to_f32()
    }
}

#[differentiable(wrt(model))]
fn predictions(model: &Model, rows: &[f32]) -> f32 {
    rows.chunks(3).map(|row| model.predict(row)).sum()
}

#[test]
fn a_struct_in_half_precision() {
    let model = Model { weights: vec![vec![bf16::ONE; 3]], bias: f16::ONE };
    for count in [0, 1, 8, 9, 72, 768, 6144] {
        let gradient = predictions::grad(&model, &[1.0, 2.0, -0.5].repeat(count));
        let expected = [1.0, 2.0, -0.5].map(|it| bf16::from_f32(it * count as f32));
        assert_eq!(gradient.weights, [expected]);
        assert_eq!(gradient.bias.to_f32(), count as f32);
    }
}

/// Each adds all of the first parameter's floats to each row.
#[differentiable]
fn broadcasts(bias: &Array1<f32>, way: usize) -> f32 {
    let all = match way {
        0 => (Array2::<f32>::zeros((COUNT, 2)) + bias).sum(),
        1 => (Array2::<f32>::zeros((2, COUNT)).reversed_axes() + bias).sum(),
        2 => (Array3::<f32>::zeros((COUNT / 2, 2, 2)) + bias.view().insert_axis(Axis(1))).sum(),
        3 => (Array1::<f32>::ones(COUNT) * bias.sum()).sum(),
        4 => Array2::<f32>::ones((COUNT, 2)).dot(bias).sum(),
        5 => bias.select(Axis(0), &[0, 1].repeat(COUNT)).sum(),
        6 => tensor::maximum(Array2::<f32>::zeros((COUNT, 2)), bias).sum(),
        7 => tensor::gather(bias, 0, Array1::from([0_usize, 1].repeat(COUNT))).sum(),
        _ => Array1::<f32>::zeros(COUNT).clamp(bias.sum(), 9.0).sum(),
    };
    0.1 * all
}

#[test]
fn arrays_in_single_precision() {
    for way in 0..9 {
        broadcasts::grad(&array![1.0, 2.0], way).into_iter().for_each(assert_tenths);
    }
}

#[differentiable(wrt(bias))]
fn shifted(bias: &Array1<f16>, x: &Array2<f16>) -> Array2<f16> {
    x + bias
}

#[test]
fn arrays_in_half_precision() {
    for width in [1, 3] {
        let gradient = shifted::grad(&Array1::zeros(width), &Array2::zeros((6144, width)));
        assert_eq!(gradient, Array1::from_elem(width, f16::from_f32(6144.0)));
    }
}

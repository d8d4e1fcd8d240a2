//! `f16` and `bf16`.

use crate::support::assert_fails;
use half::{bf16, f16};
use ndarray::prelude::*;
use num_traits::Float;
use pullback::check::{self, Options};
use pullback::prelude::*;
use pullback::tensor;

#[differentiable]
fn add(a: &Array2<bf16>, b: &Array2<bf16>) -> Array2<bf16> {
    a + b
}

/// From TensorFlow's tests of its checker.
#[test]
fn addition_with_a_step() {
    let a = array![[0.12, 0.57], [0.83, 0.35]].mapv(bf16::from_f32);
    let report = add::check_with(&a, &a.t().to_owned(), Options::new().step(0.1));
    assert!(report.passed() && report.max_error() < 0.07, "{report}");
    assert_eq!(report.theoretical()[0], Array2::<f64>::eye(4));
}

#[derive(Clone, Differentiable)]
struct Line {
    slope: f16,
    offsets: Vec<f16>,
}

#[differentiable]
fn squares(line: &Line, x: f16) -> f16 {
    let mut total = f16::ZERO;
    for offset in &line.offsets {
        total += (line.slope * x - *offset).powi(2);
    }
    total.max(f16::ONE)
}

#[test]
fn operators_methods_and_structs() {
    let [half, one, two, three] = [0.5, 1.0, 2.0, 3.0].map(f16::from_f32);
    let line = Line { slope: half, offsets: vec![one, three] };
    let (by_line, by_x) = squares::grad(&line, three);
    assert_eq!((by_line.slope, by_line.offsets, by_x), (-two * three, vec![-one, three], -one));
    squares::check(&line, three).assert_passed();
}

#[differentiable(forward)]
fn converted(x: f32, y: &f16) -> f64 {
    let product = bf16::from_f32(x * y.to_f32());
    product.to_f64() + f64::from(f16::from_f64(f64::from(x)))
}

#[test]
fn conversions() {
    assert_eq!(converted::grad(3.0, &f16::from_f32(0.5)), (1.5, f16::from_f32(3.0)));
    assert_eq!(converted::jvp(3.0, &f16::from_f32(0.5), (1.0, &f16::ONE)), (4.5, 4.5));
}

#[differentiable]
fn total(x: &[bf16]) -> bf16 {
    bf16::from_f32(x.iter().map(|x| x.to_f32()).sum())
}

#[test]
fn a_long_sum_in_single_precision() {
    let ones = vec![bf16::ONE; 1024];
    assert_eq!(total::value_and_grad(&ones), (bf16::from_f32(1024.0), ones));
}

#[differentiable]
fn wave<F: Float>(x: F) -> F {
    x.sin() * x.exp() / (F::one() + x * x).sqrt()
}

#[test]
fn no_false_alarm() {
    for x in (-300..300).map(|k| k as f32 / 97.0) {
        wave::check(f16::from_f32(x)).assert_passed();
        wave::check(bf16::from_f32(x)).assert_passed();
    }
}

#[test]
fn a_wrong_sign_is_caught() {
    assert_fails(&check::gradient(|x| x.exp(), |x| -x.exp(), &f16::ONE), &["the sign is wrong"]);
    assert_fails(&check::gradient(|x| x.exp(), |x| -x.exp(), &bf16::ONE), &["the sign is wrong"]);
}

#[differentiable]
fn layer(x: &Array2<f16>, w: &Array2<f16>) -> Array2<f16> {
    tensor::softmax(&tensor::gelu(&x.dot(w)).exp(), 1)
}

#[test]
fn the_kernels_of_arrays() {
    let x = array![[0.5, -0.25], [0.75, 1.0]].mapv(f16::from_f32);
    let w = array![[0.5, 0.125, -1.0], [0.25, -0.5, 0.75]].mapv(f16::from_f32);
    layer::check(&x, &w).assert_passed();
}

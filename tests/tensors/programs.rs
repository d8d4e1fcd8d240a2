//! Several operations together, among ndarray's own.

use crate::random::Random;
use ndarray::{Array, Array1, Array2, Array3, Array4, Dimension, arr0, array};
use pullback::differentiable;
use pullback::tensor::{self, Window};

fn array<D: Dimension>(shape: &[usize]) -> Array<f64, D> {
    Random(shape.len() as u64).array(shape).into_dimensionality().unwrap()
}

#[test]
fn causal_attention() {
    #[differentiable]
    fn block(x: &Array3<f64>, gain: &Array1<f64>) -> f64 {
        let length = x.dim().1;
        let is_past = Array2::from_shape_fn((length, length), |(i, j)| j <= i);
        let scores = tensor::matmul(x, x.view().permuted_axes([0, 2, 1])) / 2.0;
        let masked = tensor::select(&is_past, scores, arr0(f64::NEG_INFINITY));
        let mut h = tensor::matmul(tensor::softmax(masked, -1), x);
        for _ in 0..2 {
            h = tensor::gelu(tensor::layer_norm(&h, gain, gain, 1e-5)) + &h;
        }
        tensor::logsumexp(&h, ..)[[]]
    }
    let report = block::check(&array(&[2, 4, 3]), &array(&[3]));
    assert!(report.passed(), "{report}");
}

#[test]
fn a_convolution_with_a_bias_for_each_channel() {
    #[differentiable]
    fn layer(kernels: &Array4<f64>, bias: &Array3<f64>) -> Array4<f64> {
        let images: Array4<f64> = array(&[2, 1, 4, 4]);
        let maps = tensor::conv(&images, kernels, Window::new().padding(1)) + bias;
        tensor::max_pool(tensor::silu(maps), 2, Window::new())
    }
    let report = layer::check(&array(&[3, 1, 3, 3]), &array(&[3, 1, 1]));
    assert!(report.passed(), "{report}");
}

#[test]
fn the_likelihood_of_a_gaussian_process() {
    #[differentiable(wrt(width, noise))]
    fn misfit(width: f64, noise: f64, x: &Array1<f64>) -> f64 {
        let near = Array2::from_shape_fn((3, 3), |(i, j)| (-(x[i] - x[j]).powi(2) / width).exp());
        let covariance = near + Array2::<f64>::eye(3) * noise;
        x.dot(&tensor::solve(&covariance, x)) + tensor::cholesky(&covariance).diag().ln().sum()
    }
    let report = misfit::check(0.7, 0.3, &array![0.5, 1.0, 2.0]);
    assert!(report.passed(), "{report}");
}

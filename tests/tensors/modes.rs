//! Forward mode and second order: zeros, lazy tangents, and programs of several operations.

use crate::differences::assert_close;
use crate::random::Random;
use ndarray::{Array, Array1, Array2, Dimension, arr0, array};
use num_complex::Complex64;
use pullback::{differentiable, tensor};

fn array<D: Dimension>(seed: u64, shape: &[usize]) -> Array<f64, D> {
    Random(seed).array(shape).into_dimensionality().unwrap()
}

#[test]
fn a_recurrent_network_among_scalars() {
    #[differentiable(order = 2)]
    fn loss(h: &Array2<f64>, w: &Array2<f64>, power: f64) -> f64 {
        let (mut state, mut total) = (tensor::sigmoid(h), power.exp());
        for turn in 0..3 {
            let _unused = tensor::gelu(&state);
            state = tensor::softplus(tensor::matmul(&state, w));
            state = tensor::leaky_relu(tensor::pow(state, tensor::sigmoid(h)), power);
            total += tensor::cross_entropy(&state, [turn, 0]).powf(power);
        }
        total
    }
    let (h, w) = (array(1, &[2, 3]), array(2, &[3, 3]));
    let (th, tw): (Array2<f64>, Array2<f64>) = (array(3, &[2, 3]), array(4, &[3, 3]));
    let gradient = |by: f64| {
        let (dh, dw, dp) = loss::grad(&(&h + &th * by), &(&w + &tw * by), 1.5 + by);
        Array1::from_iter(dh.into_iter().chain(dw).chain([dp]))
    };
    let direction = Array1::from_iter(th.iter().chain(&tw).copied().chain([1.0]));
    let (_, tangent) = loss::jvp(&h, &w, 1.5, (&th, &tw, 1.0));
    assert_close(&arr0(tangent), &arr0(gradient(0.0).dot(&direction)));
    let hessian = loss::hessian(&h, &w, 1.5);
    assert_close(&hessian, &hessian.t());
    let error = hessian.dot(&direction) - (gradient(1e-6) - gradient(-1e-6)) / 2e-6;
    assert!(error.iter().all(|it| it.abs() < 1e-6), "{error}");
}

#[test]
fn a_tangent_of_zero_poisons_nothing() {
    #[differentiable(order = 2)]
    fn roots(x: &Array1<f32>) -> Array1<f32> {
        tensor::pow(x, arr0(0.5))
    }
    let (x, tangent) = (array![4.0, 0.0, -1.0], array![1.0, 0.0, 0.0]);
    assert_eq!(roots::jvp(&x, &tangent).1, array![0.25, 0.0, 0.0]);
    assert_eq!(roots::hvp(&x, &tangent), array![-1.0 / 32.0, 0.0, 0.0]);

    #[differentiable(order = 2)]
    fn singular(a: &Array2<f64>) -> (f64, Array2<f64>, Array2<f64>) {
        (tensor::logdet(a), tensor::solve(a, a), tensor::cholesky(a))
    }
    let zero = Array2::zeros((2, 2));
    assert_eq!(singular::jvp(&zero, &zero).1, (0.0, zero.clone(), zero.clone()));
    assert_eq!(singular::hvp(&zero, &zero), zero);
}

#[test]
fn ties_share_and_what_lost_passes_nothing() {
    #[differentiable(forward)]
    fn largest(x: &Array1<f64>) -> Array1<f64> {
        tensor::max_keep(x, 0)
    }
    let (_, tangent) = largest::jvp(&array![2.0, 1.0, 2.0], &array![1.0, f64::INFINITY, 2.0]);
    assert_eq!(tangent, array![1.5]);
}

#[test]
fn masked_entries_have_no_curvature() {
    #[differentiable(order = 2)]
    fn loss(x: &Array1<f64>) -> (f64, Array1<f64>, Array1<f64>) {
        let chances = tensor::silu(tensor::softmax(x, 0));
        (tensor::cross_entropy(x, arr0(1)), tensor::logsumexp_keep(x, 0), chances)
    }
    let product = loss::hvp(&array![0.5, 1.0, f64::NEG_INFINITY], &array![1.0, 3.0, 5.0]);
    let unmasked = loss::hvp(&array![0.5, 1.0], &array![1.0, 3.0]);
    assert_close(&product, &array![unmasked[0], unmasked[1], 0.0]);
}

#[test]
fn positions_have_no_tangent() {
    #[differentiable(order = 2)]
    fn ends(x: &Array1<f64>) -> ndarray::Array0<f64> {
        let [low, high] = [tensor::argmin(x, 0), tensor::argmax(x, 0)];
        tensor::pow(tensor::gather(x, 0, high), tensor::gather(x, 0, low))
    }
    let (x, tangent) = (array![2.5, 3.0, 2.0], array![7.0, 1.0, 0.0]);
    assert_eq!(ends::jvp(&x, &tangent), (arr0(9.0), arr0(6.0)));
    assert_close(&ends::hvp(&x, &tangent), &array![0.0, 2.0, 3.0 + 6.0 * 3_f64.ln()]);
}

#[test]
fn complex_elements() {
    #[differentiable(forward)]
    fn average(z: &Array1<Complex64>) -> Array1<Complex64> {
        tensor::mean_keep(z, 0)
    }
    let z = array![Complex64::new(1.0, 2.0), Complex64::new(3.0, -4.0)];
    assert_eq!(average::jvp(&z, &z).1, average(&z));
}

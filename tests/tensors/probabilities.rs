use crate::differences::{A, assert_accurate, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, ArrayD, array};
use pullback::{differentiable, tensor};

const MASKED: f64 = f64::NEG_INFINITY;

#[differentiable]
fn chances(x: &Array2<f64>) -> Array2<f64> {
    tensor::softmax(x, -1)
}

#[differentiable]
fn logs(x: &Array2<f64>) -> Array2<f64> {
    tensor::log_softmax(x, -1)
}

#[differentiable]
fn loss(x: &Array2<f64>, labels: &[usize]) -> f64 {
    tensor::cross_entropy(x, labels)
}

#[test]
fn softmax_and_its_logarithm() {
    cases(60, |random| {
        let x = random.any_array(0..=4);
        let axes = &random.axes(x.ndim()).1[..];
        let expected = x.exp() / tensor::sum_keep(x.exp(), axes);
        assert_close(&tensor::softmax(&x, axes), &expected);
        assert_close(&tensor::log_softmax(&x, axes), &expected.ln());
        check_derivatives!(random, [x: A], axes: &[isize] => A { tensor::softmax(x, axes) });
        check_derivatives!(random, [x: A], axes: &[isize] => A { tensor::log_softmax(x, axes) });
    });
}

#[test]
fn cross_entropy() {
    cases(40, |random| {
        let (cases, classes) = (random.shape(0..=2), random.within(1..=19));
        let x = random.array(&[&cases[..], &[classes]].concat());
        let labels = ArrayD::from_shape_simple_fn(cases, || random.within(0..=classes - 1));
        let picked = tensor::log_softmax(&x, -1) * tensor::one_hot::<f64, _>(&labels, classes);
        let expected = ndarray::arr0(-picked.sum() / labels.len() as f64);
        assert_close(&ndarray::arr0(tensor::cross_entropy(&x, &labels)), &expected);
        let labels = &labels;
        check_derivatives!(random, [x: A], labels: &ArrayD<usize> => f64 {
            tensor::cross_entropy(x, labels)
        });
    });
}

#[test]
fn a_near_certainty_keeps_its_slope() {
    let (x, small) = (array![[1e3, 940.0]], (-60_f64).exp());
    let first = || array![[1.0, 0.0]];
    for gradient in [chances::vjp(&x, first()).1, logs::vjp(&x, first()).1, -loss::grad(&x, &[0])] {
        assert_accurate(gradient[[0, 0]], small, f64::EPSILON);
        assert_accurate(gradient[[0, 1]], -small, f64::EPSILON);
    }
    assert_accurate(logs(&x)[[0, 0]], -small, f64::EPSILON);
    assert_accurate(loss(&x, &[0]), small, f64::EPSILON);
    assert_eq!(loss::value_and_grad(&array![[1e4, 0.0]], &[1]), (1e4, array![[1.0, -1.0]]));
}

#[test]
fn masked_entries() {
    let x = array![[MASKED, 1.0, 1.0], [MASKED; 3]];
    let (value, gradient) = chances::vjp(&x, array![[7.0, 1.0, 0.0], [1.0, 2.0, 3.0]]);
    assert_eq!(value, array![[0.0, 0.5, 0.5], [0.0; 3]]);
    assert_eq!(gradient, array![[0.0, 0.25, -0.25], [0.0; 3]]);
    let (value, gradient) = logs::vjp(&x, array![[0.0, 1.0, 0.0], [0.0; 3]]);
    assert_close(&value, &array![[MASKED, 0.5_f64.ln(), 0.5_f64.ln()], [MASKED; 3]]);
    assert_close(&gradient, &array![[0.0, 0.5, -0.5], [0.0; 3]]);
    assert_eq!(
        loss::value_and_grad(&x, &[1, 1]),
        (f64::INFINITY, array![[0.0, -0.25, 0.25], [0.0; 3]])
    );
}

#[test]
fn nan_reaches_only_what_depends_on_it() {
    let (x, seed) = (array![[f64::NAN, 0.0], [0.0, 0.0]], array![[0.0, 0.0], [4.0, 0.0]]);
    assert_eq!(chances::vjp(&x, seed.clone()).1, array![[0.0, 0.0], [1.0, -1.0]]);
    assert_close(&logs::vjp(&x, seed).1, &array![[0.0, 0.0], [2.0, -2.0]]);
    assert!(chances(&x).row(0).iter().all(|y| y.is_nan()) && loss(&x, &[1, 1]).is_nan());
    assert_eq!(loss::vjp(&x, &[0, 0], 0.0).1, Array2::zeros((2, 2)));
}

#[test]
fn single_precision_and_long_rows() {
    #[differentiable]
    fn loss(x: &Array1<f32>) -> f32 {
        tensor::cross_entropy(x, ndarray::arr0(7))
    }
    let (value, gradient) = loss::value_and_grad(&Array1::from_elem(4096, 200.0));
    assert_accurate(value.into(), 4096_f64.ln(), f32::EPSILON.into());
    assert_eq!(gradient, Array1::from_shape_fn(4096, |at| 1.0 / 4096.0 - f32::from(at == 7)));
}

#[test]
fn bad_labels() {
    let x = Array2::zeros((2, 3));
    assert_panics!(loss::grad(&x, &[0]), "logits of shape [2, 3] do not fit labels of shape [1]");
    assert_panics!(loss::grad(&x, &[0, 3]), "index 3 is out of range for 3 classes");
}

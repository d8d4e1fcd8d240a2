use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, array};
use pullback::{differentiable, tensor};

fn scores(x: &A, axes: &[usize], epsilon: f64) -> A {
    (x - tensor::mean_keep(x, axes)) / (tensor::variance_keep(x, axes) + epsilon).sqrt()
}

#[test]
fn layer_norm() {
    cases(30, |random| {
        let (x, epsilon) = (random.any_array(0..=3), 0.1 + random.fraction());
        let first = random.within(0..=x.ndim());
        let [scale, shift] = [(); 2].map(|()| random.array(&x.shape()[first..]));
        let expected = scores(&x, &Vec::from_iter(first..x.ndim()), epsilon) * &scale + &shift;
        assert_close(&tensor::layer_norm(&x, &scale, &shift, epsilon), &expected);
        check_derivatives!(random, [x: A, scale: A, shift: A, epsilon: f64] => A {
            tensor::layer_norm(x, scale, shift, *epsilon)
        });
    });
}

#[test]
fn batch_norm() {
    cases(30, |random| {
        let (x, epsilon) = (random.any_array(2..=4), 0.1 + random.fraction());
        let axes = Vec::from_iter((0..x.ndim()).filter(|&axis| axis != 1));
        let [scale, shift, mean] = [(); 3].map(|()| random.array(&x.shape()[1..2]));
        let mut expected = scores(&x, &axes, epsilon);
        expected.indexed_iter_mut().for_each(|(at, y)| *y = *y * scale[at[1]] + shift[at[1]]);
        assert_close(&tensor::batch_norm(&x, &scale, &shift, epsilon), &expected);
        let own = (tensor::mean(&x, &axes), tensor::variance(&x, &axes));
        assert_close(
            &tensor::batch_norm_with(&x, own.0, own.1, &scale, &shift, epsilon),
            &expected,
        );
        check_derivatives!(random, [x: A, scale: A, shift: A, epsilon: f64] => A {
            tensor::batch_norm(x, scale, shift, *epsilon)
        });
        let variance = random.positive(mean.shape());
        check_derivatives!(random, [x: A, mean: A, variance: A, scale: A, shift: A, epsilon: f64]
        => A {
            tensor::batch_norm_with(x, mean, variance, scale, shift, *epsilon)
        });
    });
}

#[test]
fn local_response_norm() {
    cases(30, |random| {
        let (x, radius) = (random.any_array(2..=4), random.within(0..=4));
        let [bias, alpha, beta] = [(); 3].map(|()| 0.3 + random.fraction());
        let expected = A::from_shape_fn(x.shape(), |at| {
            let square = |channel| {
                let mut at = at.clone();
                at[1] = channel;
                x.get(at).map_or(0.0, |x| x * x)
            };
            let squares: f64 = (at[1].saturating_sub(radius)..=at[1] + radius).map(square).sum();
            x[&at] / (bias + alpha * squares).powf(beta)
        });
        assert_close(&tensor::local_response_norm(&x, radius, bias, alpha, beta), &expected);
        check_derivatives!(random, [x: A, bias: f64, alpha: f64, beta: f64], radius: usize => A {
            tensor::local_response_norm(x, radius, *bias, *alpha, *beta)
        });
    });
}

#[test]
fn a_large_mean_and_an_unused_row_do_no_harm() {
    #[differentiable]
    fn normed(x: &Array2<f32>, scale: &Array1<f32>) -> Array2<f32> {
        tensor::layer_norm(x, scale, Array1::zeros(2), 0.0)
    }
    let x = array![[1e6 - 1.0, 1e6 + 1.0], [5.0, 5.0]];
    let (value, (dx, d_scale)) = normed::vjp(&x, &array![1.0, 1.0], array![[1.0, 2.0], [0.0, 0.0]]);
    assert_eq!(value.row(0), array![-1.0, 1.0]);
    assert_eq!((dx, d_scale), (Array2::zeros((2, 2)), array![-1.0, 2.0]));
}

#[test]
fn bad_shapes() {
    let (x, short) = (Array2::<f64>::zeros((2, 3)), Array1::zeros(2));
    assert_panics!(
        tensor::layer_norm(&x, &short, &short, 0.1),
        "a scale of shape [2] and a shift of shape [2] do not fit the end of shape [2, 3]"
    );
    assert_panics!(
        tensor::batch_norm(&x, &short, &short, 0.1),
        "shape [2] is not the channels of shape [2, 3]"
    );
    assert_panics!(
        tensor::local_response_norm(&short, 1, 1.0, 1.0, 1.0),
        "shape [2] has no axis of channels"
    );
}

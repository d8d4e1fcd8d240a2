use crate::convolution::{Sliding, joined};
use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array2, Array3, Dimension, array};
use pullback::differentiable;
use pullback::tensor::{self, Window};

#[test]
fn pools_and_dilation() {
    cases(40, |random| {
        let (sliding, lead) = (Sliding::any(random), [random.length().min(2), random.length()]);
        let (window, size) = (sliding.window, &sliding.taps[..]);
        let x = random.array(&joined(&lead, &sliding.space));
        let heights = random.array(&joined(&lead[1..], size));
        let pooled = |heights: &A, reduce: fn(Vec<f64>) -> f64| {
            A::from_shape_fn(joined(&lead, &sliding.positions), |at| {
                let under = sliding.under(&x, [at[0], at[1]], &at.slice()[2..]);
                reduce(
                    under.iter().map(|(tap, x)| x + heights[&joined(&[at[1]], tap)[..]]).collect(),
                )
            })
        };
        let (level, largest) =
            (&heights * 0.0, |all: Vec<f64>| all.into_iter().fold(f64::NEG_INFINITY, f64::max));
        let mean = |all: Vec<f64>| all.iter().sum::<f64>() / all.len() as f64;
        assert_close(&tensor::max_pool(&x, size, window), &pooled(&level, largest));
        assert_close(&tensor::avg_pool(&x, size, window), &pooled(&level, mean));
        assert_close(&tensor::dilate(&x, &heights, window), &pooled(&heights, largest));
        check_derivatives!(random, [x: A], size: &[usize], window: Window => A {
            tensor::max_pool(x, size, window)
        });
        check_derivatives!(random, [x: A], size: &[usize], window: Window => A {
            tensor::avg_pool(x, size, window)
        });
        check_derivatives!(random, [x: A, heights: A], window: Window => A {
            tensor::dilate(x, heights, window)
        });
    });
}

#[test]
fn the_stride_is_the_size_and_ties_share() {
    #[differentiable]
    fn halved(x: &Array3<f32>) -> Array3<f32> {
        tensor::max_pool(x, 2, Window::new())
    }
    let (value, gradient) = halved::value_and_grad(&array![[[1.0, 1.0, f32::NAN, 2.0, 9.0]]]);
    assert_eq!((value, gradient), (array![[[1.0, 2.0]]], array![[[0.5, 0.5, 0.0, 1.0, 0.0]]]));
}

#[test]
fn bad_shapes() {
    let (x, flat) = (Array3::<f32>::zeros((1, 2, 3)), Array2::<f32>::zeros((3, 3)));
    assert_panics!(
        tensor::avg_pool(&flat, 2, Window::new()),
        "shape [3, 3] is not a batch, channels and one to three axes of space"
    );
    assert_panics!(
        tensor::max_pool(&x, 2, Window::new().groups(2)),
        "only a convolution has groups"
    );
    assert_panics!(
        tensor::dilate(&x, &flat, Window::new()),
        "heights of shape [3, 3] do not fit shape [1, 2, 3]"
    );
}

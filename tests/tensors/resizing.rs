use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array2, array};
use pullback::tensor::{self, Sampling};

const SAMPLINGS: [Sampling; 3] =
    [Sampling::HalfPixel, Sampling::AlignCorners, Sampling::Asymmetric];

#[test]
fn derivatives() {
    cases(40, |random| {
        let shape = [random.shape(0..=2), random.list(2, 1..=4)].concat();
        let (x, size) = (random.array(&shape), [random.within(0..=5), random.within(1..=5)]);
        let sampling = SAMPLINGS[random.within(0..=2)];
        let same = *shape.last_chunk().unwrap();
        assert_eq!(tensor::resize_bilinear(&x, same, sampling), x);
        assert_eq!(tensor::resize_nearest(&x, same, sampling), x);
        check_derivatives!(random, [x: A], size: [usize; 2], sampling: Sampling => A {
            tensor::resize_bilinear(x, size, sampling)
        });
        check_derivatives!(random, [x: A], size: [usize; 2], sampling: Sampling => A {
            tensor::resize_nearest(x, size, sampling)
        });
    });
}

/// A linear picture shows where each pixel was sampled.
#[test]
fn places() {
    let picture = |rows: &[f64], columns: &[f64]| {
        Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| 10.0 * rows[i] + columns[j])
    };
    let x = picture(&[0.0, 1.0], &[0.0, 1.0, 2.0, 3.0]);
    let linear = [
        picture(&[0.0, 0.25, 0.75, 1.0], &[0.5, 2.5]),
        picture(&[0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0], &[0.0, 3.0]),
        picture(&[0.0, 0.5, 1.0, 1.0], &[0.0, 2.0]),
    ];
    let columns = [[1.0, 3.0], [0.0, 3.0], [0.0, 2.0]];
    for ((sampling, linear), columns) in SAMPLINGS.into_iter().zip(linear).zip(columns) {
        assert_close(&tensor::resize_bilinear(&x, [4, 2], sampling), &linear);
        assert_eq!(
            tensor::resize_nearest(&x, [4, 2], sampling),
            picture(&[0.0, 0.0, 1.0, 1.0], &columns)
        );
    }
}

#[test]
fn bad_shapes() {
    let sampling = Sampling::default();
    assert_panics!(
        tensor::resize_nearest(array![1.0], [1, 1], sampling),
        "shape [1] has no pixels to resize to [1, 1]"
    );
    assert_panics!(
        tensor::resize_bilinear(Array2::<f32>::zeros((0, 2)), [1, 1], sampling),
        "shape [0, 2] has no pixels to resize to [1, 1]"
    );
}

use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, Array3, ArrayD, Axis, ShapeBuilder, array};
use pullback::{differentiable, tensor};

#[test]
fn gather() {
    cases(60, |random| {
        let mut shape = random.shape(1..=3);
        let axis = random.within(0..=shape.len() - 1);
        shape[axis] += 1;
        let x = random.array(&shape);
        let indices = &random.any_array(0..=2).mapv(|_| random.within(0..=shape[axis] - 1));
        let expected = x.select(Axis(axis), &indices.iter().copied().collect::<Vec<_>>());
        shape.splice(axis..=axis, indices.shape().iter().copied());
        assert_close(&tensor::gather(&x, axis, indices), &expected.to_shape(shape).unwrap());
        check_derivatives!(random, [x: A], axis: usize, indices: &ArrayD<usize> => A {
            tensor::gather(x, axis, indices)
        });
    });
}

#[differentiable]
fn embed(table: &Array2<f32>, words: &Array2<usize>) -> Array3<f32> {
    tensor::gather(table, 0, words)
}

#[test]
fn only_gathered_rows_are_touched() {
    for is_column_major in [false, true] {
        let shape = (1000, 2).set_f(is_column_major);
        // Adding even a zero would change the sign.
        let (table, mut sum) = (Array2::ones(shape), Array2::from_elem(shape, -0.0_f32));
        embed::grad_into(&table, &array![[7, 900], [7, 7]], Some(&mut sum));
        let touched: Vec<_> = sum.indexed_iter().filter(|(_, x)| x.is_sign_positive()).collect();
        assert_eq!(touched, [((7, 0), &3.0), ((7, 1), &3.0), ((900, 0), &1.0), ((900, 1), &1.0)]);
    }
}

#[test]
fn a_table_is_not_copied() {
    let row = array![[1.0_f32, 2.0]];
    let table = row.broadcast((1 << 40, 2)).unwrap();
    assert_eq!(tensor::gather(table, 0, [1 << 39]), row);
}

#[test]
fn indices_may_come_from_varied_data() {
    #[differentiable]
    fn best(x: &Array2<f64>, table: &Array1<f64>) -> (Array1<f64>, Array2<f64>) {
        let winners = tensor::argmax(x, -1);
        (tensor::gather(table, 0, &winners), tensor::one_hot(&winners, 2))
    }
    let x = array![[0.0, 1.0], [3.0, 2.0], [4.0, 5.0]];
    let (value, gradient) = best::value_and_grad(&x, &array![7.0, 8.0]);
    assert_eq!(value, (array![8.0, 7.0, 8.0], array![[0.0, 1.0], [1.0, 0.0], [0.0, 1.0]]));
    assert_eq!(gradient, (Array2::zeros((3, 2)), array![1.0, 2.0]));
}

#[test]
fn segment_sum() {
    cases(40, |random| {
        let (x, count) = (random.any_array(1..=3), random.within(1..=4));
        let segments = &random.list(x.shape()[0], 0..=count - 1)[..];
        let mut expected = A::zeros([&[count], &x.shape()[1..]].concat());
        for (row, &to) in x.outer_iter().zip(segments) {
            expected.index_axis_mut(Axis(0), to).scaled_add(1.0, &row);
        }
        assert_close(&tensor::segment_sum(&x, segments, count), &expected);
        check_derivatives!(random, [x: A], segments: &[usize], count: usize => A {
            tensor::segment_sum(x, segments, count)
        });
    });
}

#[test]
fn bad_indices() {
    let x = Array2::zeros((3, 2));
    assert_panics!(
        embed::grad(&x, &array![[3]]),
        "index 3 is out of range for 3 slices along the axis"
    );
    assert_panics!(
        tensor::segment_sum(&x, [0, 1], 2),
        "segments of shape [2] do not fit the rows of shape [3, 2]"
    );
    assert_panics!(tensor::segment_sum(&x, [0, 1, 2], 2), "index 2 is out of range for 2 segments");
    assert_panics!(tensor::one_hot::<f32, _>([4], 4), "index 4 is out of range for 4 classes");
}

#[test]
fn the_zeros_of_a_value_are_positive() {
    let coded: ndarray::Array2<f64> = tensor::one_hot(&ndarray::array![1, 0], 2);
    assert_eq!(
        coded.mapv(f64::to_bits),
        ndarray::array![[0.0, 1.0], [1.0, 0.0]].mapv(f64::to_bits)
    );
}

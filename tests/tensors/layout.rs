use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, Array3, Axis, IxDyn, array, concatenate};
use pullback::{differentiable, tensor};

type Widths<'a> = &'a [(usize, usize)];

/// `fold` maps a position on the unpadded axis, which may lie outside it, to its source.
fn padded(x: &A, widths: Widths, filler: f64, fold: fn(isize, isize) -> isize) -> A {
    let shape =
        x.shape().iter().zip(widths).map(|(length, (before, after))| before + length + after);
    A::from_shape_fn(shape.collect::<Vec<_>>(), |mut at| {
        for (axis, &(before, _)) in widths.iter().enumerate() {
            at[axis] = fold(at[axis] as isize - before as isize, x.shape()[axis] as isize) as usize;
        }
        x.get(at).copied().unwrap_or(filler)
    })
}

fn reflect(at: isize, length: isize) -> isize {
    match at.abs() {
        _ if length == 1 => 0,
        at if at < length => at,
        at => reflect(2 * length - 2 - at, length),
    }
}

fn mirror(at: isize, length: isize) -> isize {
    match at.max(-1 - at) {
        at if at < length => at,
        at => mirror(2 * length - 1 - at, length),
    }
}

#[test]
fn padding() {
    cases(50, |random| {
        let (x, filler) = (random.any_array(0..=3), random.number());
        let mut width =
            || if random.coin() { (0, 0) } else { (random.within(0..=5), random.within(0..=3)) };
        let widths = &(0..x.ndim()).map(|_| width()).collect::<Vec<_>>()[..];
        assert_close(&tensor::pad(&x, widths, filler), &padded(&x, widths, filler, |at, _| at));
        check_derivatives!(random, [x: A, filler: f64], widths: Widths => A {
            tensor::pad(x, widths, *filler)
        });
        if !x.is_empty() {
            assert_close(&tensor::pad_reflect(&x, widths), &padded(&x, widths, 0.0, reflect));
            assert_close(&tensor::pad_symmetric(&x, widths), &padded(&x, widths, 0.0, mirror));
            check_derivatives!(random, [x: A], widths: Widths => A {
                tensor::pad_reflect(x, widths)
            });
            check_derivatives!(random, [x: A], widths: Widths => A {
                tensor::pad_symmetric(x, widths)
            });
        }
    });
}

#[test]
fn tile() {
    cases(50, |random| {
        let x = random.any_array(0..=3);
        let counts = &(0..x.ndim()).map(|_| random.length()).collect::<Vec<_>>()[..];
        let shape: Vec<usize> = x.shape().iter().zip(counts).map(|(a, b)| a * b).collect();
        let expected = A::from_shape_fn(shape, |mut at: IxDyn| {
            (0..x.ndim()).for_each(|axis| at[axis] %= x.shape()[axis]);
            x[at]
        });
        assert_close(&tensor::tile(&x, counts), &expected);
        check_derivatives!(random, [x: A], counts: &[usize] => A { tensor::tile(x, counts) });
    });
}

#[test]
fn split() {
    cases(50, |random| {
        let (mut shape, lengths) = (random.shape(1..=3), &random.shape(1..=3)[..]);
        let axis = random.within(0..=shape.len() - 1);
        shape[axis] = lengths.iter().sum();
        let x = random.array(&shape);
        let parts = tensor::split(&x, axis, lengths);
        assert!(parts.iter().map(|part| &part.shape()[axis]).eq(lengths));
        assert_eq!(
            concatenate(Axis(axis), &parts.iter().map(|part| part.view()).collect::<Vec<_>>())
                .unwrap(),
            x
        );
        check_derivatives!(random, [x: A], axis: usize, lengths: &[usize] => Vec<A> {
            tensor::split(x, axis, lengths)
        });
    });
}

#[test]
fn parts_that_are_not_used_get_zeros() {
    #[differentiable]
    fn middle(x: &Array1<f32>) -> Array1<f32> {
        let parts = tensor::split(x, 0, [1, 2, 1]);
        tensor::relu(&parts[1])
    }
    assert_eq!(middle::grad(&Array1::ones(4)), array![0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn space_and_batch() {
    let x = array![[[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]]];
    let expected = array![[[[1.0, 3.0]]], [[[2.0, 4.0]]], [[[5.0, 7.0]]], [[[6.0, 8.0]]]];
    assert_eq!(tensor::space_to_batch(&x, 2), expected);
    cases(20, |random| {
        let mut shape = random.shape(3..=4);
        let block = &random.list(shape.len() - 2, 1..=2)[..];
        shape[2..].iter_mut().zip(block).for_each(|(length, block)| *length *= block);
        let x = random.array(&shape);
        let y = tensor::space_to_batch(&x, block);
        assert_eq!(tensor::batch_to_space(&y, block), x);
        check_derivatives!(random, [x: A], block: &[usize] => A {
            tensor::space_to_batch(x, block)
        });
        check_derivatives!(random, [y: A], block: &[usize] => A {
            tensor::batch_to_space(y, block)
        });
    });
}

#[test]
fn bad_shapes() {
    let (x, y) = (Array2::<f64>::zeros((3, 0)), Array3::<f64>::zeros((3, 1, 3)));
    assert_panics!(tensor::pad(&x, [(1, 1)], 0.0), "widths [(1, 1)] do not fit shape [3, 0]");
    assert_panics!(
        tensor::pad_reflect(&x, [(1, 1); 2]),
        "axis 1 of shape [3, 0] has no element to mirror"
    );
    assert_panics!(tensor::tile(&x, [2]), "counts [2] do not fit shape [3, 0]");
    assert_panics!(
        tensor::split(&x, 0, [1, 1]),
        "lengths [1, 1] do not add up to axis 0 of shape [3, 0]"
    );
    assert_panics!(
        tensor::space_to_batch(&y, 2),
        "blocks of [2] do not fill the space of shape [3, 1, 3]"
    );
    assert_panics!(
        tensor::batch_to_space(&y, 2),
        "the batch of shape [3, 1, 3] does not fill blocks of [2]"
    );
}

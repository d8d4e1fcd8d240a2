use crate::differences::{A, assert_close};
use crate::random::{Random, cases};
use ndarray::{Array1, Array2, Array3, Axis, array};
use pullback::{differentiable, tensor};

#[test]
fn matmul() {
    cases(50, |random| {
        let (batch, [m, k, n]) = (random.shape(0..=2), [(); 3].map(|()| random.length()));
        let [a, b] = [[m, k], [k, n]].map(|last| {
            let shape = [&random.narrowed(&batch)[..], &last].concat();
            random.array(&shape)
        });
        let (left, right) =
            (a.view().insert_axis(Axis(a.ndim())), b.view().insert_axis(Axis(b.ndim() - 2)));
        assert_close(&tensor::matmul(&a, &b), &tensor::sum(&left * &right, -2));
        check_derivatives!(random, [a: A, b: A] => A { tensor::matmul(a, b) });
    });
}

/// Far from singular, with its large entries off the diagonal, so that it needs pivoting.
fn regular(random: &mut Random, order: usize) -> A {
    let mut a = random.array(&[order, order]);
    random.order(order).into_iter().enumerate().for_each(|(i, j)| a[[i, j]] += 12.0);
    a
}

/// By cofactors.
fn determinant(a: &A) -> f64 {
    let others = |row| Vec::from_iter((0..a.shape()[0]).filter(|&other| other != row));
    let minor = |row| a.select(Axis(0), &others(row)).select(Axis(1), &others(0));
    let term = |row: usize| (-1_f64).powi(row as i32) * a[[row, 0]] * determinant(&minor(row));
    if a.is_empty() { 1.0 } else { (0..a.shape()[0]).map(term).sum() }
}

#[test]
fn solve_and_logdet() {
    cases(30, |random| {
        let order = random.within(0..=5);
        let (a, shape) = (regular(random, order), [vec![order], random.shape(0..=1)].concat());
        let b = random.array(&shape);
        let columns = |x: A| if x.ndim() == 1 { x.insert_axis(Axis(1)) } else { x };
        assert_close(&tensor::matmul(&a, columns(tensor::solve(&a, &b))), &columns(b.clone()));
        assert!((tensor::logdet(&a) - determinant(&a).abs().ln()).abs() < 1e-12);
        check_derivatives!(random, [a: A, b: A] => A { tensor::solve(a, b) });
        check_derivatives!(random, [a: A] => f64 { tensor::logdet(a) });
    });
}

#[test]
fn cholesky() {
    cases(30, |random| {
        let order = random.within(0..=5);
        let a = random.array(&[order, order]) + Array2::<f64>::eye(order) * 12.0;
        let l = tensor::cholesky(&a);
        assert!(l.indexed_iter().all(|(at, &x)| at[0] >= at[1] || x == 0.0));
        assert_close(&tensor::matmul(&l, l.t()), &((&a + &a.t()) / 2.0));
        check_derivatives!(random, [a: A] => A { tensor::cholesky(a) });
    });
}

#[test]
fn singular_matrices() {
    #[differentiable]
    fn all(a: &Array2<f32>) -> (Array1<f32>, Array2<f32>, f32) {
        (tensor::solve(a, Array1::ones(2)), tensor::cholesky(a), tensor::logdet(a))
    }
    let seed = (Array1::zeros(2), Array2::zeros((2, 2)), 0.0);
    let ((x, l, logdet), gradient) = all::vjp(&array![[0.0, 0.0], [0.0, 1.0]], seed);
    assert!(!x[0].is_finite() && l.is_any_nan() && logdet == f32::NEG_INFINITY);
    assert_eq!(gradient, Array2::zeros((2, 2)));
}

#[test]
fn bad_shapes() {
    let (a, b) = (Array3::<f64>::zeros((2, 2, 2)), Array3::zeros((3, 2, 2)));
    assert_panics!(
        tensor::matmul(&a, &b),
        "shapes [2, 2, 2] and [3, 2, 2] do not fit a matrix product"
    );
    assert_panics!(
        tensor::matmul(&a, array![1.0, 2.0]),
        "shapes [2, 2, 2] and [2] do not fit a matrix product"
    );
    assert_panics!(
        tensor::logdet(array![[1.0, 2.0]]),
        "shape [1, 2] is not that of a square matrix"
    );
    assert_panics!(
        tensor::solve(array![[1.0]], array![1.0, 2.0]),
        "a right side of shape [2] does not fit a matrix of shape [1, 1]"
    );
}

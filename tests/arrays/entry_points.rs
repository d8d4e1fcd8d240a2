//! Arrays and views as arguments, sinks and results of the entry points.

use crate::support::weights;
use ndarray::prelude::*;
use ndarray::{ArcArray1, Data};
use pullback::prelude::*;

#[differentiable]
fn quadratic(a: ArrayView2<f64>, v: &ArrayRef1<f64>, labels: &Array1<usize>) -> f64 {
    v.dot(&a.dot(v)) + a[[labels[0], labels[1]]]
}

#[test]
fn the_gradient_of_a_view_is_an_array_of_its_shape() {
    let (a, v) = (array![[1.0, 2.0], [3.0, 4.0]], array![1.0, -1.0]);
    let (by_a, by_v) = quadratic::grad(a.t(), &v, &array![0, 1]);
    assert_eq!((by_a, by_v), (array![[1.0, 0.0], [-1.0, 1.0]], array![-3.0, -3.0]));
}

#[test]
fn a_sink_may_be_a_strided_view() {
    let (a, v, mut all) = (Array2::eye(2), array![1.0, 2.0], Array2::<f64>::ones((2, 4)));
    let (mut by_a, mut by_v) = all.multi_slice_mut((s![..;-1, ..2], s![.., 3]));
    quadratic::grad_into(a.view(), &v, &array![0, 0], (Some(&mut by_a), Some(&mut by_v)));
    assert_eq!(all, array![[3.0, 5.0, 1.0, 3.0], [3.0, 3.0, 1.0, 5.0]]);
}

#[differentiable]
fn norm<S: Data<Elem = f64>, D: Dimension>(all: &ArrayBase<S, D>) -> f64 {
    all.iter().map(|v| v * v).sum::<f64>().sqrt()
}

#[differentiable]
fn squared_in_place(mut all: ArrayViewMut1<f64>, shared: ArcArray1<f64>) -> f64 {
    all.mapv_inplace(|v| v * v);
    all.dot(&shared)
}

#[test]
fn check_varies_views_too() {
    let (a, mut v) = (weights(Ix2(3, 3)), weights(Ix1(3)));
    assert!(quadratic::check(a.t(), &v, &array![2, 1]).passed());
    assert!(norm::check(&a).passed());
    assert!(squared_in_place::check(v.view_mut(), a.row(1).to_shared()).passed());
    assert_eq!(v, weights(Ix1(3)));
}

#[test]
fn a_pullback_outlives_its_arguments() {
    let mut a = Array2::from_elem((40, 40), 3.0);
    let (_, pull) = norm::pullback(&a);
    a.fill(f64::NAN);
    assert_eq!(pull(120.0), Array2::from_elem((40, 40), 3.0));
    assert_eq!(pull(40.0), Array2::from_elem((40, 40), 1.0));
}

#[differentiable]
fn product(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    a * b
}

#[test]
fn an_operand_that_is_broadcast_to_nothing_gets_zeros() {
    let (by_a, by_b) = product::grad(&Array2::ones((1, 3)), &Array2::ones((0, 1)));
    assert_eq!((by_a, by_b.dim()), (Array2::zeros((1, 3)), (0, 1)));
}

#[differentiable]
fn one_root(all: &Array1<f64>) -> f64 {
    (all.sqrt() * all.recip() + all.ln())[1]
}

#[test]
fn an_element_that_is_not_used_poisons_nothing() {
    assert_eq!(one_root::grad(&array![0.0, 1.0, -1.0]), array![0.0, 0.5, 0.0]);
}

#[test]
fn optimisers_see_the_elements_in_row_major_order() {
    let (mut a, mut floats) = (array![[1.0, 2.0], [3.0, 4.0]].reversed_axes(), [0.0; 4]);
    pullback::step(&mut a, 10.0, &array![[0.0, 1.0], [0.0, 0.0]]);
    pullback::flatten(&a, &mut floats);
    assert_eq!(floats, [1.0, 13.0, 2.0, 4.0]);
}

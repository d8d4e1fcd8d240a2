//! Shapes that do not fit.

use crate::support::panic_message;
use ndarray::prelude::*;
use pullback::prelude::*;

#[differentiable]
fn product(a: &ArrayD<f64>, b: &ArrayD<f64>) -> ArrayD<f64> {
    a * b
}

#[differentiable]
fn row_times(a: &Array2<f64>, v: &Array1<f64>, row: usize) -> f64 {
    a.row(row).dot(v)
}

fn ones(shape: &[usize]) -> ArrayD<f64> {
    ArrayD::ones(shape)
}

#[test]
fn operands_that_do_not_broadcast_are_both_named() {
    let message = panic_message(|| product::grad(&ones(&[2, 3]), &ones(&[4])));
    assert_eq!(message, "the shapes [2, 3] and [4] do not broadcast");
}

#[test]
fn a_seed_is_not_broadcast() {
    let message = panic_message(|| product::vjp(&ones(&[2, 3]), &ones(&[3]), ones(&[3])));
    assert_eq!(message, "the seed of `product` has shape [3], but needs shape [2, 3]");
}

#[test]
fn a_sink_of_another_shape_changes_no_buffer() {
    let (mut good, mut bad) = (ones(&[2, 3]), ones(&[3, 1]));
    let sinks = (Some(&mut good), Some(&mut bad));
    let message = panic_message(|| product::grad_into(&ones(&[2, 3]), &ones(&[3]), sinks));
    assert_eq!(message, "the sink for `b` of `product` has shape [3, 1], but needs shape [3]");
    assert_eq!(good, ones(&[2, 3]));
}

#[test]
fn the_panics_of_methods_are_ndarrays_own() {
    let (a, v) = (Array2::ones((2, 3)), Array1::ones(3));
    assert_eq!(
        panic_message(|| row_times::grad(&a, &v, 2)),
        panic_message(|| row_times(&a, &v, 2))
    );
    let v = Array1::ones(2);
    assert_eq!(
        panic_message(|| row_times::grad(&a, &v, 0)),
        panic_message(|| row_times(&a, &v, 0))
    );
}

//! Reading and changing the gradient at an intermediate value.

use crate::panic_message;
use pullback::Marker;
use pullback::marker::Changing;
use pullback::prelude::*;

#[differentiable(order = 2, wrt(x))]
fn layers(x: &[f64], hidden: &Marker<Vec<f64>>) -> f64 {
    let mut v = x.to_vec();
    for _ in 0..2 {
        v = hidden.mark(vec![v[0] * v[1], v[1], 1.0]);
    }
    3.0 * v[0]
}

#[test]
fn gradients_come_whole_and_in_the_order_of_their_marks() {
    let hidden = Marker::new();
    assert_eq!(layers::grad(&[2.0, 5.0], &hidden), [75.0, 60.0]);
    assert_eq!(hidden.take(), [[15.0, 30.0, 0.0], [3.0, 0.0, 0.0]]);
    assert!(hidden.take().is_empty());
}

#[test]
fn other_modes_pass_through() {
    let hidden = Marker::new();
    assert_eq!(layers::jvp(&[2.0, 5.0], &hidden, &[1.0, 0.0]).1, 75.0);
    assert_eq!(layers::hvp(&[2.0, 5.0], &hidden, &[1.0, 0.0]), [0.0, 30.0]);
    assert!(hidden.take().is_empty());
}

#[differentiable(wrt(x))]
fn changed(x: &[f64], marker: &Marker<Vec<f64>, Changing<Vec<f64>>>) -> f64 {
    let same = marker.mark(x);
    same[0] * same[1]
}

#[test]
fn a_marker_may_change_the_gradient_but_not_its_shape() {
    let reversal =
        Marker::changing(|gradient: &mut Vec<f64>| gradient.iter_mut().for_each(|it| *it = -*it));
    assert_eq!(changed::grad(&[2.0, 5.0], &reversal), [-5.0, -2.0]);
    assert_eq!(
        panic_message(|| changed::grad(&[2.0, 5.0], &Marker::changing(Vec::clear))),
        "the gradient that a marker changed has shape [], but needs shape [float; 2]"
    );
}

#[differentiable]
fn straight_through(x: f64) -> f64 {
    let is_inside = x.abs() <= 1.0;
    let mask = Marker::changing(move |gradient: &mut f64| *gradient *= f64::from(is_inside));
    3.0 * (mask.mark(x) + stop_gradient(x.signum() - x))
}

#[test]
fn a_straight_through_estimator() {
    assert_eq!([0.5, -2.0].map(straight_through::value_and_grad), [(3.0, 3.0), (-3.0, 0.0)]);
}

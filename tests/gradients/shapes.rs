//! Seeds and sinks of the wrong shape.

use crate::support::panic_message;
use pullback::prelude::*;

#[differentiable]
fn copy(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    rows.to_vec()
}

#[differentiable]
fn head(x: &[f64]) -> Option<f64> {
    x.first().copied()
}

#[differentiable]
fn product(left: &[f64], middle: &[f64], right: f64) -> f64 {
    left[0] * middle[0] * right
}

#[test]
fn vjp_names_both_shapes() {
    assert_eq!(
        panic_message(|| copy::vjp(&[vec![1.0; 2]], vec![vec![1.0; 3]])),
        "the seed of `copy` has shape [[float; 3]; 1], but needs shape [[float; 2]; 1]"
    );
}

#[test]
fn a_ragged_shape_is_spelled_out() {
    let message = panic_message(|| copy::vjp(&[vec![1.0], vec![1.0; 2]], vec![vec![1.0]; 2]));
    assert!(message.ends_with("needs shape [[float; 1], [float; 2]]"), "{message}");
}

#[test]
fn a_seed_must_be_the_same_variant() {
    assert_eq!(
        panic_message(|| head::vjp(&[1.0], None)),
        "the seed of `head` has shape None, but needs shape Some(float)"
    );
}

#[test]
fn a_pullback_outlives_a_wrong_seed() {
    let rows = [vec![1.0]];
    let (_, back) = copy::pullback(&rows);
    assert_eq!(
        panic_message(|| back(vec![])),
        "the seed of `copy` has shape [], but needs shape [[float; 1]; 1]"
    );
    assert_eq!(back(vec![vec![2.0]]), [[2.0]]);
}

#[test]
fn a_wrong_sink_leaves_every_sink_untouched() {
    for length in [1, 3] {
        let (mut left, mut middle, mut right) = ([7.0], vec![8.0; length], 9.0);
        let sinks = (Some(&mut left[..]), Some(&mut middle[..]), Some(&mut right));
        assert_eq!(
            panic_message(|| product::grad_into(&[1.0], &[2.0, 3.0], 4.0, sinks)),
            format!(
                "the sink for `middle` of `product` has shape [float; {length}], \
                 but needs shape [float; 2]"
            )
        );
        assert_eq!((left, middle, right), ([7.0], vec![8.0; length], 9.0));
    }
}

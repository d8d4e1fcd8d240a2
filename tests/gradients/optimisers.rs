//! Flattening, steps, and the operators of tangents.

use crate::support::panic_message;
use pullback::prelude::*;
use pullback::{count_floats, flatten, step, unflatten};
use std::ops::AddAssign;

#[derive(Clone, Debug, PartialEq, Differentiable)]
#[differentiable(add_assign)]
struct Layer<T> {
    bias: T,
    weights: Vec<T>,
    #[differentiable(skip)]
    rate: f64,
    turns: u8,
}

fn layer(bias: f32, weights: &[f32]) -> Layer<f32> {
    Layer { bias, weights: weights.to_vec(), rate: 0.5, turns: 3 }
}

fn tangent(bias: f32, weights: &[f32]) -> pullback::TangentOf<Layer<f32>> {
    LayerTangent { bias, weights: weights.to_vec(), turns: () }
}

#[test]
fn a_value_flattens_and_comes_back_with_its_constants() {
    let (mut value, mut floats) = (layer(1.0, &[2.0, 3.0]), [0.0; 3]);
    assert_eq!(count_floats(&value), 3);
    flatten(&value, &mut floats);
    assert_eq!(floats, [1.0, 2.0, 3.0]);
    unflatten(&mut value, &[4.0, 5.0, 6.0]);
    assert_eq!(value, layer(4.0, &[5.0, 6.0]));
}

#[test]
fn tangents_are_a_vector_space() {
    let (a, b) = (tangent(1.0, &[2.0]), tangent(4.0, &[8.0]));
    let mut sum = -(a.clone() * 3.0) + 0.5 * b.clone() - a.clone();
    sum *= 2.0;
    sum += b;
    sum -= a;
    assert_eq!(sum, tangent(-1.0, &[-2.0]));
}

#[test]
fn a_value_steps_along_a_tangent() {
    let mut value = layer(1.0, &[2.0]);
    value += 2.0 * tangent(1.0, &[3.0]);
    value -= tangent(1.0, &[1.0]);
    assert_eq!(value, layer(2.0, &[7.0]));

    let mut all = [1.0, 2.0, 3.0];
    step(&mut all[1..], -1.0, &vec![1.0, 1.0]);
    assert_eq!(all, [1.0, 1.0, 2.0]);
}

#[test]
fn misuse_panics_before_anything_is_changed() {
    let mut value = layer(1.0, &[2.0]);
    let message = panic_message(|| step(&mut value, 1.0, &tangent(1.0, &[1.0, 1.0])));
    assert!(message.contains("[float; 2]") && message.contains("[float; 1]"), "{message}");
    let message = panic_message(|| unflatten(&mut value, &[0.0; 3]));
    assert_eq!(message, "the slice has length 3, but the value has 2 floats");
    assert_eq!(value, layer(1.0, &[2.0]));
}

#[test]
fn only_borrowed_floats_stop_a_step() {
    #[derive(Differentiable)]
    struct Borrowing<'a, T>(f64, &'a [T]);
    #[derive(Differentiable)]
    struct Indexed<'a>(f64, &'a [usize]);

    let mut value = Borrowing(1.0, &[2.0]);
    panic_message(|| step(&mut value, 1.0, &BorrowingTangent(1.0, vec![1.0])));
    assert_eq!(value.0, 1.0);
    let mut value = Indexed(1.0, &[2]);
    unflatten(&mut value, &[5.0]);
    assert_eq!(value.0, 5.0);
}

#[test]
fn the_operand_of_a_users_own_operator_is_still_inferred() {
    #[derive(Default, Differentiable)]
    struct Total(f64);
    impl AddAssign for Total {
        fn add_assign(&mut self, other: Self) {
            self.0 += other.0;
        }
    }
    let mut total = Total(1.0);
    total += Default::default();
    assert_eq!(total.0, 1.0);
}

//! Types that are differentiated through a representation.

use pullback::prelude::*;
use pullback::{flatten, step};

#[derive(Clone, Debug, PartialEq)]
struct Foreign<T> {
    y: T,
    x: T,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
#[differentiable(as = [T; 2], tangent = Shift)]
struct Place<T>(Foreign<T>);

impl<T> From<[T; 2]> for Place<T> {
    fn from([x, y]: [T; 2]) -> Self {
        Place(Foreign { x, y })
    }
}

impl<T> From<Place<T>> for [T; 2] {
    fn from(Place(Foreign { x, y }): Place<T>) -> Self {
        [x, y]
    }
}

#[differentiable]
fn chosen(places: &[Place<f64>], at: usize) -> Place<f64> {
    places[at].clone()
}

#[test]
fn a_wrapper_carries_the_tangent_of_its_representation() {
    let places = [Place::from([1.0, 2.0]), Place::from([3.0, 4.0])];
    let (_, gradient) = chosen::vjp(&places, 1, Shift([5.0, 6.0]));
    assert_eq!(gradient, [Shift([0.0, 0.0]), Shift([5.0, 6.0])]);
    assert!(chosen::check(&places, 1).passed());
}

#[test]
fn a_wrapper_steps_and_flattens_as_its_representation() {
    let (mut place, mut floats) = (Place::from([1.0, 2.0]), [0.0; 2]);
    step(&mut place, 2.0, &Shift([1.0, 0.0]));
    flatten(&place, &mut floats);
    assert_eq!(floats, [3.0, 2.0]);
}

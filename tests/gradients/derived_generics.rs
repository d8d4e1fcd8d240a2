//! The derive on types with lifetimes, parameters and bounds.

use crate::support::{match_differences, panic_message};
use pullback::prelude::*;
use pullback::{TangentOf, count_floats};

#[derive(Clone, Copy, Differentiable)]
struct Point<T = f64> {
    x: T,
    y: T,
}

#[derive(Clone, Differentiable)]
struct Bezier<T>
where
    T: Copy,
    Self: Sized,
{
    control: Vec<Point<T>>,
}

#[differentiable]
fn cross(curve: &Bezier<f32>) -> f32 {
    curve.control[0].x * curve.control[1].y
}

#[test]
fn a_generic_type_is_differentiable_when_its_fields_are() {
    fn count<T: Differentiable + Copy>(curve: &Bezier<T>) -> usize {
        count_floats(curve)
    }
    let curve = Bezier { control: vec![Point { x: 1.0, y: 2.0 }, Point { x: 3.0, y: 4.0 }] };
    let gradient: TangentOf<Bezier<f32>> = cross::grad(&curve);
    let expected = [PointTangent { x: 4.0, y: 0.0 }, PointTangent { x: 0.0, y: 1.0 }];
    assert_eq!(gradient.control, expected);
    assert_eq!(count(&curve), 4);
    assert!(cross::check(&curve).passed());
}

#[derive(Clone, Differentiable)]
struct Matrix<const R: usize, const C: usize> {
    rows: [[f64; C]; R],
}

#[differentiable]
fn sized(x: &[f64]) -> f64 {
    let matrix = Matrix { rows: [[x[0], x[1], x[2]], [x[3], x[4], x[5]]] };
    matrix.rows[0][2] * matrix.rows[1][1]
}

#[derive(Clone, Differentiable)]
struct Borrows<'a, 'b: 'a, T> {
    left: &'a [T],
    right: &'b [T],
    scale: &'a f64,
    outer: Option<&'a Borrows<'a, 'b, T>>,
}

#[differentiable]
fn ends(both: &Borrows<'_, '_, f64>) -> f64 {
    both.left[0] * both.right[1] * both.scale
}

#[differentiable]
fn borrowed(x: &[f64]) -> f64 {
    ends(&Borrows { left: &x[..2], right: &x[2..], scale: &x[5], outer: None })
}

#[test]
fn check_says_that_it_cannot_vary_a_borrow() {
    let both = Borrows { left: &[2.0], right: &[0.0, 3.0], scale: &1.0, outer: None };
    assert_eq!(ends::grad(&both).right, [0.0, 2.0]);
    assert!(panic_message(|| ends::check(&both)).contains("field of type `&[f64]`"));
}

#[derive(Clone, Differentiable)]
enum Tree<T> {
    Leaf(T),
    Fork(Box<(Tree<T>, Self)>),
}

#[derive(Clone, Differentiable)]
struct Rose<T> {
    value: T,
    children: Vec<Rose<T>>,
}

#[differentiable]
fn product(tree: &Tree<f64>) -> f64 {
    match tree {
        Tree::Leaf(value) => *value,
        Tree::Fork(pair) => product(&pair.0) * product(&pair.1),
    }
}

#[differentiable]
fn trees(x: &[f64]) -> f64 {
    let rose = Rose { value: x[0], children: vec![Rose { value: x[1], children: vec![] }] };
    let leaves = (Tree::Leaf(rose.value), Tree::Leaf(rose.children[0].value));
    product(&Tree::Fork(Box::new(leaves)))
}

trait Law {
    type State;
}

struct Linear;

impl Law for Linear {
    type State = [f64; 2];
}

#[derive(Differentiable)]
struct System<L: Law> {
    state: L::State,
    #[differentiable(skip)]
    _law: L,
}

#[differentiable]
fn associated(x: &[f64]) -> f64 {
    let system: System<Linear> = System { state: [x[0], x[1]], _law: Linear };
    system.state[0] * system.state[1]
}

match_differences!(sized, borrowed, trees, associated);

//! Structs and enums with `#[derive(Differentiable)]`.

use crate::support::{match_differences, panic_message};
use pullback::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Pair(f64, #[differentiable(skip)] char, f64);

#[derive(Clone, Differentiable)]
struct Marker;

#[derive(Clone, Differentiable)]
struct Model {
    name: String,
    weights: Vec<f64>,
    pair: Pair,
    turns: i32,
    marker: Marker,
    #[differentiable(skip)]
    offset: f64,
    #[cfg(any())]
    absent: Undefined,
}

fn model() -> Model {
    let (name, pair) = ("m".to_owned(), Pair(3.0, 'p', 4.0));
    Model { name, weights: vec![1.0, 2.0], pair, turns: 2, marker: Marker, offset: 10.0 }
}

#[differentiable]
fn score(model: &Model) -> f64 {
    let Pair(.., last) = model.pair;
    model.weights[0] * model.offset + model.pair.0.powi(model.turns) * last
}

#[test]
fn a_gradient_has_the_fields_and_the_shape_of_its_argument() {
    let (weights, pair) = (vec![10.0, 0.0], PairTangent(24.0, (), 9.0));
    let expected = ModelTangent { name: (), weights, pair, turns: (), marker: MarkerTangent };
    assert_eq!(score::grad(&model()), expected);
    assert!(score::check(&model()).passed());
}

#[test]
fn grad_into_adds_to_a_tangent() {
    let mut sum = score::grad(&model());
    score::grad_into(&model(), Some(&mut sum));
    assert_eq!(sum, 2.0 * score::grad(&model()));
}

#[derive(Clone, Differentiable)]
enum Shape {
    Flat,
    Ball(f64),
    Ring { major: f64, minor: f64 },
    Scaled(f64, Box<Self>),
    Sum(Vec<Shape>),
}

#[differentiable]
fn size(shape: &Shape) -> f64 {
    match shape {
        Shape::Flat => 0.0,
        Shape::Ball(radius) => radius * radius,
        Shape::Ring { major, minor } => major * minor,
        Shape::Scaled(factor, inner) => factor * size(inner),
        Shape::Sum(parts) => {
            let mut total = 0.0;
            for part in parts {
                total += size(part);
            }
            total
        }
    }
}

#[test]
fn a_gradient_has_the_variant_of_its_argument() {
    let ring = Box::new(Shape::Ring { major: 3.0, minor: 1.0 });
    let shape = Shape::Sum(vec![Shape::Flat, Shape::Scaled(2.0, ring)]);
    let ring = Box::new(ShapeTangent::Ring { major: 2.0, minor: 6.0 });
    let expected = ShapeTangent::Sum(vec![ShapeTangent::Flat, ShapeTangent::Scaled(3.0, ring)]);
    assert_eq!(size::grad(&shape), expected);
    assert!(size::check(&shape).passed());
}

#[differentiable]
fn ring(x: f64) -> Shape {
    Shape::Ring { major: x * x, minor: x }
}

#[test]
fn a_seed_of_another_variant_is_named() {
    assert_eq!(ring::vjp(3.0, ShapeTangent::Ring { major: 1.0, minor: 2.0 }).1, 8.0);
    let message = panic_message(|| ring::vjp(3.0, ShapeTangent::Ball(1.0)));
    let shapes = "has shape Ball(float), but needs shape Ring { major: float, minor: float }";
    assert!(message.ends_with(shapes), "{message}");
}

#[differentiable]
fn changing_variant(x: &[f64]) -> f64 {
    let mut shape = Shape::Ball(x[0]);
    let mut total = 0.0;
    for v in x {
        total += size(&shape);
        shape = if *v > 0.5 { ring(v + total.atan()) } else { Shape::Scaled(*v, Box::new(shape)) };
        if let Shape::Ring { minor, .. } = &mut shape {
            *minor = minor.atan();
        }
        total = (0.2 * total).atan();
    }
    total + size(&shape.clone())
}

#[differentiable]
fn replace_and_measure(shape: &mut Shape, x: f64) -> f64 {
    *shape = ring(x);
    size(shape)
}

#[test]
fn a_replaced_argument_has_a_gradient_of_the_variant_that_was_passed() {
    assert_eq!(
        replace_and_measure::grad(&mut Shape::Ball(1.0), 2.0),
        (ShapeTangent::Ball(0.0), 12.0)
    );
}

#[differentiable]
fn updated(x: &[f64]) -> f64 {
    let first = Model { weights: x.to_vec(), pair: Pair(x[1], 'a', x[2]), ..model() };
    let mut second = Model { turns: 3, ..first.clone() };
    second.pair.2 *= x[3];
    second.weights[0] = x[4].sin();
    score(&first) * score(&second)
}

#[derive(Clone, Differentiable)]
struct Node {
    value: f64,
    next: Option<Box<Node>>,
}

#[differentiable]
fn horner(node: &Node, at: f64) -> f64 {
    match &node.next {
        Some(next) => node.value + at * horner(next, at),
        None => node.value,
    }
}

#[differentiable]
fn listed(x: &[f64]) -> f64 {
    let mut list = Node { value: 1.0, next: None };
    for v in x {
        list = Node { value: *v, next: Some(Box::new(list)) };
    }
    horner(&list, x[0])
}

#[differentiable]
fn stacked(x: f64, depth: usize) -> f64 {
    let mut top = None;
    for _ in 0..depth {
        top = Some(Box::new(Node { value: x, next: top }));
    }
    let mut total = 0.0;
    while let Some(node) = top {
        total += node.value;
        top = node.next;
    }
    total
}

/// It would overflow the stack if moving a link walked the rest of the list.
#[test]
fn a_deep_list_is_moved_link_by_link() {
    assert_eq!(stacked::grad(1.0, 200_000), 2e5);
}

#[derive(Clone, Differentiable)]
struct Even(f64, Option<Box<Odd>>);

type Link = Option<Box<Odd>>;

#[derive(Clone, Differentiable)]
struct Odd {
    even: Even,
    #[differentiable(boxed)]
    other: Link,
}

#[differentiable]
fn mutual(x: &[f64]) -> f64 {
    let odd = Odd { even: Even(x[0], None), other: None };
    let even = Even(x[1], Some(Box::new(odd)));
    if let Some(odd) = &even.1 { odd.even.0 * even.0 } else { 0.0 }
}

#[derive(Clone, Copy, Differentiable)]
enum Side {
    Left = 1,
    Right,
}

fn sign(side: Side) -> f64 {
    f64::from(side as u8) - 1.5
}

#[differentiable]
fn with_no_floats(x: &[f64]) -> f64 {
    let sides = [(Side::Left, x[0]), (Side::Right, x[1])];
    sign(sides[0].0) * sides[1].1
}

match_differences!(changing_variant, updated, listed, mutual, with_no_floats);

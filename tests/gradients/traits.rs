//! Traits and generic code.

use crate::support::match_differences;
use num_traits::Float;
use pullback::prelude::*;
use std::ops::{Add, Mul};

#[derive(Clone, Copy, Differentiable)]
struct Square(f64);

#[derive(Clone, Copy, Differentiable)]
struct Blob(f64);

#[differentiable(order = 2)]
trait Shape {
    const SIDES: usize;
    fn with_size(size: f64) -> Self;
    fn side(&self) -> f64;
    fn perimeter(&self) -> f64 {
        Self::SIDES as f64 * self.side()
    }
}

#[differentiable(order = 2)]
impl Shape for Square {
    const SIDES: usize = 4;
    fn with_size(size: f64) -> Self {
        Square(size * size)
    }
    fn side(&self) -> f64 {
        self.0
    }
}

#[differentiable(order = 2)]
impl Shape for Blob {
    const SIDES: usize = 1;
    fn with_size(size: f64) -> Self {
        Blob(size)
    }
    fn side(&self) -> f64 {
        self.0
    }
    fn perimeter(&self) -> f64 {
        self.side().exp()
    }
}

#[differentiable(order = 2)]
trait Solid: Shape {
    fn wall(&self, height: f64) -> f64 {
        self.perimeter() * height
    }
}

#[differentiable(order = 2)]
impl<S: Shape> Solid for S {}

#[differentiable(order = 2)]
fn wall_of<S: Solid + pullback::Data>(size: f64, height: f64) -> f64 {
    S::with_size(size).wall(height)
}

#[differentiable(order = 2)]
fn defaults_and_overrides(x: &[f64]) -> Vec<f64> {
    let qualified = <Blob as Shape>::perimeter(&Blob(x[4]));
    vec![wall_of::<Square>(x[0], x[1]), wall_of::<Blob>(x[2], x[3]), qualified]
}

#[differentiable(order = 2)]
trait Layer<In> {
    type Out;
    fn forward(&self, input: In) -> Self::Out;
}

#[differentiable(order = 2)]
impl Layer<f64> for Square {
    type Out = (f64, f64);
    fn forward(&self, input: f64) -> (f64, f64) {
        (input * self.0, input.tanh())
    }
}

#[differentiable(order = 2)]
impl Layer<(f64, f64)> for Blob {
    type Out = f64;
    fn forward(&self, input: (f64, f64)) -> f64 {
        input.0 * input.1 + self.0
    }
}

#[derive(Differentiable)]
struct Then<A, B>(A, B);

#[differentiable(order = 2)]
impl<In, A: Layer<In>, B: Layer<A::Out>> Layer<In> for Then<A, B> {
    type Out = B::Out;
    fn forward(&self, input: In) -> B::Out {
        self.1.forward(self.0.forward(input))
    }
}

#[differentiable(order = 2)]
fn associated_types(x: &[f64]) -> f64 {
    Then(Square(x[0]), Blob(x[1])).forward(x[2])
}

#[differentiable(order = 2)]
trait Mean {
    fn mean(&self) -> f64;
}

#[differentiable(order = 2)]
impl Mean for Vec<f64> {
    fn mean(&self) -> f64 {
        self.iter().sum::<f64>() / self.len() as f64
    }
}

#[differentiable(order = 2)]
impl Mean for Square {
    fn mean(&self) -> f64 {
        0.5 * self.0
    }
}

#[differentiable(order = 2)]
fn extension_of_a_vector(x: &[f64]) -> f64 {
    let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
    squares.mean() * Square(x[1]).mean()
}

#[test]
fn an_annotated_trait_still_makes_objects() {
    let boxed: Box<dyn Mean> = Box::new(Square(3.0));
    let layer: &dyn Layer<(f64, f64), Out = f64> = &Blob(1.0);
    assert_eq!(layer.forward((boxed.mean(), 2.0)), 4.0);
}

#[derive(Clone, Copy, Differentiable)]
struct Point<T, const N: usize>([T; N]);

#[differentiable(order = 2)]
impl<T: Float, const N: usize> Point<T, N> {
    fn norm(&self) -> T {
        self.0.iter().fold(T::zero(), |sum, &v| sum + v * v).sqrt()
    }
}

#[differentiable(order = 2)]
impl<T: Float, const N: usize> Add for Point<T, N> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Point(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

#[differentiable(order = 2)]
impl<T: Float, const N: usize> Mul<T> for Point<T, N> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        Point(self.0.map(|v| v * factor))
    }
}

#[differentiable(order = 2)]
fn half_norm<T: Float>(a: T, b: T) -> T {
    Point([a, b]).norm() * T::from(0.5).unwrap()
}

#[test]
fn a_generic_float_takes_both_precisions() {
    assert_eq!(half_norm::value_and_grad(3.0_f32, 4.0), (2.5, (0.3, 0.4)));
    let (a, b) = half_norm::grad(3.0_f64, 4.0);
    approx::assert_relative_eq!([a, b][..], [0.3, 0.4][..]);
}

#[differentiable(order = 2)]
fn scaled<T: Float>(a: T, factor: f64) -> f64 {
    (a.exp() * T::from(factor).unwrap()).to_f64().unwrap()
}

#[differentiable(order = 2)]
fn casts_of_a_generic_float(x: &[f64]) -> f64 {
    scaled(x[0], x[1])
}

#[differentiable(order = 2)]
fn lerp<T: Add<Output = T> + Mul<f64, Output = T>>(a: T, b: T, t: f64) -> T {
    a * (1.0 - t) + b * t
}

#[differentiable(order = 2)]
fn operator_bounds(x: &[f64]) -> Vec<f64> {
    let point = lerp(Point([x[0], x[1], 1.0]), Point([x[2], 2.0, x[3]]), x[4]);
    vec![point.norm(), lerp(x[0], x[5], x[1])]
}

match_differences!(in_each_mode:
    defaults_and_overrides,
    associated_types,
    extension_of_a_vector,
    casts_of_a_generic_float,
    operator_bounds,
);

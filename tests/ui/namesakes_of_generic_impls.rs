//! Plain methods that hide one from a generic `impl`, or from a trait with parameters.

use pullback::prelude::*;

#[differentiable]
trait Shape {
    fn area(&self) -> f64;
}

#[derive(Differentiable)]
struct Square(f64);

#[differentiable]
impl Shape for Square {
    fn area(&self) -> f64 {
        self.0 * self.0
    }
}

#[differentiable]
trait Cost {
    fn cost(&self, price: f64) -> f64;
}

#[differentiable]
impl<S: Shape> Cost for S {
    fn cost(&self, price: f64) -> f64 {
        self.area() * price
    }
}

#[differentiable]
trait Solid: Shape {
    fn volume(&self, height: f64) -> f64 {
        self.area() * height
    }
}

#[differentiable]
impl<S: Shape> Solid for S {}

impl Square {
    fn cost(&self, price: f64) -> f64 {
        price
    }

    fn volume(&self, height: f64) -> f64 {
        height
    }

    fn weight(&self) -> f64 {
        self.0
    }
}

#[differentiable]
fn blanket(square: &Square, price: f64) -> f64 {
    square.cost(price)
}

#[differentiable]
fn provided<T: Shape + pullback::Data>(other: T, side: f64) -> f64 {
    other.volume(side) + Square(side).volume(side)
}

#[differentiable]
trait Weight {
    fn weight(self) -> f64;
}

#[differentiable]
impl Weight for &Square {
    fn weight(self) -> f64 {
        2.0 * self.0
    }
}

#[differentiable]
trait Stepper {
    fn step(&self, f: impl Fn(f64) -> f64) -> f64;

    fn first<const N: usize>(&self, x: [f64; N]) -> f64 {
        x[0]
    }
}

#[derive(Differentiable)]
struct Euler<S>(S);

#[differentiable]
impl<S: Shape> Stepper for Euler<S> {
    fn step(&self, f: impl Fn(f64) -> f64) -> f64 {
        f(self.0.area())
    }
}

impl<S: Shape> Euler<S> {
    fn step(&self, f: impl Fn(f64) -> f64) -> f64 {
        f(0.0)
    }

    fn first<const N: usize>(&self, x: [f64; N]) -> f64 {
        -x[0]
    }
}

#[differentiable]
fn generic_and_provided(x: f64) -> f64 {
    Euler(Square(x)).first([x])
}

#[derive(Differentiable)]
struct Sides<const N: usize>([f64; N]);

#[differentiable]
impl<const N: usize> Shape for Sides<N> {
    fn area(&self) -> f64 {
        self.0[0]
    }
}

impl Sides<2> {
    fn area(&self) -> f64 {
        self.0[0] * self.0[1]
    }
}

#[differentiable]
impl<const N: usize> From<Sides<N>> for Square {
    fn from(sides: Sides<N>) -> Self {
        Square(sides.0[0])
    }
}

impl<const N: usize> Sides<N> {
    fn into(self) -> Square {
        Square(0.0)
    }
}

#[differentiable]
trait Layer<T> {
    fn apply(&self, x: T) -> T;
}

#[differentiable]
impl<T: num_traits::Float> Layer<T> for Square {
    fn apply(&self, x: T) -> T {
        x * x
    }
}

mod by_value {
    use super::{Layer, Square};

    trait Consume: Sized {
        fn apply(self, x: f64) -> f64 {
            x
        }
    }

    impl Consume for Square {}

    #[pullback::differentiable]
    fn plain_trait(x: f64) -> f64 {
        Square(x).apply(x)
    }
}

struct Frozen(Square);

impl std::ops::Deref for Frozen {
    type Target = Square;

    fn deref(&self) -> &Square {
        &self.0
    }
}

impl Frozen {
    fn apply(&self, x: f64) -> f64 {
        x
    }
}

#[differentiable(wrt(x))]
fn dereferenced(layer: &Frozen, x: f64) -> f64 {
    layer.apply(x)
}

fn main() {}

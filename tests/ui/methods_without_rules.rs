use ndarray::Array1;
use pullback::prelude::*;

#[derive(Differentiable)]
struct Pair<T>(T, T);

impl<T: Copy> Pair<T> {
    fn left(&self) -> T {
        self.0
    }
    // The name of a rule, on other types.
    fn norm(&self) -> T {
        self.1
    }
}

#[differentiable(order = 2)]
fn one_error_in_all_modes(pair: &Pair<f64>) -> f64 {
    pair.left() * 2.0
}

#[differentiable]
fn generic<T: num_traits::Float>(pair: &Pair<T>, x: T) -> T {
    pair.left() * x
}

#[differentiable]
fn made_here(x: f64) -> f64 {
    let pair = Pair(x, 1.0);
    pair.norm().sin()
}

struct Curve(f64);

impl Curve {
    fn at(&self, t: f64) -> f64 {
        self.0 * t
    }
}

#[differentiable]
fn constant_receiver(pair: &Pair<f64>) -> f64 {
    let curve = Curve(2.0);
    curve.at(pair.0)
}

trait Peak {
    fn peak(&self) -> f64;
}

impl Peak for Array1<f64> {
    fn peak(&self) -> f64 {
        self[0]
    }
}

#[differentiable]
fn of_an_array(x: &Array1<f64>) -> f64 {
    x.peak()
}

trait Energy {
    fn energy(&self) -> f64;
}

#[differentiable]
fn of_a_parameter<B: Energy>(body: &B) -> f64 {
    body.energy()
}

fn main() {}

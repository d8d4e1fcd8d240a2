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
fn borrowed(x: f64) -> f64 {
    let shape: &dyn Shape = &Square(x);
    shape.area()
}

#[differentiable]
fn boxed(x: f64) -> f64 {
    let shapes: Vec<Box<dyn Shape>> = vec![Box::new(Square(x))];
    shapes[0].area()
}

fn main() {}

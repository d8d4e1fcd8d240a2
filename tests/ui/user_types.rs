use pullback::prelude::*;

#[differentiable]
fn push(values: &mut Vec<f64>, x: f64) {
    values.push(x);
}

struct Log {
    values: Vec<f64>,
}

#[differentiable]
fn in_a_field_by_a_call(x: f64) -> f64 {
    let mut log = Log { values: Vec::new() };
    push(&mut log.values, x);
    log.values[0]
}

struct Point {
    x: f64,
}

#[differentiable]
fn in_a_struct(x: f64) -> f64 {
    let point = Point { x };
    point.x
}

#[differentiable]
fn in_a_field(x: f64) -> f64 {
    let mut point = Point { x: 0.0 };
    point.x = x;
    point.x
}

#[differentiable]
fn abscissa(point: &Point) -> f64 {
    point.x
}

#[differentiable]
fn in_an_argument(x: f64) -> f64 {
    abscissa(&Point { x })
}

fn main() {}

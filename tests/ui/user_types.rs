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

fn main() {}

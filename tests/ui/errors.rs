use pullback::prelude::*;

#[derive(Clone, Copy)]
struct Overshoot(f64);

#[differentiable]
fn used(x: f64, outcome: Result<f64, Overshoot>) -> f64 {
    match outcome {
        Ok(value) => value * x,
        Err(error) => error.0,
    }
}

fn failure(x: f64) -> f64 {
    x
}

#[differentiable]
fn built_elsewhere(x: f64) -> Result<f64, f64> {
    if x < 0.0 {
        return Err(failure(x));
    }
    Ok(x)
}

enum Fault {
    TooLarge { by: f64 },
}

#[differentiable]
fn bounded(x: f64) -> Result<f64, Fault> {
    if x > 1.0 {
        return Err(Fault::TooLarge { by: x - 1.0 });
    }
    Ok(x)
}

#[differentiable]
fn float_in_a_pattern(x: f64) -> f64 {
    match bounded(x) {
        Ok(value) => value,
        Err(Fault::TooLarge { by }) => by * x,
    }
}

fn main() {}

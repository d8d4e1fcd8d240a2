use pullback::prelude::*;

#[differentiable]
fn part_of_an_error(x: f64) -> f64 {
    let outcome: Result<f64, (f64, f64)> = Err((x, x));
    match outcome {
        Ok(value) => value,
        Err((low, _)) => low,
    }
}

#[differentiable]
fn late_link_of_a_chain(x: f64) -> f64 {
    if x > 0.0
        && let Some(y) = [Some(x * x)][0]
    {
        y
    } else {
        x
    }
}

fn main() {}

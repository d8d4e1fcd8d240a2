use pullback::prelude::*;

#[differentiable]
fn on_a_let(x: f64) -> f64 {
    let y = x;
    #[cfg(test)]
    let y = y * x;
    y
}

#[differentiable]
fn on_a_statement(x: f64) -> f64 {
    let mut y = x;
    #[cfg(not(test))]
    {
        y *= x;
    }
    y
}

#[differentiable]
fn on_an_arm(x: f64, n: u8) -> f64 {
    match n {
        #[cfg(test)]
        0 => x * x,
        _ => x,
    }
}

fn main() {}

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

#[differentiable]
fn on_an_element(x: f64, y: f64) -> f64 {
    let all = [
        #[cfg(test)]
        x,
        y,
        x,
    ];
    all[0] * all[1]
}

#[differentiable]
fn on_a_parameter(x: f64, #[cfg(test)] y: f64) -> f64 {
    x * x
}

fn main() {}

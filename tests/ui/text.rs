use pullback::prelude::*;

#[differentiable]
fn parsed(x: f64) -> f64 {
    let text = format!("{x}");
    text.parse::<f64>().unwrap()
}

fn main() {}

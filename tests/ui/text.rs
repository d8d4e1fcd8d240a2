use pullback::prelude::*;

#[differentiable]
fn parsed(x: f64) -> f64 {
    let text = format!("{x}");
    text.parse::<f64>().unwrap()
}

#[differentiable]
fn show(x: f64) -> String {
    format!("{x}")
}

#[differentiable]
fn returned(x: f64) -> f64 {
    show(x).parse::<f64>().unwrap() * x
}

#[differentiable]
fn digit_by_digit(x: f64) -> f64 {
    let text = format!("{x:.12}");
    let (mut value, mut scale) = (0.0, 1.0);
    for byte in text.bytes() {
        if byte != b'.' {
            value += (byte - b'0') as f64 * scale;
            scale *= 0.1;
        }
    }
    value * x
}

fn read(text: &str) -> f64 {
    text.parse().unwrap()
}

#[differentiable]
fn read_by_a_plain_function(x: f64) -> f64 {
    let text = format!("{x}");
    read(&text) * x
}

fn main() {}

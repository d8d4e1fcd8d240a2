use pullback::prelude::*;

struct Settings {
    rate: f64,
}

#[differentiable]
fn configured(x: f64, settings: &Settings) -> f64 {
    x * stop_gradient(settings).rate
}

#[differentiable]
fn opaque_result(_x: f64) -> Settings {
    Settings { rate: 1.0 }
}

#[differentiable]
fn borrowed_rows(rows: Vec<&[f64]>) -> f64 {
    rows[0][0]
}

fn main() {
    configured::grad(1.0, &Settings { rate: 2.0 });
    opaque_result::grad(1.0);
    let _ = borrowed_rows::check(vec![&[1.0]]);
}

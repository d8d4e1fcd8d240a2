use pullback::prelude::*;

#[differentiable]
fn tuple_to_array(x: (f64, f64)) -> [f64; 2] {
    x.into()
}

fn main() {}

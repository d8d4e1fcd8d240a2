use pullback::prelude::*;

#[differentiable]
fn inside_a_macro(x: f64, y: f64) -> f64 {
    let all = vec![
        #[cfg(test)]
        x,
        y,
        x,
    ];
    all[0] * all[1]
}

fn main() {}

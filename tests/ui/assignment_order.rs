use pullback::prelude::*;

fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}

#[differentiable]
fn left_side_first(x: &[f64]) -> f64 {
    let (mut sums, mut counter) = ([0.0; 2], 0);
    sums[next(&mut counter)] += &x[next(&mut counter)];
    sums[0]
}

fn main() {}

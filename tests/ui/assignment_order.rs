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

#[derive(Clone, Copy, Differentiable)]
struct Weight(f64);

#[differentiable]
impl Weight {
    fn times(self, factor: f64) -> f64 {
        self.0 * factor
    }

    fn square(&mut self) -> f64 {
        self.0 *= self.0;
        self.0
    }
}

#[differentiable]
fn changed_by_its_argument(mut weight: Weight) -> f64 {
    weight.times(weight.square())
}

#[differentiable]
fn replaced_in_its_argument(mut weight: Weight, other: Weight) -> f64 {
    weight.times({
        weight = other;
        weight.0
    })
}

#[differentiable]
fn pointed_elsewhere_by_its_index<'a>(mut row: &'a [f64], other: &'a [f64]) -> f64 {
    let first = row[0];
    first * row[{
        row = other;
        0
    }]
}

fn main() {}

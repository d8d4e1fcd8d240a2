use pullback::prelude::*;

#[differentiable]
fn copies_of_a_state(x: &[f64]) -> f64 {
    let mut level = x[0];
    let mut running = move |v: &f64| {
        level += v;
        level
    };
    x.iter().map(running).sum::<f64>() * running(&x[1])
}

#[differentiable]
fn stepped_from_both_ends(x: &[f64]) -> f64 {
    let mut items = x.iter();
    items.next_back();
    *items.next().unwrap()
}

#[differentiable]
fn pair(items: impl Iterator<Item = f64>) -> f64 {
    items.take(2).product()
}

#[differentiable]
fn lent_twice(mut items: std::vec::IntoIter<f64>) -> f64 {
    pair(&mut items) - pair(&mut items)
}

#[differentiable]
fn asynchronous_block(x: f64) -> f64 {
    let _later = async { x * x };
    x
}

#[differentiable]
fn multiplies_itself(x: f64) -> f64 {
    let a = |t: f64| t * x + t * t + t * x * t + t * x + t * t + t * x * t;
    let b = |t| a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t) + a(t);
    let c = |t| b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t) + b(t);
    let d = |t| c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t) + c(t);
    d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x) + d(x)
}

#[differentiable]
fn changes_its_caller(level: &mut f64) -> impl Iterator<Item = f64> {
    std::iter::repeat_with(move || {
        *level *= 2.0;
        *level
    })
}

fn main() {}

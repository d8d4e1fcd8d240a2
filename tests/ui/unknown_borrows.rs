use pullback::prelude::*;

fn first(values: &mut [f64]) -> &mut f64 {
    &mut values[0]
}

#[differentiable]
fn double(target: &mut f64, x: f64) -> f64 {
    *target = 2.0 * x;
    x
}

#[differentiable]
fn in_a_branch(x: f64, flag: bool) -> f64 {
    let (mut a, mut b) = (x, [0.0]);
    let target = if flag { &mut a } else { first(&mut b) };
    *target
}

#[differentiable]
fn reassigned(x: f64) -> f64 {
    let (mut a, mut b) = (0.0, [0.0]);
    let mut target = &mut a;
    *target = x;
    target = first(&mut b);
    *target = x;
    a + b[0]
}

#[differentiable]
fn as_an_argument(x: f64) -> f64 {
    let mut values = [0.0];
    let target = first(&mut values);
    double(target, x) + values[0]
}

#[differentiable]
fn only_for_its_write(x: f64) -> f64 {
    let mut values = [0.0];
    double(first(&mut values), x);
    values[0]
}

#[differentiable]
fn in_an_option_from_a_branch(x: f64, flag: bool) -> f64 {
    let mut a = x;
    let target = if flag { Some(&mut a) } else { None };
    if let Some(target) = target {
        *target *= x;
    }
    a
}

fn main() {}

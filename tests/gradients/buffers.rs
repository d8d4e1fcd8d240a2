//! Two buffers whose references change roles in each step.

use crate::support::match_differences;
use pullback::prelude::*;
use std::mem;

#[differentiable]
fn smooth(from: &[f64], to: &mut [f64]) {
    for i in 0..from.len() {
        to[i] = 0.5 * to[i] + from[i] * from[(i + 1) % from.len()].cos();
    }
}

#[differentiable]
fn by_swap(x: &[f64]) -> Vec<f64> {
    let (mut first, mut second) = (x.to_vec(), vec![0.25; x.len()]);
    let (mut from, mut to) = (&mut first[..], &mut second[..]);
    for _ in 0..3 {
        smooth(from, to);
        mem::swap(&mut from, &mut to);
    }
    from[0] *= to[1];
    first.append(&mut second);
    first
}

#[differentiable]
fn by_assignment(x: &[f64]) -> Vec<f64> {
    let mut rows = [x[..2].to_vec(), x[2..4].to_vec(), x[4..].to_vec()];
    let [first, second, third] = &mut rows;
    let (mut old, mut now, mut new) = (first, second, third);
    for step in 0..4 {
        for i in 0..2 {
            new[i] = now[i] * old[1 - i].sin();
        }
        if step != 1 {
            (old, now, new) = (now, new, old);
        }
    }
    rows.concat()
}

#[differentiable]
fn shared(x: &[f64]) -> f64 {
    let (mut near, mut far) = x.split_at(3);
    let mut total = 0.0;
    for i in 0..3 {
        total += near[i] * far[i].exp();
        mem::swap(&mut near, &mut far);
    }
    total
}

#[differentiable]
fn one_is_constant(x: &[f64]) -> f64 {
    let fixed = [1.0, 2.0, 3.0];
    let (mut near, mut far) = (&fixed[..], x);
    let mut total = 0.0;
    for _ in 0..3 {
        for i in 0..3 {
            total += near[i] * far[0] * near[1];
        }
        mem::swap(&mut near, &mut far);
    }
    total
}

#[differentiable]
fn with_history(x: &[f64], history: &mut Vec<f64>) -> f64 {
    history.extend(x.iter().map(|v| v.sin()));
    history.iter().product()
}

#[differentiable]
fn made_in_the_call(x: &[f64]) -> f64 {
    with_history(x, &mut Vec::new()) + with_history(&x[1..], &mut Default::default())
}

match_differences!(made_in_the_call, by_swap, by_assignment, shared, one_is_constant);

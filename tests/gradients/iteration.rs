//! Iterators in the head of a `for`. Each program depends on the order of the items.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable]
fn iter(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for v in x.iter() {
        y = (y + 1.0) * v;
    }
    for v in x[2..].iter().copied() {
        y = y * 0.5 - v;
    }
    y
}

#[differentiable]
fn by_value(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for v in [x[3], x[0] * x[1]] {
        y = (y + 1.0) * v;
    }
    for row in vec![x[..2].to_vec(), x[4..].to_vec()] {
        y = y * row[0] + row[1];
    }
    y
}

#[differentiable]
fn iter_mut(x: &[f64]) -> Vec<f64> {
    let (mut out, mut carry) = (x.to_vec(), 1.0);
    for v in out.iter_mut() {
        *v *= carry;
        carry += *v;
    }
    for v in &mut out[1..] {
        *v = v.sin();
    }
    out
}

#[differentiable]
fn zip(x: &[f64]) -> Vec<f64> {
    let mut out = x.to_vec();
    for ((target, a), b) in out.iter_mut().zip(&x[1..]).zip(x[2..].iter()) {
        *target *= a - b;
    }
    out
}

#[differentiable]
fn enumerate(x: &[f64]) -> f64 {
    let mut y = 0.0;
    for (i, v) in x.iter().enumerate() {
        y += i as f64 * v * x[5 - i];
    }
    y
}

#[differentiable]
fn rev(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x.iter().rev() {
        out.push(v * v);
    }
    out
}

#[differentiable]
fn skip(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x.iter().skip(2) {
        out.push(v * v);
    }
    out
}

#[differentiable]
fn step_by(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x.iter().step_by(4) {
        out.push(v * v);
    }
    out
}

#[differentiable]
fn take(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x.iter().take(3) {
        out.push(v * v);
    }
    out
}

#[differentiable]
fn adaptors_combined(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x.iter().skip(1).step_by(2).rev().take(2) {
        out.push(v * v);
    }
    out
}

#[differentiable]
fn zip_of_unequal_lengths_reversed(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for (i, (a, b)) in x.iter().zip(&x[2..]).enumerate().rev() {
        out.push(a * b.powi(i as i32));
    }
    out
}

#[differentiable]
fn windows(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for w in x.windows(3) {
        y = y * w[0] + w[1] * w[2];
    }
    y
}

#[differentiable]
fn chunks(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for c in x.chunks(4) {
        y = y * c[0] + c[c.len() - 1];
    }
    for c in x.chunks_exact(4).rev() {
        y *= c[3];
    }
    y
}

#[differentiable]
fn chunks_mut(x: &[f64]) -> Vec<f64> {
    let mut out = x.to_vec();
    for c in out.chunks_mut(4) {
        c[0] *= c[1];
    }
    out
}

match_differences!(
    iter,
    by_value,
    iter_mut,
    zip,
    enumerate,
    rev,
    skip,
    step_by,
    take,
    adaptors_combined,
    zip_of_unequal_lengths_reversed,
    windows,
    chunks,
    chunks_mut
);

//! The methods that change the length of a `Vec`.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn push(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.push(v[0] * v[5]);
    v.push(1.0);
    v.push(x[2]);
    v
}

#[differentiable(order = 2)]
fn pop(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let last = v.pop().unwrap();
    v.pop();
    v.push(last * x[0]);
    v
}

#[differentiable(order = 2)]
fn insert(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.insert(2, x[0] * x[1]);
    v.insert(7, x[3]);
    v
}

#[differentiable(order = 2)]
fn remove(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let removed = v.remove(1);
    v[3] *= removed;
    v
}

#[differentiable(order = 2)]
fn swap_remove(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let removed = v.swap_remove(1);
    v[0] *= removed;
    v.swap_remove(4);
    v
}

#[differentiable(order = 2)]
fn clear(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let kept = v[1];
    v.clear();
    v.push(kept * x[2]);
    v
}

#[differentiable(order = 2)]
fn truncate(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.truncate(10);
    v.truncate(2);
    v.push(x[0]);
    v
}

#[differentiable(order = 2)]
fn capacity(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.reserve(10);
    v[0] *= v[5];
    v.reserve_exact(40);
    v.shrink_to_fit();
    v
}

#[differentiable(order = 2)]
fn resize(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.resize(3, x[0]);
    v.resize(7, x[1] * x[5]);
    v
}

#[differentiable(order = 2)]
fn split_off(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let tail = v.split_off(4);
    v[0] *= tail[1];
    v
}

#[differentiable(order = 2)]
fn append(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut more = vec![x[1] * x[2], x[0]];
    v.append(&mut more);
    more.push(x[3]);
    v[0] *= more[0];
    v
}

#[differentiable(order = 2)]
fn extend_from_slice(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.extend_from_slice(&x[1..3]);
    v.extend_from_slice(&[1.0]);
    v
}

#[differentiable(order = 2)]
fn extend(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.extend([x[0] * x[1], x[2]]);
    v.extend(&x[4..]);
    v.extend(vec![x[3]]);
    v
}

#[differentiable(order = 2)]
fn extend_from_within(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.extend_from_within(1..3);
    v.extend_from_within(5..);
    v
}

#[differentiable(order = 2)]
fn clone_from(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.clone_from(&vec![x[4], x[0] * x[1]]);
    v
}

#[differentiable(order = 2)]
fn filled_from_empty(x: &[f64]) -> Vec<f64> {
    let mut rows: Vec<Vec<f64>> = Vec::with_capacity(3);
    for i in 0..3 {
        rows.push(Vec::new());
        for j in 0..=i {
            rows[j].push(x[i] * x[j + 3]);
        }
    }
    rows.concat()
}

#[differentiable(order = 2)]
fn push_slices(x: &[f64]) -> f64 {
    let mut rows = Vec::new();
    for row in x.chunks(2) {
        rows.push(row);
    }
    rows[0][1] * rows[2][0]
}

match_differences!(in_each_mode:
    push,
    pop,
    insert,
    remove,
    swap_remove,
    clear,
    truncate,
    capacity,
    resize,
    split_off,
    append,
    extend_from_slice,
    extend,
    extend_from_within,
    clone_from,
    filled_from_empty,
    push_slices
);

//! Writes to elements, and the functions and slice methods that move data.

use crate::support::match_differences;
use pullback::prelude::*;
use std::mem;

#[differentiable]
fn overwritten_element(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[0] = v[1] * v[0];
    v[1] = 4.0;
    v[2] /= v[0];
    v
}

#[differentiable]
fn sweep_in_place(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    for i in 1..5 {
        v[i] = (v[i - 1] * v[i + 1]).sin() + v[i];
    }
    v
}

#[differentiable]
fn index_changed_after_the_write(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut i = 0;
    v[i] *= x[3];
    i += 2;
    v[i] *= v[i - 2];
    v
}

#[differentiable]
fn swap(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.swap(0, 4);
    v.swap(4, 1);
    v.swap(2, 2);
    v
}

#[differentiable]
fn reverse(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[1..].reverse();
    v
}

#[differentiable]
fn rotate_left(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.rotate_left(2);
    v
}

#[differentiable]
fn rotate_right(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[..5].rotate_right(1);
    v
}

#[differentiable]
fn fill(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[1..4].fill(x[2] * x[5]);
    v[3..5].fill(0.0);
    v
}

#[differentiable]
fn copy_from_slice(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[..2].copy_from_slice(&x[3..5]);
    v[4..].copy_from_slice(&[1.0, 2.0]);
    v
}

#[differentiable]
fn clone_from_slice(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v[2..=4].clone_from_slice(&x[..3]);
    v
}

#[differentiable]
fn copy_within(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.copy_within(..3, 1);
    v.copy_within(3.., 2);
    v
}

#[differentiable]
fn swap_with_slice(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut other = [x[0] * x[1], 1.0];
    v[2..4].swap_with_slice(&mut other);
    v[5] *= other[1];
    v
}

#[differentiable]
fn repeat(x: &[f64]) -> Vec<f64> {
    x[1..3].repeat(3)
}

#[differentiable]
fn concat(x: &[f64]) -> Vec<f64> {
    [&x[4..], &x[..0], &x[..5]].concat()
}

#[differentiable]
fn mem_swap(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut other = x[0] * x[1];
    mem::swap(&mut v[3], &mut other);
    v[4] *= other;
    v
}

#[differentiable]
fn mem_replace(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let old = mem::replace(&mut v[1], x[2] * x[3]);
    v[0] *= old;
    v
}

#[differentiable]
fn mem_take(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let old = mem::take(&mut v[1]);
    v[0] *= old;
    v
}

#[differentiable]
fn identities(x: &[f64]) -> f64 {
    std::convert::identity(x[0]) * std::hint::black_box(x[1])
}

#[differentiable]
fn double_buffer(x: &[f64]) -> Vec<f64> {
    let (mut now, mut next) = (x.to_vec(), vec![0.0; 6]);
    for _ in 0..3 {
        for i in 0..6 {
            next[i] = now[i].sin() * now[(i + 1) % 6];
        }
        mem::swap(&mut now, &mut next);
    }
    now
}

#[differentiable]
fn nested_places(x: &[f64]) -> Vec<f64> {
    let mut state = (vec![vec![x[0]; 2]; 2], x[1]);
    state.0[1][0] *= state.1;
    state.1 = state.0[1][0] * x[2];
    state.0[0] = vec![state.1];
    state.0.concat()
}

fn plain_norm(v: &[f64]) -> f64 {
    v.iter().map(|it| it * it).sum::<f64>().sqrt()
}

#[differentiable(forward)]
fn constant_at_first(x: f64) -> f64 {
    let (mut scale, mut weights) = (1.5, vec![3.0]);
    scale *= 2.0;
    weights.push(4.0);
    let norm = plain_norm(&weights) * plain_norm(&[scale]);
    for at in 0..2 {
        let mut fresh = [6.0, 8.0];
        weights[at] *= scale * plain_norm(&fresh);
        fresh[at] = x;
        scale *= fresh[at];
    }
    norm * (weights[0] + weights[1])
}

#[test]
fn a_variable_is_a_constant_until_it_is_given_a_varied_value() {
    assert_eq!(constant_at_first::value_and_grad(2.0), (15.0 * 330.0, 15.0 * 120.0));
    assert_eq!(constant_at_first::jvp(2.0, 1.0).1, 15.0 * 120.0);
}

match_differences!(
    overwritten_element,
    sweep_in_place,
    index_changed_after_the_write,
    swap,
    reverse,
    rotate_left,
    rotate_right,
    fill,
    copy_from_slice,
    clone_from_slice,
    copy_within,
    swap_with_slice,
    repeat,
    concat,
    mem_swap,
    mem_replace,
    mem_take,
    identities,
    double_buffer,
    nested_places
);

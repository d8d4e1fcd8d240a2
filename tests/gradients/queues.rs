//! `VecDeque`.

use crate::support::match_differences;
use pullback::prelude::*;
use std::collections::VecDeque;

#[differentiable(order = 2)]
fn delayed(x: &[f64]) -> Vec<f64> {
    let mut line = VecDeque::from(vec![x[0], 0.5]);
    let mut outputs = Vec::new();
    for v in x {
        line.push_back(v * line[1].cos());
        outputs.push(line.pop_front().unwrap_or_default());
    }
    outputs
}

#[differentiable(order = 2)]
fn both_ends(x: &[f64]) -> Vec<f64> {
    let mut queue = VecDeque::new();
    queue.pop_front();
    queue.push_back(x[0]);
    queue.push_front(x[1]);
    queue.push_front(x[2]);
    queue.push_back(x[3]);
    queue.pop_front();
    let last = queue.pop_back().unwrap();
    queue.push_front(last * x[4]);
    queue.push_back(x[5]);
    queue.truncate(3);
    queue.into()
}

#[differentiable(order = 2)]
fn views(x: &[f64]) -> f64 {
    let mut queue = VecDeque::from([x[0], x[1], x[2]]);
    queue.push_front(x[3]);
    *queue.back_mut().unwrap() *= x[4];
    let mut total = queue.front().unwrap() * queue.back().unwrap();
    for at in [2, 9] {
        if let Some(v) = queue.get(at) {
            total *= v;
        }
    }
    queue.clear();
    queue.push_back(x[5]);
    total * queue[0]
}

#[differentiable(order = 2)]
fn sliding(x: &[f64]) -> f64 {
    let mut window = VecDeque::from([0.1, 0.2, 0.3]);
    let mut total = 0.0;
    for v in x {
        window.pop_front();
        window.push_back(*v);
        for (a, b) in window.iter().zip(x) {
            total += a * b;
        }
        for a in window.iter_mut().rev() {
            *a *= total.cos();
        }
    }
    total + window.iter().sum::<f64>()
}

match_differences!(in_each_mode: delayed, both_ends, views, sliding);

#[differentiable(order = 2)]
fn second(queue: &VecDeque<f64>) -> f64 {
    queue[1] * queue[1]
}

#[test]
fn a_gradient_has_the_length_of_the_queue() {
    let queue = VecDeque::from([1.0, 2.0, 3.0]);
    assert_eq!(second::grad(&queue), [0.0, 4.0, 0.0]);
    assert!(second::check(&queue).passed());
}

#[differentiable(order = 2)]
fn cycled(x: f64, length: usize) -> f64 {
    let mut queue = VecDeque::from(vec![x; length]);
    let mut total = 0.0;
    for _ in 0..length {
        total += queue.back().unwrap();
        let first = queue.pop_front().unwrap();
        queue.push_back(first);
    }
    total
}

/// It would not finish if each step moved the whole adjoint.
#[test]
fn a_long_queue_slides_in_linear_time() {
    assert_eq!(cycled::grad(1.0, 1_000_000), 1e6);
}

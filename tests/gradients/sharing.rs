//! Adjoints that are parts of others: returned references, two borrows in one call, and what a closure
//! captures. Each is right however its source is written to, and none costs the source's length.

use crate::support::match_differences;
use pullback::{implicit, prelude::*};
use std::rc::Rc;

#[derive(Clone, Differentiable)]
struct Layer {
    weights: Vec<f64>,
    biases: [f64; 2],
}

#[derive(Clone, Differentiable)]
struct Network {
    layers: Vec<Layer>,
}

#[differentiable(order = 2)]
impl Layer {
    fn new(x: &[f64]) -> Self {
        Layer { weights: x.to_vec(), biases: [x[0] * x[1], x[2]] }
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn either(&self, biases: bool) -> &[f64] {
        if biases { &self.biases } else { &self.weights[1..] }
    }

    fn doubled(&self) -> Vec<f64> {
        self.weights.iter().map(|w| 2.0 * w).collect()
    }

    fn square(&mut self) {
        self.weights.iter_mut().for_each(|w| *w *= *w);
    }
}

#[differentiable(order = 2)]
impl Network {
    fn layer(&self, at: usize) -> &Layer {
        &self.layers[at]
    }

    fn weights(&self, at: usize) -> &[f64] {
        self.layer(at).weights()
    }

    fn first_or<'a>(&'a self, other: &'a [f64], own: bool) -> &'a [f64] {
        if own { &self.layers[0].weights } else { other }
    }
}

#[differentiable(order = 2)]
fn row(table: &[f64], at: usize) -> &[f64] {
    &table[at..at + 2]
}

#[differentiable(order = 2)]
fn second<'a>(_: &[f64], b: &'a [f64]) -> &'a [f64] {
    b
}

#[differentiable(order = 2)]
fn mixed(a: &[f64], b: &[f64], at: usize) -> f64 {
    a[at] * b[at + 1].sin()
}

#[differentiable(order = 2)]
fn twice(f: impl Fn(f64) -> f64, t: f64) -> f64 {
    f(t) * f(0.5)
}

#[differentiable(order = 2)]
fn getters(x: &[f64]) -> f64 {
    let network = Network { layers: vec![Layer::new(x), Layer::new(&x[1..])] };
    let mut total = network.first_or(&[3.0], true)[1] * network.first_or(x, false)[0];
    for at in 0..2 {
        let (layer, kept) = (network.layer(at), network.weights(1 - at));
        total += layer.weights()[at] * kept[2] + layer.either(at == 0)[1] * layer.doubled()[0];
        total += mixed(kept, network.weights(at), at) + second(x, kept)[0].powi(2);
        total += kept.iter().zip(x).map(|(a, b)| a * b).sum::<f64>();
    }
    total
}

#[differentiable(order = 2)]
fn getters_between_writes(x: &[f64]) -> f64 {
    let (mut layer, mut total) = (Layer::new(x), 0.0);
    for at in 0..2 {
        let copy = layer.doubled();
        total += layer.weights()[at] * layer.either(true)[at];
        layer.square();
        layer.weights[at] = layer.weights()[2] * copy[1];
        total += copy[at] * layer.weights()[0];
    }
    total
}

#[differentiable(order = 2)]
fn views_that_outlive_their_lender(x: &[f64]) -> f64 {
    let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
    let mut lists = vec![x, &squares];
    let (early, mut total) = (row(lists[0], 1), 0.0);
    for at in 0..2 {
        total += early[at] * lists[0][at];
        lists.swap(0, 1);
    }
    let late = row(lists[1], 0);
    lists[1] = x;
    total + late[1] * lists[1][0]
}

#[differentiable(order = 2)]
fn overlapping_borrows(x: &[f64]) -> f64 {
    let long: Vec<f64> = (0..300).map(|at| x[at % 4] + 0.01 * at as f64).collect();
    let (rows, mut total) = (vec![x.to_vec(), long.clone()], 0.0);
    for at in 0..2 {
        total += mixed(x, x, at) + mixed(&x[at..], &x[1..], 1) + mixed(row(x, at), row(x, 1), 0);
        total += mixed(&long, &long, 290 + at) * mixed(&long[at..], &long[2..], 280);
        total += mixed(&rows[0], &rows[at], at) + mixed(&rows[1], &rows[at], 2);
    }
    total
}

#[differentiable(order = 2)]
#[allow(clippy::needless_borrows_for_generic_args)]
fn captured_slices(x: &[f64]) -> f64 {
    let (mut layer, mut total) = (Layer::new(x), 0.0);
    for at in 0..3 {
        let (own, tail) = (layer.doubled(), &x[1..]);
        let curve = |t: f64| t * x[at] * own[at + 1] + tail[at].sin();
        total += twice(curve, x[0]) + twice(&curve, 2.0);
        total += twice(|t| t * layer.weights[at] * layer.biases[0], total);
        total = 0.1 * total + twice(|t| twice(|u| u * t * x[at], tail[0]), 1.5);
        layer.square();
    }
    total
}

#[differentiable(order = 2)]
fn captured_before_a_write(x: &[f64]) -> f64 {
    let mut pair = [x[0], x[1]];
    let curve = move |t: f64| t * pair[0] * pair[1];
    pair[0] = x[2] * x[3];
    twice(curve, pair[0])
}

#[differentiable]
fn solved(equation: impl Fn(f64) -> f64) -> f64 {
    implicit::root(3.0, equation)
}

#[test]
fn a_solver_that_tries_a_closure_leaves_what_that_captured_alone() {
    #[differentiable]
    fn root_of_second(x: &[f64]) -> f64 {
        solved(|t| t * t - x[1])
    }
    assert_eq!(root_of_second::grad(&[1.0, 9.0]), [0.0, 1.0 / 6.0]);
}

#[derive(Clone, Differentiable)]
struct Shared {
    table: Rc<Vec<f64>>,
    rate: f64,
}

#[differentiable]
fn sparse_work(network: &Network, shared: &Shared, x: &[f64]) -> f64 {
    let mut total = 0.0;
    for at in 0..x.len() - 1 {
        total += network.weights(0)[at] + mixed(x, x, at) + twice(|t| t * x[at], 2.0);
        total += mixed(network.weights(0), network.weights(1), at) + shared.clone().rate;
    }
    total
}

/// Were any of these to cost the length, it would take hours.
#[test]
fn none_costs_the_length_of_its_source() {
    const LENGTH: usize = 400_000;
    let x = vec![0.0; LENGTH];
    let network = Network { layers: vec![Layer::new(&x); 2] };
    let shared = Shared { table: Rc::new(x.clone()), rate: 1.0 };
    let (by_network, by_shared, by_x) = sparse_work::grad(&network, &shared, &x);
    assert_eq!((by_network.layers[0].weights[7], by_x[7]), (1.0, 0.0));
    assert_eq!(by_shared.rate, (LENGTH - 1) as f64);
}

match_differences!(in_each_mode:
    getters,
    getters_between_writes,
    views_that_outlive_their_lender,
    overlapping_borrows,
    captured_slices,
    captured_before_a_write,
);

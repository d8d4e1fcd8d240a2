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

#[differentiable(order = 2)]
trait Table {
    fn values(&self) -> &[f64];
    fn name(&self) -> &str;
    fn fixed(&self, is_own: bool) -> &[f64] {
        if is_own { stop_gradient(self.values()) } else { &[2.0, 3.0] }
    }
    fn other<'a>(&self, given: &'a [f64]) -> &'a [f64] {
        given
    }
    fn tail(&self, from: usize) -> &[f64] {
        &self.values()[from..]
    }
}

#[differentiable(order = 2)]
impl Table for Layer {
    fn values(&self) -> &[f64] {
        &self.weights
    }
    fn name(&self) -> &'static str {
        "layer"
    }
}

#[differentiable(order = 2)]
fn first_wide(network: &Network, least: usize) -> &[f64] {
    for layer in &network.layers {
        if layer.weights.len() >= least {
            return &layer.weights;
        }
    }
    &network.layers[0].biases
}

#[differentiable(order = 2)]
fn through_trait<T: Table>(table: &T, at: usize) -> f64 {
    table.values()[at] * table.tail(1)[at] * table.name().len() as f64
}

#[differentiable(order = 2)]
fn getters_of_traits_and_with_returns(x: &[f64]) -> f64 {
    let network = Network { layers: vec![Layer::new(&x[1..]), Layer::new(x)] };
    let mut total = first_wide(&network, x.len())[2] * first_wide(&network, 99)[0];
    for at in 0..2 {
        total += through_trait(&network.layers[at], at) * first_wide(&network, 1)[at];
    }
    total
}

#[differentiable(order = 2)]
fn first<T>(all: &[T]) -> &T {
    &all[0]
}

#[test]
fn a_method_of_a_trait_may_return_what_its_receiver_has_no_derivative_of() {
    #[differentiable(order = 2)]
    fn program(x: &[f64]) -> f64 {
        let layer = Layer::new(x);
        let constant = layer.fixed(false)[1] + layer.other(&[4.0])[0] + layer.fixed(true)[2];
        constant * first(x) * layer.other(x)[1]
    }
    let x = [2.0, 5.0, 1.0];
    assert_eq!(program::grad(&x), [40.0, 16.0, 0.0]);
    assert_eq!(program::jvp(&x, &[1.0, 1.0, 1.0]).1, 56.0);
    assert_eq!(program::hvp(&x, &[1.0, 0.0, 1.0]), [0.0, 8.0, 0.0]);
}

#[differentiable(order = 2)]
fn add_product(out: &mut [f64], from: &[f64], at: usize) {
    out[at] += out[at] * from[at];
}

#[differentiable(order = 2)]
fn ranges_of_one_slice(x: &[f64]) -> f64 {
    let mut all = [x, x].concat();
    let mut total = mixed(&x[1..], &x[..2], 0) + mixed(&all[3..6], &all[..3], 1);
    for at in 0..2 {
        let (front, back) = all.split_at_mut(3);
        add_product(front, back, at);
        add_product(&mut back[1..], &front[1..], at);
        front[..1].swap_with_slice(&mut back[..1]);
        back[..0].copy_from_slice(&front[..0]);
        total += mixed(&all[at..at + 3], &all[2 * at + 2..], 0);
    }
    total + all.iter().map(|v| v * v).sum::<f64>()
}

#[differentiable(order = 2)]
fn three(scale: f64, a: &[f64], b: &[f64], c: &[f64]) -> f64 {
    scale * a[0] * b[0].sin() * c.iter().sum::<f64>()
}

#[differentiable(order = 2)]
fn filled(out: &mut [f64], a: &[f64], b: &[f64], last: &mut [f64]) {
    out[0] *= a[1] * b[0];
    last[0] += out[0];
}

#[differentiable(order = 2)]
fn many_ranges_of_one_slice(x: &[f64]) -> f64 {
    let mut total =
        three(x[1], &x[4..], &x[..2], &x[2..4]) * three(x[0], &x[..3], &x[3..], &x[1..1]).cos();
    let mut all = x.to_vec();
    for at in 0..3 {
        total += three(total, &all[at..at + 2], &x[at..], &all[2..4]);
        total += three(1.0, &x[2..4], &x[at..3], &x[5 - at..]);
        let (front, rest) = all.split_at_mut(1);
        let (middle, back) = rest.split_at_mut(4);
        filled(front, &middle[..2], &middle[at..], back);
    }
    total * all[0] * all[5]
}

#[differentiable(order = 2)]
fn clones_and_their_originals(x: &[f64]) -> f64 {
    let mut shared = Shared { table: Rc::new(x.to_vec()), rate: x[0] };
    let mut total = 0.0;
    for at in 0..2 {
        let (handle, mut bumped) = (Rc::clone(&shared.table), shared.clone());
        bumped.rate *= x[1];
        total += handle[at] * bumped.table[at + 1] * bumped.rate;
        let earlier = shared.clone();
        shared.table = Rc::new(vec![total; 3]);
        total += earlier.table[2] * shared.table[0];
    }
    let mut layer = Layer::new(x).clone();
    layer.weights[0] *= x[2];
    total * layer.weights[0] * layer.biases[0]
}

#[differentiable(order = 2)]
fn more_sparse_work(network: &Network, shared: &Shared, x: &[f64]) -> f64 {
    let (mut total, mut all) = (0.0, x.repeat(2));
    for at in 0..x.len() - 1 {
        total += network.weights(0)[at] + through_trait(&network.layers[1], at);
        total += first_wide(network, 1)[at] + Rc::clone(&shared.table)[at];
        total += twice(|t| t + x[at] - x[0], 0.0);
        let (front, back) = all.split_at_mut(x.len());
        add_product(front, back, at);
    }
    total + all[7]
}

#[test]
fn nor_does_a_trait_a_return_a_handle_a_closure_or_a_half_in_any_mode() {
    let x = vec![1.0; 400_000];
    let network = Network { layers: vec![Layer::new(&x); 2] };
    let shared = Shared { table: Rc::new(x.clone()), rate: 1.0 };
    let (by_network, by_shared, by_x) = more_sparse_work::grad(&network, &shared, &x);
    let [first, second] = [0, 1].map(|at| by_network.layers[at].weights[7]);
    assert_eq!([first, second, by_shared.table[7], by_x[7]], [2.0, 10.0, 1.0, 3.5]);
    let direction = (&by_network, &by_shared, &by_x[..]);
    let (_, slope) = more_sparse_work::jvp(&network, &shared, &x, direction);
    let weights = by_network.layers.iter().flat_map(|layer| &layer.weights);
    let squares: f64 = weights.chain(&by_shared.table).chain(&by_x).map(|v| v * v).sum();
    assert_eq!(slope, squares);
    // `all[7]` is `x[7] + x[7]²`, and the closure gives `(x[7] - x[0])²` and linear terms.
    let curved = 2.0 * by_x[7] + 2.0 * (by_x[7] - by_x[0]);
    assert_eq!(more_sparse_work::hvp(&network, &shared, &x, direction).2[7], curved);
}

#[differentiable(order = 2)]
fn captures_that_change_between_loops(x: &[f64]) -> f64 {
    let (mut own, mut total) = (x.to_vec(), 0.0);
    for round in 0..3 {
        let part = &x[round % 2..];
        for at in 0..4 {
            if at == 1 {
                continue;
            }
            total += twice(|t| (t * own[at % 3]).sin() + part[at % 2] * x[2], total);
            if at == round {
                break;
            }
        }
        own[round] *= total.cos();
    }
    total
}

match_differences!(in_each_mode:
    captures_that_change_between_loops,
    getters_of_traits_and_with_returns,
    ranges_of_one_slice,
    many_ranges_of_one_slice,
    clones_and_their_originals,
    getters,
    getters_between_writes,
    views_that_outlive_their_lender,
    overlapping_borrows,
    captured_slices,
    captured_before_a_write,
);

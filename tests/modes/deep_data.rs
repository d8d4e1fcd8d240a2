//! Lists and trees that are too deep to walk or to drop by recursion.

use pullback::prelude::*;
use std::mem::forget;

const LENGTH: usize = 40_000;
const N: f64 = LENGTH as f64;

#[derive(Differentiable)]
struct Node {
    value: f64,
    next: Option<Box<Node>>,
}

impl Drop for Node {
    fn drop(&mut self) {
        while let Some(mut next) = self.next.take() {
            self.next = next.next.take();
        }
    }
}

#[differentiable]
fn list(value: f64) -> Node {
    let mut list = Node { value, next: None };
    for _ in 1..LENGTH {
        list = Node { value, next: Some(Box::new(list)) };
    }
    list
}

#[differentiable(order = 2)]
fn squares(list: &Node) -> f64 {
    let (mut total, mut node) = (0.0, list);
    loop {
        total += node.value * node.value;
        match &node.next {
            Some(next) => node = next,
            None => return total,
        }
    }
}

/// Takes a tangent apart link by link.
fn values(tangent: NodeTangent) -> Vec<f64> {
    let (mut values, mut rest) = (Vec::new(), Some(tangent));
    while let Some(NodeTangent { value, next }) = rest {
        values.push(value);
        rest = *next;
    }
    values
}

#[test]
fn a_list_is_an_argument() {
    let list = list(3.0);
    assert_eq!(values(squares::grad(&list)), [6.0; LENGTH]);
    let (_, back) = squares::pullback(&list);
    assert_eq!(values(back(2.0)), [12.0; LENGTH]);
    assert_eq!(squares::jacobian(&list).sum(), 6.0 * N);
}

#[test]
fn a_list_is_a_direction() {
    let (list, direction) = (list(3.0), squares::grad(&list(0.5)));
    assert_eq!(squares::jvp(&list, &direction).1, 6.0 * N);
    assert_eq!(values(squares::hvp(&list, &direction)), [2.0; LENGTH]);
    forget(direction);
}

#[test]
fn a_list_is_a_result() {
    assert_eq!(list::grad(3.0), N);
    assert_eq!(list::pullback(3.0).1(squares::grad(&list(1.0))), 2.0 * N);
}

#[differentiable(order = 2, wrt(x))]
fn scaled(x: f64, list: &Node) -> f64 {
    dot(list, x)
}

#[differentiable(order = 2)]
fn dot(list: &Node, x: f64) -> f64 {
    let (mut total, mut rest) = (0.0, Some(list));
    while let Some(node) = rest {
        total += node.value * x;
        rest = node.next.as_deref();
    }
    total
}

#[test]
fn a_list_is_a_constant() {
    assert_eq!(scaled::grad(1.0, &list(2.0)), 2.0 * N);
    assert_eq!(scaled::jvp(1.0, &list(2.0), 1.0).1, 2.0 * N);
    let direction = squares::grad(&list(1.0));
    let product = dot::hvp(&list(2.0), 1.0, (&direction, 0.0));
    assert_eq!(product.1, 2.0 * N);
    forget((direction, product));
}

#[test]
fn tangents_are_cloned_compared_and_added() {
    let mut list = list(1.0);
    let gradient = squares::grad(&list);
    let copy = gradient.clone();
    assert!(copy == gradient);
    pullback::step(&mut list, 0.5, &gradient);
    assert_eq!(squares(&list), 4.0 * N);
    assert_eq!(values(-(gradient + copy) * 2.0), [-8.0; LENGTH]);
}

#[derive(Differentiable)]
struct Tree {
    weight: f64,
    branches: Vec<Branch>,
}

#[derive(Differentiable)]
enum Branch {
    Leaf(f64),
    Fork(Tree),
}

#[differentiable(order = 2)]
fn weights(tree: &Tree) -> f64 {
    let (mut total, mut at) = (0.0, tree);
    loop {
        total += at.weight * at.weight;
        match &at.branches[0] {
            Branch::Fork(tree) => at = tree,
            Branch::Leaf(leaf) => return total + leaf,
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        while let Some(Branch::Fork(mut tree)) = self.branches.pop() {
            self.branches.append(&mut tree.branches);
        }
    }
}

#[differentiable(order = 2)]
fn tree(weight: f64) -> Tree {
    let mut tree = Tree { weight, branches: vec![Branch::Leaf(0.0)] };
    for _ in 1..LENGTH {
        tree = Tree { weight, branches: vec![Branch::Fork(tree)] };
    }
    tree
}

#[test]
fn types_hold_each_other() {
    let gradient = weights::pullback(&tree(1.0)).1(1.0);
    assert_eq!(pullback::count_floats(&gradient), LENGTH + 1);
    assert_eq!(weights::jvp(&tree(1.0), &gradient).1, 4.0 * N + 1.0);
    assert_eq!(tree::hvp(1.0, 1.0), 0.0);
    forget(gradient);
}

#[differentiable(order = 2)]
fn local(x: f64) -> f64 {
    let (kept, mut total) = (tree(x), 0.0);
    for _ in 0..2 {
        total += weights(&tree(x));
    }
    total + weights(&kept)
}

#[test]
fn a_tree_is_a_local() {
    assert_eq!(local::grad(1.0), 6.0 * N);
    assert_eq!(local::jvp(1.0, 1.0).1, 6.0 * N);
    assert_eq!(local::hvp(1.0, 1.0), 6.0 * N);
}

//! Calls the methods of `Pullback` as generated code does: on rules that have their own, and on rules
//! that rely on the defaults.

mod dual;
mod fingerprints;
mod lanes;
#[cfg(feature = "nalgebra")]
mod matrices;
mod patterns;

use pullback::__private::{Call, DependencyGraph, Node, Sink, Slot, Tape};

/// A call in which every argument is varied.
fn call<M>(tape: &Tape) -> Call<'_, M> {
    Call::new(tape, !0)
}

fn sink<A: Slot + ?Sized>(adjoint: &mut A) -> Sink<'_, A> {
    Sink::Exact(adjoint)
}

/// A graph, and the labels of its inputs.
fn inputs<const N: usize>() -> (DependencyGraph, [f64; N]) {
    let graph = DependencyGraph::new(N);
    let labels = std::array::from_fn(|at| graph.input(at).label());
    (graph, labels)
}

fn rows<'a>(graph: &DependencyGraph, labels: impl IntoIterator<Item = &'a f64>) -> Vec<Vec<usize>> {
    labels.into_iter().map(|&label| graph.gradient_pattern(Node::of(label))).collect()
}

fn hessian(graph: &DependencyGraph, label: f64) -> Vec<(usize, usize)> {
    Vec::from_iter(graph.hessian_pattern(Node::of(label)))
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-13 * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{found:?} is not {expected:?}"
    );
}

//! Which inputs each output depends on.

use crate::{call, hessian, inputs, rows, sink};
use pullback::__private::{
    Captured, Captures, FloatRules, Node, Part, Pullback, Sink, Slot, Tape, kind, methods::*,
};

#[test]
fn an_entry_that_happens_to_be_zero_is_in_the_pattern() {
    let (tape, (mut graph, [_, mut x, mut y])) = (Tape::default(), inputs());
    let (_, back) = 0.0_f64.differentiable_hypot(2.0, call(&tape));
    assert_eq!(back.push(0.0, (sink(&mut 1.0), Sink::None), None), 0.0);

    let label = back.push_pattern(0.0, (sink(&mut x), sink(&mut y)), &mut graph).unwrap();
    assert_eq!(rows(&graph, [&label]), [[1, 2]]);
    assert_eq!(hessian(&graph, label), [(1, 1), (1, 2), (2, 1), (2, 2)]);

    let (_, back) = 0.0_f64.differentiable_powi(3, call(&tape));
    let label = back.push_pattern(0.0, (sink(&mut x), Sink::None), &mut graph).unwrap();
    assert_eq!(hessian(&graph, label), [(1, 1)]);
}

#[test]
fn a_step_depends_on_nothing() {
    let (tape, (mut graph, [mut x])) = (Tape::default(), inputs());
    let (_, back) = 1.5_f64.differentiable_floor(call(&tape));
    let label = back.push_pattern(0.0, (sink(&mut x),), &mut graph).unwrap();
    assert_eq!(Node::of(label), Node::CONSTANT);
}

#[test]
fn max_depends_on_what_it_chose() {
    for (a, expected) in [(2.0_f64, &[0][..]), (1.0, &[0, 1]), (0.0, &[1]), (f64::NAN, &[1])] {
        let (tape, (mut graph, [mut x, mut y])) = (Tape::default(), inputs());
        let (_, back) = a.differentiable_max(1.0, call(&tape));
        let label = back.push_pattern(0.0, (sink(&mut x), sink(&mut y)), &mut graph).unwrap();
        assert_eq!(rows(&graph, [&label]), [expected]);
        assert_eq!(hessian(&graph, label), []);
    }
}

/// Each float is the number of its input, so the operation itself shows where they go.
#[test]
fn labels_move_as_the_floats_of_a_slice_do() {
    macro_rules! expect_moves {
        ($($twin:ident($($argument:expr),*)),*) => {$(
            let (tape, (mut graph, mut labels)) = (Tape::default(), inputs::<5>());
            let mut floats = [0.0, 1.0, 2.0, 3.0, 4.0_f64];
            let ((), back) = floats.$twin($($argument,)* call(&tape));
            let sinks = (sink(&mut labels[..]), $({ let _ = stringify!($argument); Sink::None },)*);
            back.push_pattern((), sinks, &mut graph).unwrap();
            assert_eq!(rows(&graph, &labels), floats.map(|it| [it as usize]));
        )*};
    }
    expect_moves!(
        differentiable_sort_by(|a: &f64, b: &f64| a.sin().total_cmp(&b.sin())),
        differentiable_swap(1, 3),
        differentiable_reverse(),
        differentiable_rotate_right(2),
        differentiable_copy_within(0..3, 1)
    );
}

#[test]
fn labels_move_between_slices() {
    let (tape, (mut graph, [a, b, mut c])) = (Tape::default(), inputs());
    let (mut floats, mut labels, mut others) = ([0.0_f64; 2], [a, b], [c, 0.0]);

    let (_, back) = floats.differentiable_repeat(2, call(&tape));
    let all = back.push_pattern(Vec::new(), (sink(&mut labels[..]), Sink::None), &mut graph);
    assert_eq!(all.unwrap(), [a, b, a, b]);

    let (_, back) = floats.differentiable_get(1, call(&tape));
    let found = back.push_pattern(None, (sink(&mut labels[..]), Sink::None), &mut graph);
    assert_eq!(found.unwrap(), Some(b));

    let (_, back) = [floats; 2].differentiable_concat(call(&tape));
    let all = back.push_pattern(Vec::new(), (sink(&mut [labels, others][..]),), &mut graph);
    assert_eq!(all.unwrap(), [a, b, c, 0.0]);

    let ((), back) = floats.differentiable_swap_with_slice(&mut [0.0; 2], call(&tape));
    back.push_pattern((), (sink(&mut labels[..]), sink(&mut others[..])), &mut graph).unwrap();
    assert_eq!([labels, others], [[c, 0.0], [a, b]]);

    let ((), back) = floats.differentiable_copy_from_slice(&[0.0; 2], call(&tape));
    back.push_pattern((), (sink(&mut labels[..]), sink(&mut others[..])), &mut graph).unwrap();
    assert_eq!(labels, [a, b]);

    let ((), back) = floats.differentiable_fill(0.0, call(&tape));
    back.push_pattern((), (sink(&mut labels[..]), sink(&mut c)), &mut graph).unwrap();
    assert_eq!(labels, [c, c]);
}

#[cfg(feature = "ndarray")]
#[test]
fn a_gather_depends_on_what_it_selects() {
    use pullback::__private::ndarray::{Array2, Axis, array};
    let (tape, (mut graph, labels)) = (Tape::default(), inputs::<6>());
    let mut labels = Array2::from_shape_vec((2, 3), labels.to_vec()).unwrap();
    let zeros = array![[0.0, 0.0, 0.0], [0.0, 0.0, 0.0_f64]];
    let (_, back) = zeros.differentiable_select(Axis(1), &[2, 0, 2], call(&tape));
    let selected =
        back.push_pattern(Array2::zeros((0, 0)), (Sink::Lazy(&mut labels),), &mut graph).unwrap();
    assert_eq!(rows(&graph, &selected), [[2], [0], [2], [5], [3], [5]]);
}

#[test]
fn the_default_is_a_dense_block() {
    let (tape, (mut graph, [_, mut angle])) = (Tape::default(), inputs());
    let (_, back) = 0.0_f64.differentiable_sin_cos(call(&tape));
    assert_eq!(back.push_pattern((0.0, 0.0), (sink(&mut angle),), &mut graph), None);

    let mut labels = (0.0, 0.0);
    graph.dense_block(&angle, back.is_linear()).fill(&mut labels);
    assert_eq!(rows(&graph, [&labels.0, &labels.1]), [[1], [1]]);
    assert_eq!(hessian(&graph, labels.1), [(1, 1)]);
}

#[test]
fn a_linear_block_has_no_hessian() {
    let (mut graph, [a, _, c]) = inputs();
    let block = graph.dense_block(&(vec![a, 0.0], c as f32), true);
    assert_eq!(graph.gradient_pattern(block), [0, 2]);
    assert!(graph.hessian_pattern(block).is_empty());
}

#[test]
fn only_the_products_that_reach_an_output_are_in_its_hessian() {
    let (mut graph, labels) = inputs::<4>();
    let [a, b, c, d] = labels.map(Node::of);
    graph.product(a, d);
    let sum = graph.sum(a, b);
    let product = graph.product(sum, c);
    let output = graph.sum(product, d);
    assert_eq!(graph.gradient_pattern(output), [0, 1, 2, 3]);
    assert_eq!(hessian(&graph, output.label()), [(0, 2), (1, 2), (2, 0), (2, 1)]);
}

#[test]
fn a_label_outlasts_single_precision() {
    let graph = pullback::__private::DependencyGraph::new(1 << 29);
    let node = graph.input((1 << 29) - 1);
    assert_eq!(Node::of(node.label::<f32>()), node);
}

#[cfg(feature = "half")]
#[test]
fn half_precision_depends_on_everything() {
    let (graph, [_, second]) = inputs();
    let mut labels = [half::f16::ZERO];
    Node::of(second).fill(&mut labels);
    for label in [labels[0], Node::of(second).label()] {
        assert_eq!(graph.gradient_pattern(Node::of(label)), [0, 1]);
        assert_eq!(graph.hessian_pattern(Node::of(label)).len(), 4);
    }
}

#[test]
fn a_block_with_hidden_floats_depends_on_everything() {
    let (mut graph, [a, _]) = inputs();
    let mut closure = Captures::zero();
    assert_eq!(graph.dense_block(&closure, false), Node::CONSTANT);
    *closure.part(Captured(0, kind::<f64>())) = a;
    assert_eq!(graph.dense_block(&closure, false), Node::UNKNOWN);
}

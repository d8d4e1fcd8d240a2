//! `Rc`, `Arc`, `ControlFlow`, ranges, and standard types that hold no float.

use crate::support::match_differences;
use pullback::prelude::*;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Differentiable)]
enum Term {
    Number(f64),
    Times(Rc<Term>, Rc<Term>),
}

#[differentiable(order = 2)]
fn evaluate(term: &Term) -> f64 {
    match term {
        Term::Number(value) => *value,
        Term::Times(left, right) => evaluate(left) * evaluate(right),
    }
}

#[differentiable(order = 2)]
fn shared(x: &[f64]) -> f64 {
    let leaf = Rc::new(Term::Number(x[0]));
    let all: Arc<[f64]> = Arc::from(x);
    let scale = Arc::new(x[1]);
    evaluate(&Term::Times(Rc::clone(&leaf), leaf.clone())) * all[2] * *scale
}

#[test]
fn each_handle_of_an_argument_has_its_own_gradient() {
    let leaf = Rc::new(Term::Number(3.0));
    let square = Term::Times(leaf.clone(), leaf);
    let half = Box::new(TermTangent::Number(3.0));
    assert_eq!(evaluate::grad(&square), TermTangent::Times(half.clone(), half));
    assert!(evaluate::check(&square).passed());
}

#[differentiable(order = 2)]
fn advance(state: (f64, f64), by: f64) -> ControlFlow<f64, (f64, f64)> {
    if by > 2.0 { ControlFlow::Break(state.0 * by) } else { ControlFlow::Continue((state.1, by)) }
}

#[differentiable(order = 2)]
fn until_a_break(x: &[f64]) -> f64 {
    let mut flow = ControlFlow::Continue((x[0], x[1]));
    for v in x {
        let ControlFlow::Continue(state) = flow else { break };
        flow = advance(state, *v);
    }
    match flow {
        ControlFlow::Break(value) => value,
        ControlFlow::Continue((a, b)) => a * b,
    }
}

struct Metres;

#[derive(Differentiable)]
struct Lengths<Unit> {
    values: Vec<f64>,
    used: Range<usize>,
    unit: PhantomData<Unit>,
}

#[differentiable(order = 2)]
fn with_inert_fields(x: &[f64]) -> f64 {
    let lengths = Lengths::<Metres> { values: x.to_vec(), used: 1..4, unit: PhantomData };
    let mut total = lengths.values[lengths.used.end];
    for at in lengths.used.clone() {
        total *= lengths.values[at];
    }
    total
}

#[differentiable(order = 2)]
fn under_a_parabola(over: Range<f64>) -> f64 {
    (over.end.powi(3) - over.start.powi(3)) / 3.0
}

#[test]
fn a_range_of_floats_has_a_range_for_its_gradient() {
    assert_eq!(under_a_parabola::grad(1.0..3.0), -1.0..9.0);
    assert_eq!(under_a_parabola::hvp(1.0..3.0, 1.0..0.5), -2.0..3.0);
    under_a_parabola::check(1.0..3.0).assert_passed();
}

#[derive(Differentiable)]
struct Band {
    height: f64,
    over: Range<f64>,
}

#[differentiable(order = 2)]
fn halves(Range { start, end }: &Range<f64>) -> [Range<f64>; 2] {
    let middle = start.midpoint(*end);
    [*start..middle, Range { start: middle, end: *end }]
}

#[differentiable(order = 2)]
fn with_ranges_of_floats(x: &[f64]) -> f64 {
    let mut band = Band { height: x[0], over: x[1]..x[2] };
    band.over.end *= x[3];
    let mut total = under_a_parabola(0.5..x[4]) * under_a_parabola(band.over.clone());
    for half in halves(&band.over) {
        if !half.contains(&x[5]) {
            total += band.height * half.start * under_a_parabola(half);
        }
    }
    total
}

#[differentiable(order = 2)]
fn peak(x: &[f64]) -> (f64, usize) {
    if x[1] > x[2] { (x[1], 1) } else { (x[2], 2) }
}

#[differentiable(order = 2)]
fn with_ranges_from_varied_data(x: &[f64]) -> f64 {
    let (mut total, at) = peak(x);
    let (some, more) = ((at..5, x[0]), (1..=at, x[3]));
    for at in some.0 {
        total *= x[at] + some.1;
    }
    for at in more.0 {
        total *= x[at] + more.1;
    }
    total
}

match_differences!(
    in_each_mode: shared, until_a_break, with_inert_fields, with_ranges_of_floats,
    with_ranges_from_varied_data,
);

//! Where and how often the code of a parallel loop runs.

use super::{linger, on_threads};
use crate::memory::bytes;
use crate::panic_message;
use pullback::Marker;
use pullback::prelude::*;
use rayon::prelude::*;
use std::rc::Rc;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

static BOTH: Barrier = Barrier::new(2);

fn met(x: f64) -> f64 {
    BOTH.wait();
    x
}

/// No sweep of it returns until another thread is in one too.
#[differentiable(order = 2, rule = |x| (
    met(x * x),
    move |seed| met(2.0 * x * seed),
    move |tangent| met(2.0 * x * tangent),
    |seed, direction| met(2.0 * seed * direction),
))]
fn square(x: f64) -> f64 {
    met(x * x)
}

#[differentiable(order = 2)]
fn meeting(x: &[f64]) -> f64 {
    let mut all = x.to_vec();
    all.par_iter_mut().for_each(|v| *v = square(*v));
    all[0] * all[1]
}

#[test]
fn each_sweep_runs_on_two_threads_at_once() {
    let (x, along) = ([1.0, 3.0], [1.0, 1.0]);
    assert_eq!(on_threads(2, || meeting::grad(&x)), [18.0, 6.0]);
    assert_eq!(on_threads(2, || meeting::jvp(&x, &along)), (9.0, 24.0));
    assert_eq!(on_threads(2, || meeting::hvp(&x, &along)), [30.0, 14.0]);
}

#[differentiable(order = 2)]
fn ring(x: &[f64]) -> f64 {
    let term = |at: usize| {
        linger();
        x[at] * x[at] * x[(at + 1) % 3]
    };
    (0..3).into_par_iter().map(term).sum()
}

#[differentiable]
fn steepness(x: &[f64]) -> f64 {
    ring::grad(x)[0]
}

#[test]
fn one_record_serves_each_direction_of_second_order() {
    let (x, expected) = ([1.0, 2.0, 3.0], [[4.0, 2.0, 6.0], [2.0, 6.0, 4.0], [6.0, 4.0, 2.0]]);
    assert_eq!(on_threads(3, || ring::hessian(&x)), ndarray::arr2(&expected));
    assert_eq!(on_threads(3, || steepness::grad(&x)), expected[0]);
}

fn visit(visits: &AtomicUsize) {
    assert!(rayon::current_thread_index().is_some());
    visits.fetch_add(1, SeqCst);
    linger();
}

#[differentiable(forward, wrt(x))]
fn products(x: &[f64], visits: &AtomicUsize) -> Vec<f64> {
    (1..x.len())
        .into_par_iter()
        .map(|at| {
            visit(visits);
            x[at - 1] * x[at]
        })
        .collect()
}

#[test]
fn each_item_runs_once_on_the_pool_and_its_record_outlasts_that() {
    let (x, visits) = (Vec::from_iter((0..300).map(f64::from)), AtomicUsize::new(0));
    let expected = |at: i32| if at == 299 { 298.0 } else { f64::from((2 * at).max(1)) };
    let expected = Vec::from_iter((0..300).map(expected));
    let (_, back) = products::pullback(&x, &visits);
    assert_eq!([back(vec![1.0; 299]), back(vec![1.0; 299])], [expected.clone(), expected.clone()]);
    assert_eq!(visits.load(SeqCst), 299);
    let jacobian = on_threads(3, || products::jacobian(&x, &visits));
    assert_eq!(jacobian.sum_axis(ndarray::Axis(0)).to_vec(), expected);
    assert_eq!(visits.load(SeqCst), 2 * 299);
}

#[differentiable(rule = |x| (x, move |seed| if x == 0.0 { panic!("in a sweep") } else { seed }))]
fn nonzero(x: f64) -> f64 {
    x
}

#[differentiable]
fn doubled(x: &[f64]) -> Vec<f64> {
    x.par_iter()
        .map(|v| {
            linger();
            assert!(*v >= 0.0, "in the run");
            2.0 * nonzero(*v)
        })
        .collect()
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller() {
    on_threads(3, || {
        for at in 0..9 {
            let with = |odd| Vec::from_iter((0..9).map(|it| if it == at { odd } else { 1.0 }));
            assert_eq!(panic_message(|| doubled::vjp(&with(-1.0), vec![1.0; 9])), "in the run");
            assert_eq!(panic_message(|| doubled::vjp(&with(0.0), vec![1.0; 9])), "in a sweep");
            assert_eq!(doubled::vjp(&with(3.0), vec![1.0; 9]).1, [2.0; 9]);
        }
    });
}

#[differentiable(rule = |x| {
    let slope = Rc::new(2.0);
    (2.0 * x, move |seed| *slope * seed)
})]
fn twice(x: f64) -> f64 {
    2.0 * x
}

#[differentiable]
fn all_twice(x: &[f64]) -> Vec<f64> {
    x.par_iter().map(|v| twice(*v)).collect()
}

#[test]
fn a_record_that_could_not_change_threads_is_refused() {
    assert_eq!(twice::grad(1.0), 2.0);
    assert!(panic_message(|| all_twice::vjp(&[1.0], vec![1.0])).contains("not `Send`"));
}

#[differentiable(checkpoint)]
fn cube(x: f64) -> f64 {
    linger();
    x * x * x
}

#[differentiable(checkpoint)]
fn cubes(all: &mut [f64]) {
    all.par_iter_mut().for_each(|v| *v = cube(*v));
}

#[differentiable(wrt(x))]
fn marked(x: &[f64], marker: &Marker<f64>) -> f64 {
    let mut all: Vec<f64> = x.par_iter().map(|v| marker.mark(*v)).collect();
    cubes(&mut all);
    all.iter().sum()
}

#[test]
fn checkpoints_and_markers_work_inside_and_around_a_loop() {
    let marker = Marker::new();
    assert_eq!(on_threads(3, || marked::grad(&[2.0; 9], &marker)), [12.0; 9]);
    assert_eq!(marker.take(), [12.0; 9]);
}

#[differentiable]
fn halve(all: &mut [f64], factor: &f64, _: usize) {
    all.par_iter_mut().for_each(|v| *v *= factor);
}

#[differentiable]
fn halved(x: &[f64]) -> f64 {
    let mut all = x.to_vec();
    all.par_chunks_mut(2).for_each(|pair| pullback::checkpoint_loop(halve, pair, &0.5, 3));
    all.iter().sum()
}

#[test]
fn a_time_loop_does_too() {
    assert_eq!(on_threads(3, || halved::grad(&[1.0; 9])), [0.125; 9]);
}

#[differentiable]
fn in_batches(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for batch in 0..x.len() / 4 {
        let squares: Vec<f64> =
            (4 * batch..4 * batch + 4).into_par_iter().map(|at| x[at] * x[at]).collect();
        total += squares.iter().sum::<f64>();
    }
    total
}

#[test]
fn small_loops_over_a_large_argument_keep_only_their_records() {
    let x = vec![3.0; 8000];
    let [_, most, _] = on_threads(1, || bytes(|| in_batches::grad(&x)));
    assert!(most < 4_000_000, "{most} bytes");
    assert_eq!(on_threads(3, || in_batches::grad(&x)), [6.0; 8000]);
}

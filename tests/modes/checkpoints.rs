//! Calls and time loops that run again in place of being recorded.

use crate::memory::bytes;
use crate::panic_message;
use approx::assert_relative_eq;
use ndarray::{Array2, Array3, ArrayRef3, ArrayView1, ArrayView3, ArrayViewMut3, array, s};
use pullback::{Marker, Schedule, checkpoint_loop, prelude::*};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};

thread_local! {
    static RUNS: Cell<u32> = const { Cell::new(0) };
}

fn count_run() -> f64 {
    f64::from(RUNS.replace(RUNS.get() + 1))
}

/// Multiplies each element by `rate` to the power of `steps`, and returns the first as it was.
#[differentiable(checkpoint, forward)]
fn compound(amounts: &mut [f64], rate: f64, steps: usize) -> f64 {
    let first = amounts[0];
    for _ in 0..steps {
        amounts.iter_mut().for_each(|amount| *amount *= rate);
    }
    first
}

#[differentiable(forward)]
fn compounded(start: &[f64], rate: f64, calls: usize, steps: usize) -> [f64; 3] {
    let (mut amounts, mut first) = (start.to_vec(), 0.0);
    for _ in 0..calls {
        first = compound(&mut amounts, rate, steps);
    }
    [amounts[0], amounts[1], first]
}

#[test]
fn a_call_runs_again_from_its_arguments_as_they_were() {
    let (value, back) = compounded::pullback(&[3.0, 5.0], 2.0, 2, 2);
    assert_eq!(value, [48.0, 80.0, 12.0]);
    assert_eq!(back([1.0, 0.0, 0.0]), (vec![16.0, 0.0], 96.0));
    assert_eq!(back([0.0, 1.0, 1.0]), (vec![4.0, 16.0], 172.0));
    assert_eq!(compounded::jvp(&[3.0, 5.0], 2.0, 2, 2, (&[0.0, 1.0], 1.0)).1, [96.0, 176.0, 12.0]);
}

#[test]
fn only_one_call_is_recorded_at_a_time() {
    let [_, most, _] = bytes(|| compounded::grad(&[1.0; 100], 1.0, 100, 100));
    assert!(most < 1 << 20, "{most} bytes");
}

#[derive(Clone, Differentiable)]
struct Layer {
    weights: Array2<f64>,
}

#[differentiable]
impl Layer {
    #[differentiable(checkpoint)]
    fn noisy(&self, x: ArrayView1<f64>, rng: &mut fastrand::Rng) -> f64 {
        self.weights.dot(&x).sum() * rng.f64()
    }
}

#[differentiable]
fn two_draws(layer: &Layer, x: &Array2<f64>) -> f64 {
    let mut rng = fastrand::Rng::with_seed(7);
    layer.noisy(x.column(0), &mut rng) + layer.noisy(x.column(1), &mut rng)
}

#[test]
fn a_generator_repeats_its_draws() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (a, b) = (rng.f64(), rng.f64());
    let layer = Layer { weights: array![[1.0, 2.0]] };
    let (by_layer, by_x) = two_draws::grad(&layer, &array![[1.0, 0.0], [0.0, 4.0]]);
    assert_eq!(by_layer.weights, array![[a, 4.0 * b]]);
    assert_eq!(by_x, array![[a, b], [2.0 * a, 2.0 * b]]);
}

#[differentiable(checkpoint)]
fn power<T: num_traits::Float>(x: T, exponent: u32) -> T {
    if exponent == 1 { x } else { power(x, exponent / 2) * power(x, exponent - exponent / 2) }
}

#[test]
fn a_checkpoint_may_be_generic_and_recurse() {
    assert_eq!(power::grad(2.0_f32, 7), 448.0);
}

#[differentiable(checkpoint)]
fn nested(x: f64, depth: u32) -> f64 {
    count_run();
    if depth == 0 { x } else { x * nested(x, depth - 1) }
}

#[test]
fn each_level_of_a_recursion_runs_those_below_it_only_a_few_times() {
    RUNS.set(0);
    assert_eq!(nested::grad(1.0, 100), 101.0);
    assert!(RUNS.get() < 10 * 100 * 100, "{} runs", RUNS.get());
}

/// After `n` steps, the first element has been multiplied by `(rate + 0) .. (rate + n - 1) / n!`.
#[differentiable(forward)]
fn rise(state: &mut [f64], rate: &f64, at: usize) {
    count_run();
    state[0] *= (rate + at as f64) / (at + 1) as f64;
}

#[differentiable(forward, wrt(start, rate))]
fn risen(start: &[f64], rate: f64, schedule: Schedule) -> Vec<f64> {
    let mut state = start.to_vec();
    checkpoint_loop(rise, &mut state, &rate, schedule);
    state.push(0.0);
    state.push(state[0]);
    state
}

#[test]
fn every_schedule_gives_the_closed_form() {
    for steps in 0..40 {
        let factor: f64 = (0..steps).map(|at| (1.5 + at as f64) / (at + 1) as f64).product();
        let slope = 2.0 * factor * (0..steps).map(|at| 1.0 / (1.5 + at as f64)).sum::<f64>();
        for snapshots in [1, 2, 3, 5, 100] {
            let schedule = Schedule::new(steps).snapshots(snapshots);
            let (_, back) = risen::pullback(&[2.0], 1.5, schedule);
            for seed in [vec![1.0, 0.0, 0.0], vec![0.0, 0.0, 1.0]] {
                let (by_start, by_rate) = back(seed);
                assert_relative_eq!(by_start[0], factor, max_relative = 1e-13);
                assert_relative_eq!(by_rate, slope, max_relative = 1e-13);
            }
            let (_, tangent) = risen::jvp(&[2.0], 1.5, schedule, (&[1.0], 1.0));
            assert_relative_eq!(tangent[0], factor + slope, max_relative = 1e-13);
            // With more outputs than inputs, this pushes over the record.
            let (_, by_rate) = risen::jacobian(&[2.0], 1.5, schedule);
            assert_relative_eq!(by_rate[[2, 0]], slope, max_relative = 1e-13);
        }
    }
}

#[test]
fn steps_run_as_often_as_the_schedule_says() {
    let runs = |schedule| {
        RUNS.set(0);
        risen::grad(&[1.0], 1.0, schedule);
        RUNS.get()
    };
    // Each step is also recorded once. `(4 + 6)! / (4! 6!)` is 210.
    assert!(runs(Schedule::new(210).snapshots(4)) <= 210 * (6 + 1));
    assert!(runs(Schedule::new(1000)) <= 1000 * (2 + 1));
}

#[test]
fn a_loop_keeps_no_more_states_than_it_may() {
    let state = vec![1.0; 10_000];
    let [_, most, _] = bytes(|| risen::grad(&state, 1.0, Schedule::new(1000).snapshots(10)));
    // Ten from the first run, as many in the sweep, and the vectors of `risen` and their adjoints.
    assert!(most.cast_unsigned() < 28 * size_of_val(&state[..]), "{most} bytes");
}

#[derive(Clone, Differentiable)]
struct Walk {
    place: f64,
    #[differentiable(skip)]
    rng: fastrand::Rng,
}

#[differentiable]
impl Walk {
    fn step(&mut self, scales: &[f64], at: usize) {
        self.place += scales[at % 2] * self.rng.f64();
    }
}

#[differentiable]
fn walked(scales: &[f64], duration: f64) -> f64 {
    let mut walk = Walk { place: 0.0, rng: fastrand::Rng::with_seed(7) };
    pullback::checkpoint_loop(Walk::step, &mut walk, scales, (10.0 * duration) as usize);
    walk.place
}

#[test]
fn a_step_may_be_a_method_whose_state_has_a_generator() {
    let (mut rng, mut draws) = (fastrand::Rng::with_seed(7), [0.0; 2]);
    (0..25).for_each(|at| draws[at % 2] += rng.f64());
    assert_relative_eq!(walked::grad(&[1.0, 2.0], 2.5).0[..], draws[..], max_relative = 1e-14);
}

#[differentiable(checkpoint)]
fn drift(x: &mut f64, by: &f64, _: usize) {
    *x += by * count_run();
}

#[differentiable]
fn drifted(mut x: f64, by: f64, is_loop: bool) -> f64 {
    if is_loop {
        checkpoint_loop(drift, &mut x, &by, 10)
    } else {
        drift(&mut x, &by, 0)
    }
    x
}

#[test]
fn a_second_run_that_differs_panics() {
    let message = panic_message(|| drifted::grad(1.0, 1.0, false));
    assert!(message.contains("`drift` gave another result when it was run again"), "{message}");
    let message = panic_message(|| drifted::grad(1.0, 1.0, true));
    assert!(message.contains("the step of a `checkpoint_loop` gave another result"), "{message}");
}

#[differentiable]
fn noisy(x: f64) -> f64 {
    x * count_run()
}

#[differentiable(checkpoint)]
fn dropout(x: &mut f64, by: &f64, _: usize) {
    *x += noisy(*by);
}

#[differentiable]
fn dropped_out(mut x: f64, by: f64, is_loop: bool) -> f64 {
    if is_loop {
        checkpoint_loop(dropout, &mut x, &by, 100)
    } else {
        dropout(&mut x, &by, 0)
    }
    x
}

#[test]
fn so_does_one_that_differs_only_in_its_slopes() {
    for is_loop in [false, true] {
        let message = panic_message(|| dropped_out::grad(1.0, 0.0, is_loop));
        assert!(message.contains("had other slopes when it was run again"), "{message}");
    }
}

#[differentiable(checkpoint, trace_nan, wrt(x))]
fn watched(x: f64, marker: &Marker<f64>) -> [f64; 2] {
    [marker.mark(x * x), (x - 2.0).sqrt()]
}

#[test]
fn comparing_the_slopes_does_not_show() {
    let marker = Marker::new();
    assert_eq!(watched::pullback(2.0, &marker).1([3.0, 0.0]), 12.0);
    assert_eq!(marker.take(), [3.0]);
}

/// Adds `by` times the sum of `1 / k` up to 200, and some terms that cancel, in no fixed order.
#[differentiable(checkpoint, forward)]
fn unordered(total: &mut f64, by: &f64, _: usize) {
    let mut terms: HashMap<i32, f64> = HashMap::new();
    for k in 1..=200 {
        terms.insert(k, by / f64::from(k));
    }
    for k in HashSet::<i32>::from_iter(-50..=50) {
        *total += by * f64::from(k).sin();
    }
    *total += terms.values().sum::<f64>();
}

#[differentiable(forward)]
fn harmonic(by: f64) -> f64 {
    let mut total = 0.0;
    for _ in 0..10 {
        unordered(&mut total, &by, 0);
    }
    checkpoint_loop(unordered, &mut total, &by, 40);
    total
}

#[test]
fn a_second_run_may_sum_in_another_order() {
    let slope = 50.0 * (1..=200).map(|k| 1.0 / f64::from(k)).sum::<f64>();
    assert_relative_eq!(harmonic::grad(0.7), slope, max_relative = 1e-12);
    assert_relative_eq!(harmonic::jacobian(0.7).sum(), slope, max_relative = 1e-12);
}

/// It depends on the order of `fold`, and on whether the view has gaps.
fn layout(view: &ArrayRef3<f64>) -> f64 {
    let marks =
        [view.as_slice().is_some(), view.as_slice_memory_order().is_some_and(|it| !it.is_empty())];
    view.fold(f64::from(u8::from(marks[0]) + 2 * u8::from(marks[1])), |so_far, v| 0.9 * so_far + v)
}

#[differentiable(checkpoint, wrt(x))]
fn by_value(x: f64, view: ArrayView3<f64>) -> f64 {
    x * layout(&view)
}

#[differentiable(checkpoint, wrt(x))]
fn by_reference(x: &mut f64, view: &ArrayRef3<f64>, _: usize) {
    *x *= layout(view);
}

#[differentiable(checkpoint)]
fn by_mutable_reference(x: f64, view: &mut ArrayRef3<f64>) -> f64 {
    x * stop_gradient(layout(&*view))
}

#[differentiable(wrt(x))]
fn read(mut x: f64, view: ArrayView3<f64>) -> f64 {
    by_reference(&mut x, &view, 0);
    checkpoint_loop(by_reference, &mut x, &*view, 1);
    by_value(x, view)
}

#[differentiable(wrt(x))]
fn written(x: f64, mut view: ArrayViewMut3<f64>) -> f64 {
    by_mutable_reference(x, &mut view)
}

#[test]
fn a_second_run_walks_a_view_as_the_first_did() {
    let mut all = Array3::from_shape_fn((4, 5, 7), |(i, j, k)| (35 * i + 7 * j + k) as f64);
    let parts = [
        s![.., .., ..],
        s![..;2, .., ..],
        s![.., 1..4, ..;-1],
        s![..;-1, ..;2, ..;3],
        s![.., 2..3, ..;2],
        s![.., .., 3..4],
        s![.., ..0, ..],
    ];
    for (part, axes) in
        parts.iter().flat_map(|it| [[0, 1, 2], [2, 1, 0], [1, 2, 0]].map(|axes| (it, axes)))
    {
        let view = all.slice_mut(part).permuted_axes(axes);
        let slope = layout(&view);
        assert_relative_eq!(read::grad(1.0, view.view()), slope.powi(3), max_relative = 1e-15);
        assert_eq!(written::grad(1.0, view), slope);
    }
    let column = all.slice(s![.., 2..3, ..;2]);
    let repeated = column.broadcast((4, 6, 4)).unwrap();
    assert_relative_eq!(read::grad(1.0, repeated), layout(&repeated).powi(3), max_relative = 1e-15);
}

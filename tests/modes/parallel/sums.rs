//! Sums of floats. Most data are small integers, whose sums are exact in any order.

use super::on_threads;
use crate::memory::bytes;
use crate::panic_message;
use ndarray::Array2;
use pullback::prelude::*;
use rayon::prelude::*;
use std::sync::Barrier;

fn counting(count: usize) -> Vec<f64> {
    (0..count).map(|at| at as f64).collect()
}

#[derive(Differentiable)]
struct Line {
    slope: f64,
    offset: f64,
}

#[differentiable]
fn misfit(line: &Line, xs: &[f64], ys: &[f64]) -> f64 {
    let total: f64 =
        xs.par_iter().zip(ys).map(|(x, y)| (line.slope * x + line.offset - y).powi(2)).sum();
    0.5 * total
}

#[test]
fn parameters_and_data_get_their_gradients_on_any_number_of_threads() {
    let line = Line { slope: 3.0, offset: 1.0 };
    for (count, threads) in [(0, 2), (1, 2), (5, 8), (1000, 1), (1001, 3)] {
        // The longer side of a `zip` has an element that is never read.
        let xs = counting(count);
        let ys: Vec<f64> = counting(count + 1).iter().map(|x| 3.0 * x - 1.0).collect();
        let (value, (by_line, by_xs, by_ys)) =
            on_threads(threads, || misfit::value_and_grad(&line, &xs, &ys));
        assert_eq!(value, 2.0 * count as f64);
        assert_eq!((by_line.slope, by_line.offset), (2.0 * xs.iter().sum::<f64>(), value));
        assert_eq!((by_xs, by_ys), (vec![6.0; count], [vec![-2.0; count], vec![0.0]].concat()));
    }
}

#[test]
fn a_pullback_serves_any_seed_and_the_value_has_the_same_bits_on_any_pool() {
    let (line, xs) = (Line { slope: 0.1, offset: 0.0 }, counting(5000));
    let value = |threads| on_threads(threads, || misfit::value_and_grad(&line, &xs, &xs).0);
    assert_eq!(value(1), value(4));
    let (_, back) = misfit::pullback(&Line { slope: 2.0, offset: 0.0 }, &[3.0], &[1.0]);
    assert_eq!([2.0, -4.0, 0.0].map(|seed| back(seed).0.slope), [30.0, -60.0, 0.0]);
}

#[differentiable]
fn pieces(x: &[f32], size: usize) -> [f32; 3] {
    [
        x.par_chunks(size).enumerate().map(|(at, chunk)| at as f32 * chunk[chunk.len() - 1]).sum(),
        x.par_chunks_exact(size).map(|chunk| chunk[0]).sum(),
        x.par_windows(2).map(|pair| pair[1] - pair[0]).sum(),
    ]
}

#[test]
fn chunks_and_windows_keep_their_places() {
    let (value, back) = pieces::pullback(&[1.0; 1000], 3);
    assert_eq!(value, pieces(&[1.0; 1000], 3));
    let each = |entry: fn(usize) -> f32| (0..1000).map(entry).collect::<Vec<_>>();
    let last_of_chunk = |at| if at % 3 == 2 || at == 999 { (at / 3) as f32 } else { 0.0 };
    assert_eq!(back([1.0, 0.0, 0.0]), each(last_of_chunk));
    assert_eq!(back([0.0, 1.0, 0.0]), each(|at| f32::from(at % 3 == 0 && at < 999)));
    assert_eq!(back([0.0, 0.0, 1.0]), each(|at| f32::from(at == 999) - f32::from(at == 0)));
}

struct Sample {
    weight: f64,
}

fn doubled(x: f64) -> f64 {
    2.0 * x
}

#[differentiable(wrt(w))]
fn nested(w: &[f64], samples: &[Sample]) -> f64 {
    (1..=w.len() - 1)
        .into_par_iter()
        .filter(|at| at % 2 == 1)
        .map(move |at| samples.par_iter().map(|it| doubled(it.weight) * w[at]).sum::<f64>().powi(2))
        .sum()
}

#[test]
fn sums_nest_over_ranges_and_constant_data() {
    let samples = [Sample { weight: 1.0 }, Sample { weight: 0.5 }];
    assert_eq!(nested::grad(&[1.0, 2.0, 3.0, 4.0], &samples), [0.0, 36.0, 0.0, 72.0]);
}

static BOTH: Barrier = Barrier::new(2);

/// Neither sweep of it returns until another thread is in one too.
#[differentiable(rule = |x| (met(x), |seed| met(seed)))]
fn met(x: f64) -> f64 {
    BOTH.wait();
    x
}

#[differentiable]
fn meeting(x: &[f64]) -> f64 {
    x.par_iter().copied().map(met).sum()
}

#[test]
fn both_sweeps_run_on_two_threads_at_once() {
    assert_eq!(on_threads(2, || meeting::grad(&[1.0, 2.0])), [1.0, 1.0]);
}

#[differentiable]
fn by_error(x: f64) -> f64 {
    let error: Result<f64, f64> = Err(x);
    let each = |_| match error {
        Ok(number) | Err(number) => number,
    };
    2.0 * (0..3).into_par_iter().map(each).sum::<f64>()
}

#[test]
fn a_gradient_that_cannot_be_scaled_panics() {
    assert!(panic_message(|| by_error::grad(1.0)).contains("inside an `Err`"));
}

#[differentiable]
fn copied_early(x: &[f64], mut scale: f64) -> f64 {
    let scaled: f64 = (x.par_iter().map(move |e| e * scale + scale))
        .zip(x.par_chunks({
            scale *= 3.0;
            1
        }))
        .map(|(term, chunk)| term * chunk[0])
        .sum();
    scaled + scale
}

#[test]
fn a_move_closure_keeps_its_copy_when_a_later_operand_changes_the_variable() {
    assert_eq!(copied_early(&[1.0, 2.0], 2.0), 22.0);
    assert_eq!(copied_early::value_and_grad(&[1.0, 2.0], 2.0), (22.0, (vec![6.0, 10.0], 11.0)));
}

#[derive(Differentiable)]
struct Samples {
    flat: Vec<f64>,
    rows: Vec<Vec<f64>>,
    others: Option<(Array2<f64>, Vec<Vec<f64>>)>,
}

#[differentiable]
fn sample(all: &Samples, at: usize) -> f64 {
    let Some((table, columns)) = &all.others else { return 0.0 };
    all.flat[at] + 2.0 * all.rows[at][1] + 3.0 * table[[at, 0]] + 4.0 * columns[1][at]
}

#[differentiable]
fn in_batches(all: &Samples) -> f64 {
    let mut total = 0.0;
    for batch in 0..all.flat.len() / 4 {
        let sum: f64 = (0..4_usize).into_par_iter().map(|at| sample(all, 4 * batch + at)).sum();
        total += batch as f64 * sum;
    }
    total
}

#[test]
fn a_sum_keeps_only_what_it_has_read_of_a_large_argument() {
    const COUNT: usize = 1000;
    let others = Some((Array2::ones((COUNT, 1)), vec![vec![1.0; COUNT]; 2]));
    let all = Samples { flat: vec![1.0; COUNT], rows: vec![vec![1.0; 2]; COUNT], others };
    let [_, most, _] = on_threads(1, || bytes(|| in_batches::grad(&all)));
    assert!(most < 2_000_000, "{most} bytes");

    let SamplesTangent { flat, rows, others } = on_threads(2, || in_batches::grad(&all));
    let (table, columns) = others.unwrap();
    for at in 0..COUNT {
        let found = [flat[at], rows[at][0], rows[at][1], table[[at, 0]], columns[1][at]];
        assert_eq!(found, [1.0, 0.0, 2.0, 3.0, 4.0].map(|slope| slope * (at / 4) as f64));
    }
}

#[differentiable(order = 2)]
fn kinked(x: &[f64]) -> f64 {
    let softplus = |v: &f64| v.max(0.0) + (-v.abs()).exp().ln_1p();
    let lengths: Vec<f64> = x.par_iter().map(|v| v.hypot(2.0 * v)).collect();
    x.par_iter().map(softplus).sum::<f64>() + lengths.iter().map(|it| it * it).sum::<f64>()
}

#[test]
fn second_order_follows_the_kinks_in_each_block() {
    let direction = Vec::from_iter((0..3000).map(|i| f64::from(i % 5) - 2.0));
    for threads in [1, 3] {
        let product = on_threads(threads, || kinked::hvp(&[0.0; 3000], &direction));
        for (found, along) in product.iter().zip(&direction) {
            approx::assert_abs_diff_eq!(*found, 10.25 * along, epsilon = 1e-12);
        }
    }
}

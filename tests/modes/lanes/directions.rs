//! Kernels of whole functions, against differences and closed forms.

use super::{assert_close, each_set, noise};
use pullback::__private::lanes::{Obstacle, on_trial, sums_in_lanes};
use pullback::prelude::*;

/// The Jacobian of `function` by rows, from central differences.
fn differences(function: impl Fn(&[f64]) -> Vec<f64>, x: &[f64]) -> Vec<f64> {
    let column = |at: usize| {
        let [low, high] = [-1e-6, 1e-6].map(|step| {
            let mut x = x.to_vec();
            x[at] += step;
            function(&x)
        });
        Vec::from_iter(high.iter().zip(low).map(|(high, low)| (high - low) / 2e-6))
    };
    let columns = Vec::from_iter((0..x.len()).map(column));
    (0..columns[0].len()).flat_map(|row| columns.iter().map(move |it| it[row])).collect()
}

fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix
        .chunks(vector.len())
        .map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
        .collect()
}

fn flat(value: &impl Differentiable) -> Vec<f64> {
    let mut floats = vec![0.0; pullback::count_floats(value)];
    pullback::flatten(value, &mut floats);
    floats
}

/// Compares `hvp`, and says how many sums it has run in lanes.
fn products(grad: fn(&[f64]) -> Vec<f64>, hvp: fn(&[f64], &[f64]) -> Vec<f64>, x: &[f64]) -> usize {
    let (direction, before) = (noise(x.len() + 1), sums_in_lanes());
    let moved =
        |t: &[f64]| grad(&Vec::from_iter(x.iter().zip(&direction).map(|(x, d)| x + t[0] * d)));
    for product in each_set(Ok(()), || hvp(x, &direction[..x.len()])) {
        assert_close(&product, &differences(moved, &[0.0]), 1e-6);
    }
    (sums_in_lanes() - before) / 2
}

#[differentiable(forward)]
mod arm {
    use pullback::prelude::*;
    use std::array;

    type Frame = [[f64; 3]; 3];

    #[derive(Clone, Copy, Differentiable)]
    pub struct Point {
        pub x: f64,
        pub y: f64,
    }

    fn compose(a: &Frame, b: &Frame) -> Frame {
        array::from_fn(|i| array::from_fn(|j| (0..3).map(|k| a[i][k] * b[k][j]).sum()))
    }

    fn joint(angle: f64, length: f64) -> Frame {
        let (sin, cos) = angle.sin_cos();
        [[cos, -sin, length], [sin, cos, 0.0], [0.0, 0.0, 1.0]]
    }

    /// Every `stride`th joint of a chain.
    pub fn joints(links: &[[f64; 2]], stride: usize) -> Vec<Point> {
        let mut frames: Vec<Frame> = Vec::new();
        for (at, &[angle, length]) in links.iter().enumerate() {
            let own = joint(angle, length);
            frames.push(if at == 0 { own } else { compose(&frames[at - 1], &own) });
        }
        frames.iter().step_by(stride).map(|it| Point { x: it[0][2], y: it[1][2] }).collect()
    }
}

#[test]
fn a_jacobian_has_its_columns_or_its_rows_in_lanes() {
    for (links, stride) in [(3, 1), (13, 1), (30, 3), (50, 5)] {
        let x = noise(2 * links);
        let expected = differences(|x| flat(&arm::joints(x.as_chunks().0, stride)), &x);
        for (value, entries) in each_set(Ok(()), || {
            let mut entries = vec![f64::NAN; expected.len()];
            (arm::joints::jacobian_into(x.as_chunks().0, stride, &mut entries), entries)
        }) {
            assert_eq!(flat(&value), flat(&arm::joints(x.as_chunks().0, stride)));
            assert_close(&entries, &expected, 1e-7);
        }
    }
}

#[differentiable(forward)]
fn roots(x: [f32; 3], scale: f32) -> [f32; 3] {
    [x[0].sqrt() * scale, x[1].max(x[2]), x[2] / scale]
}

#[test]
fn a_jacobian_keeps_the_zero_rule_and_the_slopes_at_kinks() {
    let rows = |first: f32, outcome| {
        each_set(outcome, || roots::jacobian([first, 2.0, 2.0], 4.0))
            .map(|(x, scale)| (Vec::from_iter(x), Vec::from_iter(scale)))
    };
    let by_x = |slope| vec![slope, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.25];
    assert_eq!(rows(4.0, Ok(()))[1], (by_x(1.0), vec![2.0, 0.0, -0.125]));
    assert_eq!(
        rows(0.0, Err(Obstacle::NotFinite))[0],
        (by_x(f64::INFINITY), vec![0.0, 0.0, -0.125])
    );
}

#[test]
fn a_static_jacobian_allocates_nothing_and_checks_its_slice() {
    let mut entries = [7.0; 12];
    let run = |entries: &mut [f64]| roots::jacobian_into([4.0, 1.0, 2.0], 4.0, entries);
    let message = crate::panic_message(|| _ = run(&mut [7.0; 11]));
    assert_eq!(message, "the Jacobian of `roots` has shape [3, 4], but its slice has shape [11]");
    for skipped in [0, super::ALL_SETS] {
        let bytes = on_trial(skipped, || crate::memory::bytes(|| run(&mut entries))).0;
        assert_eq!((bytes, &entries[..4]), ([0; 3], &[1.0, 0.0, 0.0, 2.0][..]));
    }
}

/// Newton's method, with each kind of jump.
#[differentiable(order = 2)]
fn settled(x: &[f64]) -> f64 {
    let (mut total, mut k) = (0.0, 0);
    while k < x.len() {
        let (square, mut root) = (1.5 + x[k] * x[k] + 0.1 * total, 1.0_f64);
        k += 1;
        if k == 2 {
            continue;
        }
        for _ in 0..50 {
            let step = (root * root - square) / (2.0 * root);
            root -= step;
            if step.abs() < 1e-14 {
                break;
            }
            if root > 2.5 {
                return total * root.sin();
            }
        }
        total += root.ln().powf(1.5 + x[0]) + x[k - 1].atan2(root).tanh();
    }
    total * total
}

#[test]
fn second_order_passes_through_loops_that_end_early() {
    for x in [noise(5), [noise(10), vec![3.0, 0.1]].concat()] {
        let expected = differences(settled::grad, &x);
        for hessian in each_set(Ok(()), || settled::hessian(&x)) {
            assert_close(hessian.as_slice().unwrap(), &expected, 1e-6);
        }
        assert_eq!(products(settled::grad, settled::hvp, &x), 0);
    }
}

#[differentiable(order = 2)]
fn mixture(x: &[f64]) -> f64 {
    let (means, data) = x.split_at(6);
    let widths: Vec<f64> = means.iter().map(|it| it.exp()).collect();
    let (mut total, mut spread, mut terms) = (x[0] * x[1], 0.0, vec![0.0; means.len()]);
    for point in data {
        for k in 0..means.len() {
            terms[k] = -((point - means[k]) / widths[k]).powi(2);
        }
        total -= terms.iter().map(|it| it.exp()).sum::<f64>().ln();
        if *point > 0.1 {
            spread += (point * x[2]).cos().max(0.99);
        }
    }
    total * spread.sqrt()
}

#[test]
fn a_product_with_the_hessian_runs_its_sums_in_lanes() {
    let has_lanes = on_trial(0, || mixture::grad(&noise(80))).1 == Some(Ok(()));
    assert_eq!(products(mixture::grad, mixture::hvp, &noise(80)), usize::from(has_lanes));
    assert_eq!(products(mixture::grad, mixture::hvp, &noise(12)), 0);
}

#[differentiable(order = 2)]
fn softplus(x: f64, scale: f64) -> f64 {
    (x.max(0.0) + (-x.abs()).exp().ln_1p()) + scale.ln() + 1.0 / scale
}

#[test]
fn a_kink_or_a_far_range_is_left_to_the_record() {
    let hvp = |x, scale, direction| on_trial(0, || softplus::hvp(x, scale, direction));
    assert_eq!(hvp(0.0, 1.0, (1.0, 1.0)), ((0.25, 1.0), Some(Err(Obstacle::NotFinite))));
    let ((_, curvature), outcome) = hvp(1.0, 1e200, (0.0, 1e300));
    assert_close(&[curvature], &[-1e-100], 1e-14);
    assert!(outcome.unwrap().is_err());
}

#[differentiable(order = 2)]
fn field(x: &[f64; 2], charge: f64) -> [f64; 2] {
    let size = x.iter().map(|it| it * it).sum::<f64>().sqrt().powi(2);
    [charge * size * x[0].cos(), (x[0] * x[1]).exp() / charge]
}

#[differentiable(forward)]
fn nested(x: [f64; 2], charge: f64) -> [f64; 3] {
    let (value, (slope, by_charge)) = field::value_and_grad(&x, charge);
    let (_, tangent) = field::jvp(&x, charge, (&[x[1], slope[0]], charge));
    [value[0] * slope[1], by_charge * tangent[0], tangent[1] + slope[0]]
}

#[test]
fn nested_entry_points_run_the_kernel_again_in_each_sweep() {
    // At the origin the kernel gives up, and a record is made after all.
    for (x, outcome) in [([0.3, -0.7, 1.5], Ok(())), ([0.0, 0.0, 1.5], Err(Obstacle::NotFinite))] {
        let (point, direction) = ([x[0], x[1]], [0.5, 2.0, -1.0]);
        let expected = differences(|x| nested([x[0], x[1]], x[2]).to_vec(), &x);
        for (_, tangent) in each_set(outcome, || nested::jvp(point, x[2], ([0.5, 2.0], -1.0))) {
            assert_close(&tangent, &times(&expected, &direction), 1e-5);
        }
        for (_, gradient) in each_set(outcome, || nested::vjp(point, x[2], [0.0, 0.0, 1.0])) {
            assert_close(&flat(&gradient), &expected[6..], 1e-5);
        }
    }
}

#[derive(Clone, Copy)]
enum Inner {
    Forward,
    Reverse,
}

#[differentiable(forward)]
mod descent {
    use super::Inner;
    use std::array;

    fn length<const N: usize>(v: [f64; N]) -> f64 {
        v.iter().map(|it| it * it).sum::<f64>().sqrt()
    }

    #[differentiable(order = 2)]
    fn cost(x: &[f64; 2], power: i32, pull: f64) -> f64 {
        (x[0] - pull.sin()).powi(power) + (x[1] * pull).cosh() / (2.0 + x[0].abs())
    }

    #[differentiable(wrt(pull))]
    pub fn least(pull: f64, inner: Inner) -> [f64; 2] {
        let mut x = [0.3, 0.4];
        loop {
            let slope: [f64; 2] = match inner {
                Inner::Reverse => cost::grad(&x, 2, pull).0,
                Inner::Forward => array::from_fn(|i| {
                    cost::jvp(&x, 2, pull, (&[f64::from(i == 0), f64::from(i == 1)], 0.0)).1
                }),
            };
            if length(slope) < 0.05 {
                return [x[0], cost::value_and_grad(&x, 4, pull).1.1];
            }
            x = array::from_fn(|i| x[i] - 0.3 * slope[i]);
        }
    }
}

#[test]
fn a_kernel_has_the_nested_entry_points_that_it_sees() {
    for inner in [Inner::Forward, Inner::Reverse] {
        let expected = differences(|x| descent::least(x[0], inner).to_vec(), &[1.2]);
        let bytes = crate::memory::bytes(|| descent::least::jvp(1.2, inner, 1.0));
        for (value, tangent) in each_set(Ok(()), || descent::least::jvp(1.2, inner, 1.0)) {
            assert_eq!((value, bytes), (descent::least(1.2, inner), [0; 3]));
            assert_close(&tangent, &expected, 1e-7);
        }
    }
}

#[differentiable(forward)]
mod guarded {
    #[differentiable(order = 2)]
    fn entropy(x: f64) -> f64 {
        assert!(x > 0.0);
        x * x.ln()
    }

    pub fn climbed(x: f64, steps: usize) -> f64 {
        (0..steps).fold(x, |height, _| height + entropy::grad(x))
    }
}

#[test]
fn a_nested_entry_point_stays_in_its_loop() {
    assert_eq!(each_set(Ok(()), || guarded::climbed::jvp(-1.0, 0, 1.0))[0], (-1.0, 1.0));
    assert_eq!(each_set(Ok(()), || guarded::climbed::jvp(1.0, 2, 1.0))[0], (3.0, 3.0));
}

#[differentiable(forward)]
fn trail(x: &[f64]) -> Vec<f64> {
    const RATE: f64 = 0.5;
    let (mut ends, table) = (vec![], [[x[0]; 5]; 5]);
    let table: [[f64; 5]; 5] =
        std::array::from_fn(|i| std::array::from_fn(|j| table[j][i] * x[(i + j) % x.len()]));
    let mut states = vec![table[4][3]];
    for at in 1..x.len() {
        states.push(states[at - 1] * RATE + x[at].sin() * table[0][1]);
    }
    ends.extend_from_slice(&states);
    ends
}

#[test]
fn a_vector_grows_from_any_start() {
    let x = noise(4);
    for entries in each_set(Ok(()), || Vec::from_iter(trail::jacobian(&x))) {
        assert_close(&entries, &differences(trail, &x), 1e-7);
    }
}

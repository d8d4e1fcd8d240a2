//! Iterator chains with closures, which become loops.

// `last` is under test.
#![allow(clippy::double_ended_iterator_last)]

use crate::support::match_differences;
use pullback::prelude::*;
use std::cell::RefCell;
use std::iter;

#[differentiable]
fn sums_and_products(x: &[f64]) -> f64 {
    let squares: f64 = x.iter().map(|v| v * v).sum();
    let dot = x.iter().zip(&x[1..]).map(|(a, b)| a * b).sum::<f64>();
    squares * dot + x.iter().product::<f64>() + (0..3).map(|i| x[i] * x[5 - i]).sum::<f64>()
}

#[differentiable]
fn folds(x: &[f64]) -> f64 {
    let horner = x.iter().rfold(0.5, |sum, c| sum * x[0] + c);
    let (low, high) =
        x.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
    horner + low * high + x.iter().copied().map(f64::sin).fold(0.0, f64::hypot)
}

#[differentiable]
fn positions_after_stages(x: &[f64]) -> Vec<f64> {
    let kept = x.iter().filter(|v| **v > -1.0).enumerate().skip(1).step_by(2);
    kept.map(|(rank, v)| v * x[rank]).collect()
}

#[differentiable]
fn stages_that_stop(x: &[f64]) -> Vec<f64> {
    let head = x.iter().map(|v| 2.0 * v).take_while(|v| *v < 4.0).take(3);
    let tail = x.iter().skip_while(|v| **v < 1.0).map_while(|v| (*v > -2.0).then(|| v.exp()));
    head.chain(iter::once(x[0] * x[1])).chain(tail).collect()
}

#[differentiable]
fn running_state(x: &[f64]) -> Vec<f64> {
    x.iter()
        .scan(1.0, |level, v| {
            *level = 0.5 * *level + v;
            Some(*level * v)
        })
        .filter_map(|v| if v > 0.0 { Some(v.ln()) } else { None })
        .collect::<Vec<_>>()
}

#[differentiable]
fn nested(x: &[f64]) -> Vec<f64> {
    let rows: Vec<Vec<f64>> =
        x.chunks(2).map(|row| row.iter().map(|v| v * row[0]).collect()).collect();
    let mut all: Vec<f64> = x[..2].iter().flat_map(|a| x[3..].iter().map(move |b| a * b)).collect();
    all.extend(rows.iter().flatten().map(|v| v.cos()));
    all
}

#[differentiable]
fn mapped_sides(x: &[f64]) -> Vec<f64> {
    let (a, b): (Vec<f64>, Vec<f64>) =
        x.iter().map(|v| v.sin()).zip(x.iter().map(|v| v * v).rev()).unzip();
    iter::zip(a, b).map(|(a, b)| a * b).collect()
}

#[differentiable]
fn choices(x: &[f64]) -> Vec<f64> {
    vec![
        *x.iter().max_by(|a, b| a.total_cmp(b)).unwrap(),
        x.iter().map(|v| v * v).min_by(f64::total_cmp).unwrap(),
        x.iter().copied().reduce(|a, b| a * b + 1.0).unwrap_or(0.0),
        x.iter().find(|v| **v < 0.0).map_or(0.0, |v| v * x[0]),
        x.windows(2).find_map(|w| (w[0] < w[1]).then(|| w[1] / w[0])).unwrap_or_else(|| x[0]),
        x.iter().map(|v| v.exp()).filter(|v| *v < 3.0).last().unwrap(),
    ]
}

#[differentiable]
fn writes(x: &[f64]) -> Vec<f64> {
    let mut out = vec![1.0; x.len()];
    let mut count = 0.0;
    out.iter_mut().zip(x).for_each(|(o, v)| {
        count += v;
        *o *= count;
    });
    for o in out.iter_mut().filter(|o| **o < 0.0) {
        *o *= x[2];
    }
    out
}

#[differentiable]
fn sorted_and_drained(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    v.sort_by(f64::total_cmp);
    v[1..].sort_by(|a, b| (a - x[0]).abs().total_cmp(&(b - x[0]).abs()));
    v.drain(..1);
    let middle: f64 = v.drain(1..3).map(|e| e * e).sum();
    for e in v.clone().drain(2..) {
        v[0] *= e;
    }
    v.push(middle);
    v
}

#[differentiable]
fn fills_a_constant_buffer(x: &[f64]) -> f64 {
    let mut buffer = [0.0; 2];
    buffer.iter_mut().for_each(|v| *v = x[0]);
    buffer[1] * x[1]
}

#[differentiable]
fn jumps_out_of_a_chain(x: &[f64]) -> f64 {
    let mut total = 0.0;
    'all: for v in x.iter().map(|v| v * x[0]) {
        if v < -1.0 {
            continue;
        }
        for w in x.iter().filter(|w| **w > 0.5) {
            total += v * w;
            if total > 6.0 {
                break 'all;
            }
            if *w > 2.0 {
                break;
            }
        }
    }
    total
}

#[differentiable]
fn generated(x: &[f64]) -> f64 {
    let orbit: f64 = iter::successors(Some(x[0]), |v| Some(v.cos() * x[1])).take(5).sum();
    let mut state = x[2];
    let series = iter::from_fn(|| {
        state *= x[3];
        Some(state)
    });
    orbit * series.take(3).sum::<f64>()
}

#[differentiable]
fn named_closures(x: &[f64]) -> f64 {
    let scale = x[0];
    let bump = |t: f64| -> f64 {
        if t < 0.0 {
            return t * scale;
        }
        (-scale * t).exp()
    };
    let twice = |t| bump(bump(t));
    let mut memory = 0.5;
    let mut feed = |v: f64| {
        memory = memory * v + bump(v);
        memory
    };
    let fed = feed(x[1]) - feed(x[2]);
    fed * twice(x[3]) + x.iter().copied().map(bump).sum::<f64>() + memory
}

#[differentiable]
fn checked(v: f64) -> Result<f64, u8> {
    if v > 0.0 { Ok(v.sqrt()) } else { Err(1) }
}

#[differentiable]
fn errors(x: &[f64]) -> f64 {
    let first =
        checked(x[0]).map_err(|code| format!("code {code}")).unwrap_or_else(|_| x[1] * x[1]);
    first
        * x.first()
            .and_then(|v| checked(*v).ok())
            .filter(|v| *v < 1.0)
            .map_or_else(|| x[2], |v| v * v * v)
}

match_differences!(
    sums_and_products,
    folds,
    positions_after_stages,
    stages_that_stop,
    running_state,
    nested,
    mapped_sides,
    choices,
    writes,
    sorted_and_drained,
    fills_a_constant_buffer,
    jumps_out_of_a_chain,
    generated,
    named_closures,
    errors,
);

#[differentiable(wrt(x))]
fn logged(x: &[f64], log: &RefCell<Vec<(char, usize)>>) -> f64 {
    let note = |stage: char, at: usize| log.borrow_mut().push((stage, at));
    (0..x.len())
        .inspect(|&i| note('a', i))
        .filter(|i| i % 2 == 0)
        .map(|i| {
            note('b', i);
            x[i] * x[i]
        })
        .take(2)
        .sum()
}

#[test]
fn stages_run_lazily_and_in_order() {
    let (plain, differentiated) = (RefCell::default(), RefCell::default());
    let x = [1.0, 2.0, 3.0, 4.0, 5.0];
    logged(&x, &plain);
    assert_eq!(logged::grad(&x, &differentiated), [2.0, 0.0, 6.0, 0.0, 0.0]);
    assert_eq!(*plain.borrow(), [('a', 0), ('b', 0), ('a', 1), ('a', 2), ('b', 2)]);
    assert_eq!(differentiated, plain);
}

#[differentiable]
fn extremes(x: &[f64]) -> f64 {
    x.iter().max_by(|a, b| a.total_cmp(b)).unwrap()
        + 2.0 * x.iter().min_by(|a, b| a.total_cmp(b)).unwrap()
}

#[test]
fn a_tie_follows_the_element_that_rust_picks() {
    assert_eq!(extremes::grad(&[1.0, 1.0, 1.0]), [2.0, 0.0, 1.0]);
}

#[differentiable]
fn total(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[test]
fn an_empty_sum_has_the_bits_of_the_standard_one() {
    assert_eq!(total::value_and_grad(&[]).0.to_bits(), total(&[]).to_bits());
}

fn times() -> impl Iterator<Item = f64> {
    (1..4).map(f64::from)
}

#[differentiable]
fn over_a_helpers_iterator(x: f64) -> f64 {
    let squares = times().map(|t| (t * x).powi(2));
    let product: f64 = times().map(|t| t * x).product();
    squares.sum::<f64>() + product
}

#[test]
fn a_total_may_start_from_a_plain_helper() {
    assert_eq!(over_a_helpers_iterator::grad(2.0), 56.0 + 72.0);
}

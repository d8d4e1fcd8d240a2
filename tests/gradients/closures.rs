//! Closures, function paths and lazy chains that are written out where they are used.

use crate::support::match_differences;
use pullback::prelude::*;
use std::iter;

#[differentiable]
fn shadowed_captures(x: &[f64]) -> f64 {
    let scale = x[0];
    let scaled = |v: f64| v * scale;
    let squares = x.iter().map(|v| v * v * scale);
    let scale = x[1].exp();
    let x = [scaled(scale), x[2]];
    x.iter().map(|&scale| scaled(scale)).sum::<f64>() * squares.sum::<f64>() + scale
}

struct Count {
    at: usize,
}

#[differentiable]
fn shadowed_in_shorthand(x: &[f64]) -> f64 {
    let at = 1;
    let times = |v: f64| v * x[at];
    let Count { at } = Count { at };
    let at = at + 1;
    let next = Count { at };
    times(x[at] * x[next.at + 1])
}

#[differentiable]
fn beside_imports(x: &[f64]) -> f64 {
    let wave = |t: f64| (t * x[0]).sin();
    use std::f64::consts::E;
    let inner = {
        use std::f64::consts::PI;
        wave(PI * x[1])
    };
    inner * wave(E)
}

#[differentiable]
fn cube(v: f64) -> f64 {
    v * v * v
}

#[differentiable]
fn paths_and_aliases(x: &[f64]) -> f64 {
    let (first, activation) = (x[0], x[1]);
    let power = cube;
    let squash: fn(f64) -> f64 = f64::tanh;
    let shift = |v: f64| v + first;
    let lent = &shift;
    power(activation) + x.iter().copied().map(power).map(squash).map(lent).sum::<f64>()
}

#[differentiable]
fn moved_copies(x: &[f64]) -> f64 {
    let mut scale = x[0];
    let times = move |t: f64| t * scale;
    scale *= x[1];
    let mut level = x[2];
    let mut smooth = move |v: f64| {
        level = 0.5 * level + v;
        level
    };
    let running: f64 = x
        .iter()
        .map(move |v| {
            scale *= v;
            scale
        })
        .sum();
    let mut count = x[5];
    let counting = move |v: &f64| {
        count += 1.0;
        count * v
    };
    let twice = x.iter().map(counting).sum::<f64>() * x[1..].iter().map(counting).sum::<f64>();
    twice + times(scale) + smooth(x[3]) * smooth(x[4]) + level * running
}

#[differentiable]
fn root(v: f64) -> Result<f64, String> {
    if v > 0.0 { Ok(v.sqrt()) } else { Err("negative".to_string()) }
}

#[differentiable]
fn question_marks(x: &[f64]) -> f64 {
    let ratio = |at: usize| Some(x.get(at)? / x.get(at + 2)?);
    let both = |a: f64, b: f64| -> Result<f64, String> { Ok(root(a)? * root(b)?) };
    (0..6).filter_map(ratio).sum::<f64>() + both(x[0], x[2]).unwrap_or(x[1])
}

#[differentiable]
fn flat_maps(x: &[f64]) -> Vec<f64> {
    let scale = x[5];
    x.chunks(2)
        .flat_map(|pair| {
            let scale = pair[0].sin();
            pair.iter().map(move |v| v * scale)
        })
        .flat_map(|v| [v, v * scale])
        .flat_map(|x| (1..3).flat_map(move |k| iter::once(x.powi(k))))
        .map(|v| v * scale * x[0])
        .collect()
}

#[differentiable]
fn closures_that_make_chains(x: &[f64]) -> f64 {
    let column = |at: usize| x.iter().skip(at).step_by(2).map(|v| v.sin());
    let power = |n: i32| move |v: f64| v.powi(n) * x[0];
    let (last, square) = (x[5], 2);
    let square = power(square);
    let odd = column(1);
    let dot: f64 = column(0).zip(column(1)).map(|(a, b)| a * b).sum();
    dot * odd.product::<f64>() + square(last)
}

#[differentiable]
fn doubled(x: &[f64]) -> Vec<f64> {
    x.iter().map(|v| 2.0 * v).collect()
}

#[differentiable]
fn arguments_are_evaluated_first(x: &[f64]) -> f64 {
    let (mut last, mut total) = (x[0], 0.0);
    for v in x[1..].iter().copied().chain(iter::once(last)) {
        total += v * last;
        last = v;
    }
    let mut v = x.to_vec();
    total += (0..v.len()).fold(v.pop().unwrap(), |sum, i| sum * x[i]);
    let mut count = 2;
    let head = x.iter().take(count).map(|v| v.exp());
    count += 1;
    let sines = doubled(x).into_iter().map(f64::sin);
    let drained = v.drain(..count).map(|v| v * v);
    let pairs: f64 = doubled(x).iter().zip(doubled(&x[1..])).map(|(a, b)| a * b).sum();
    total + head.sum::<f64>() * sines.sum::<f64>() + drained.sum::<f64>() + pairs
}

#[differentiable]
fn borrowed_temporaries(x: &[f64]) -> f64 {
    let largest = *doubled(x).iter().max_by(|a, b| a.total_cmp(b)).unwrap();
    let halves: Vec<f64> = doubled(x).chunks(3).map(|part| part.iter().sum::<f64>()).collect();
    largest * doubled(x).iter().sum::<f64>() + [x[0], halves[1]].iter().product::<f64>()
}

match_differences!(
    borrowed_temporaries,
    shadowed_captures,
    shadowed_in_shorthand,
    beside_imports,
    paths_and_aliases,
    moved_copies,
    question_marks,
    flat_maps,
    closures_that_make_chains,
    arguments_are_evaluated_first,
);

#[test]
fn all_calls_of_a_closure_share_the_type_of_a_parameter() {
    #[differentiable]
    fn scaled(x: f64, sizes: &std::collections::VecDeque<u64>) -> f64 {
        let squared = |n| x * (n * n) as f64;
        squared(sizes[0]) + squared(100_000)
    }
    assert_eq!(scaled::value_and_grad(0.5, &[2].into()), (5_000_000_002.0, 10_000_000_004.0));
}

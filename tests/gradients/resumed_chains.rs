//! Chains that give one item at a time: a side of `zip`, and an iterator in a `mut` variable.

use crate::support::match_differences;
use pullback::prelude::*;
use std::iter;

#[differentiable]
fn zips(x: &[f64]) -> Vec<f64> {
    let positive = x.iter().filter(|v| **v > 0.0);
    let mut all: Vec<f64> = positive.clone().zip(x).map(|(a, b)| a * b).collect();
    all.extend(x.iter().zip(positive.clone().skip(1)).map(|(a, b)| a * b.exp()));
    all.extend(positive.zip(1..).map(|(v, n)| v.powi(n)));
    let sums = x.iter().scan(0.0, |sum, v| {
        *sum += v;
        Some(*sum)
    });
    let orbit = iter::successors(Some(x[0]), |v| Some(v.cos()));
    all.extend(sums.zip(orbit).map(|(a, b)| a * b));
    let pairs = x.chunks(3).flat_map(|part| part.iter().map(move |v| v * part[0]));
    all.extend(pairs.clone().zip([1.0, -2.0, 3.0]).map(|(a, b)| a * b));
    all.extend(x.iter().rev().zip(pairs).map(|(a, b)| a * b));
    all.extend(x.iter().zip(iter::once(x[1]).chain(x.to_vec())).map(|(a, b)| a * b));
    all
}

#[differentiable]
fn zips_that_write(x: &[f64]) -> Vec<f64> {
    let mut out = x.to_vec();
    for (v, slot) in x.iter().filter(|v| **v > 0.0).zip(out.iter_mut()) {
        *slot *= v;
    }
    for (slot, v) in out.iter_mut().zip(x.iter().skip_while(|v| **v < 1.0)) {
        *slot += v * v;
    }
    out.iter_mut().enumerate().filter(|(at, _)| at % 2 == 0).for_each(|(at, v)| *v *= x[at]);
    for (slot, v) in out.iter_mut().zip(x).skip_while(|&(_, v)| *v < 1.0) {
        *slot *= v;
    }
    out
}

#[differentiable]
fn cycles(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<f64> = x[..2].iter().map(|v| v * v).cycle().skip(1).take(4).collect();
    all.extend(x.iter().zip(x[..4].iter().skip(1).cycle()).map(|(a, b)| a * b));
    all.extend(x.iter().zip(vec![1.0, -1.0].into_iter().cycle()).map(|(a, b)| a * b));
    all.extend(x.iter().zip(x[1..5].iter().copied().cycle()).map(|(a, b)| a * b));
    all.extend(x[..0].iter().cycle());
    all
}

#[differentiable]
fn reversals(x: &[f64]) -> Vec<f64> {
    let sines = x.iter().map(|v| v.sin());
    let mut all: Vec<f64> = sines.clone().enumerate().rev().map(|(i, v)| v * x[i / 2]).collect();
    all.extend(sines.clone().skip(1).take(4).step_by(2).rev());
    all.extend(sines.zip(x[2..].iter().map(|v| v * v)).rev().map(|(a, b)| a * b));
    all.extend(x.chunks(4).flat_map(|part| part.iter().map(|v| v.exp())).rev());
    all
}

#[differentiable]
fn by_hand(x: &[f64]) -> Vec<f64> {
    let mut items = x.iter();
    items.next();
    let first = *items.next().unwrap();
    let pair: f64 = items.by_ref().take(2).product();
    let mut all = vec![first * pair];
    for v in items {
        all.push(v * first);
    }
    let mut squares = x.iter().map(|v| v * v).filter(|v| *v > 0.2).enumerate();
    while let Some((at, a)) = squares.next() {
        let Some((_, b)) = squares.next() else { break };
        all.push(a * b * x[at]);
    }
    let mut backwards = x.windows(2).rev().step_by(2);
    let mut next = || backwards.next().unwrap()[0];
    all.push(next() / next().exp());
    let mut owned = all.clone().into_iter();
    for v in &mut owned {
        if v > 0.0 {
            break;
        }
    }
    all.push(owned.map(f64::sin).sum());
    all
}

#[differentiable]
fn merged(x: &[f64]) -> Vec<f64> {
    let mut left = x[..3].iter().copied().peekable();
    let mut right = x[3..].iter().map(|v| 0.9 * v).peekable();
    let mut all = Vec::new();
    while let (Some(&a), Some(&b)) = (left.peek(), right.peek()) {
        all.push(if a < b { left.next().unwrap() * b } else { right.next().unwrap() });
    }
    while let Some(v) = left.next_if(|v| *v > 0.0) {
        all.push(v.ln());
    }
    all.extend(left.chain(right));
    all
}

#[differentiable]
fn past_a_stop(x: &[f64]) -> f64 {
    let head = x.iter().map(|v| v * v).take_while(|v| *v < 3.0);
    let mut joined = head.chain(x.iter().copied().step_by(2));
    let mut unfused = x.iter().scan(0.0, |sum, v| {
        *sum += v;
        (*v > 0.0).then_some(*sum)
    });
    let mut total = 0.0;
    for _ in 0..7 {
        total = 0.5 * total + joined.next().unwrap_or(x[0]) * unfused.next().unwrap_or(x[1]);
    }
    total
}

#[differentiable]
fn source_changes_later(x: &[f64]) -> f64 {
    let (mut rest, mut start) = (x, 1);
    let (mut first, mut second) = (rest.iter(), x[start..].iter().map(|v| v.sin()));
    rest = &x[3..];
    start += 2;
    first.next().unwrap() * second.nth(1).unwrap() * rest[0] * x[start] * second.count() as f64
}

match_differences!(
    past_a_stop,
    source_changes_later,
    zips,
    zips_that_write,
    cycles,
    reversals,
    by_hand,
    merged
);

#[differentiable(wrt(x))]
fn logged(x: &[f64], log: &mut Vec<usize>, other: &mut Vec<usize>) -> f64 {
    let mut counted = (0..x.len()).map(|i| {
        log.push(i);
        x[i] * x[i]
    });
    let first = counted.next().unwrap();
    let kept = (0..x.len()).filter(|i| i % 2 == 0).map(|i| {
        other.push(i);
        x[i]
    });
    first + kept.zip(counted.by_ref().take(2)).map(|(a, b)| a * b).sum::<f64>()
}

#[test]
fn a_resumed_chain_makes_only_the_items_that_rust_would() {
    let x = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let [mut plain, mut differentiated] = [(); 2].map(|()| (Vec::new(), Vec::new()));
    logged(&x, &mut plain.0, &mut plain.1);
    let gradient = logged::grad(&x, &mut differentiated.0, &mut differentiated.1);
    assert_eq!(gradient, [6.0, 4.0, 27.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(plain, (vec![0, 1, 2], vec![0, 2, 4]));
    assert_eq!(differentiated, plain);
}

#[differentiable]
fn stepped(x: &[f64]) -> f64 {
    let mut items = x.iter().copied();
    let mut total = 0.0;
    while let (Some(a), Some(b)) = (items.next(), items.next()) {
        total += a * b;
    }
    total
}

#[test]
fn a_step_does_not_depend_on_the_length() {
    let x = vec![2.0; 400_000];
    assert_eq!(stepped::grad(&x), x);
}

//! The less common sources and consumers, and the methods of `Vec` and `Option` with closures.

// These spellings are under test.
#![allow(clippy::map_flatten, clippy::from_iter_instead_of_collect)]

use crate::support::match_differences;
use pullback::prelude::*;
use std::array;
use std::iter::{self, once, repeat, successors, zip};

#[differentiable]
fn imported_sources(x: &[f64]) -> Vec<f64> {
    let mut level = x[0];
    let decay = iter::repeat_with(|| {
        level *= x[1];
        level
    });
    let mut all: Vec<f64> = once(x[2]).chain(decay.take(2)).chain(iter::empty()).collect();
    all.extend(successors(Some(x[3]), |v| Some(v.sin())).take(3));
    all.extend(iter::repeat_n(x[4], 2).fuse());
    all.extend(zip(repeat(x[5]), x).map(|(a, b)| a * b));
    for (a, b) in zip(x, &x[1..]) {
        all.push(a * b);
    }
    all
}

#[differentiable]
fn chunks_from_the_back(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<f64> = x.rchunks(4).map(|part| part[0] * part[part.len() - 1]).collect();
    all.extend(x.rchunks_exact(4).map(|part| part[1].exp()));
    all.rchunks_mut(2).rev().for_each(|part| part[0] *= x[0]);
    all
}

#[differentiable]
fn searches(x: &[f64]) -> Vec<f64> {
    let rank = |v: f64| (v * 2.9 + 0.01) as i32;
    let mut seen = 0.0;
    let found = x.iter().any(|v| {
        seen += v * v;
        *v > 1.5
    });
    vec![
        x.iter().map(|v| v.sin()).nth(2).unwrap(),
        x.iter().map(|v| v.cos()).next_back().unwrap(),
        *x.iter().rfind(|v| **v < 0.0).unwrap(),
        *x.iter().max_by_key(|v| rank(**v)).unwrap(),
        x.iter().enumerate().min_by_key(|(at, _)| at % 3).map_or(0.0, |(_, v)| v * v),
        if found { seen } else { -seen },
    ]
}

#[differentiable]
fn partitions(x: &[f64]) -> Vec<f64> {
    let (mut high, low): (Vec<f64>, Vec<f64>) = x.iter().partition(|v| **v > 0.5);
    let (odd, _): (Vec<_>, Vec<_>) = x.iter().map(|v| v * v).partition(|v| *v > 1.0);
    high.extend(low.into_iter().chain(odd));
    high
}

#[differentiable]
fn root(v: f64) -> Result<f64, String> {
    if v > -1.5 { Ok((v + 1.5).sqrt()) } else { Err("too low".to_string()) }
}

#[differentiable]
fn roots(x: &[f64]) -> Result<Vec<f64>, String> {
    x.iter().map(|v| root(*v)).collect()
}

#[differentiable]
fn short_circuits(x: &[f64]) -> Vec<f64> {
    let total: Option<f64> = x.iter().map(|v| root(*v).ok()).sum();
    let product = x.iter().map(|v| root(*v)).product::<Result<f64, _>>();
    let some = x[..2].iter().map(|v| root(*v).ok()).collect::<Option<Vec<_>>>();
    let folded = x.iter().try_fold(1.0, |a, v| (*v > -2.0).then(|| a * v + 1.0));
    let checked: Result<f64, String> = x.iter().try_fold(0.0, |a, v| Ok(a * v + root(*v)?));
    let mut partial = 0.0;
    let _ = x.iter().try_for_each(|v| {
        partial += root(*v).ok()?;
        Some(())
    });
    let mut all = roots(x).unwrap_or_default();
    all.extend([total.unwrap_or(x[0]), product.unwrap_or(x[1]), some.unwrap()[1]]);
    all.extend([folded.unwrap_or(x[2]), checked.unwrap_or(x[3]), partial]);
    all
}

#[differentiable]
fn other_collections(x: &[f64]) -> f64 {
    let boxed: Box<[f64]> = x.iter().map(|v| v * v).collect();
    boxed[1] * Vec::from_iter(x.iter().map(|v| v.sin()))[2]
}

#[differentiable]
fn transposed(rows: [[f64; 3]; 2]) -> [[f64; 2]; 3] {
    array::from_fn(|i| array::from_fn(|j| rows[j][i]))
}

#[differentiable]
fn arrays(x: &[f64]) -> f64 {
    let [a, b, c] = std::array::from_fn(|i| x[i] * x[i + 1]);
    let tail = array::from_fn::<f64, 3, _>(|i| x[i + 3].exp());
    transposed([[a, b, c], tail]).iter().map(|[p, q]| p * q).sum()
}

#[differentiable]
fn gap(a: f64, b: f64) -> f64 {
    (a - b).abs()
}

#[differentiable]
fn rearranged(x: &[f64]) -> Vec<f64> {
    let centre = 0.93 * x[3];
    let mut v = x.to_vec();
    v.sort_unstable_by(|a, b| gap(*a, centre).total_cmp(&gap(*b, centre)));
    v.retain(|e| gap(*e, centre) < 2.85);
    let mut keyed: Vec<(usize, f64)> = v.iter().enumerate().map(|(at, e)| (at % 3, *e)).collect();
    keyed.sort_by_key(|pair| pair.0);
    keyed.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 *= next.1;
        }
        same
    });
    v.retain_mut(|e| {
        *e *= centre;
        *e > 0.0
    });
    v.extend(keyed.iter().map(|pair| pair.1));
    v
}

#[differentiable]
fn refilled(x: &[f64]) -> Vec<f64> {
    let (mut v, mut at) = (vec![0.0; 3], 0);
    v.fill_with(|| {
        at += 1;
        x[at] * x[0]
    });
    v.resize_with(5, || x[4]);
    v.dedup();
    v.dedup_by_key(|e| *e > 0.0);
    v
}

#[differentiable]
fn remainders(x: &[f64]) -> f64 {
    let (mut blocks, fives) = (x.chunks_exact(4), x.chunks_exact(5));
    let mut total = fives.remainder()[0];
    for block in &mut blocks {
        total *= block[0] * block[3];
    }
    total * blocks.remainder().iter().product::<f64>() + fives.map(|block| block[4]).sum::<f64>()
}

#[differentiable]
fn below(limit: f64, first: Option<f64>, second: Option<f64>) -> f64 {
    let both = first.filter(|v| *v < limit).zip(second);
    both.unwrap_or((limit, 2.0)).0 * both.unwrap_or((1.0, limit)).1
}

#[differentiable]
fn one() -> f64 {
    1.0
}

#[differentiable]
fn options(x: &[f64]) -> Vec<f64> {
    let positive = |v: f64| (v > 0.0).then_some(v);
    let mut cache = positive(x[0]);
    *cache.get_or_insert_with(|| x[1] * x[1]) *= x[2];
    let mut other = positive(x[1]);
    let kept = *other.get_or_insert(x[3]);
    vec![
        cache.unwrap() * kept,
        below(x[2], cache, other),
        root(x[2]).ok().xor(None).filter(|v| *v < 1.6).unwrap_or(x[1]),
        positive(x[0]).zip(x.last()).map_or(0.0, |(a, b)| a * b),
        positive(x[0]).xor(positive(x[1])).unwrap_or_else(one),
        x.first().map(|v| positive(*v)).flatten().unwrap_or(0.0),
        positive(x[2])
            .ok_or(0_u8)
            .map(|v| v * v)
            .and_then(|v| positive(v - 1.0).ok_or(1))
            .map_or(x[4], f64::ln),
    ]
}

#[differentiable(order = 2)]
fn collected_at_two_depths(x: &[f64]) -> Vec<f64> {
    x.chunks(3)
        .flat_map(|row| std::iter::once(row[0] * row[1]).chain(row.iter().map(|v| v * v)))
        .collect::<Vec<f64>>()
}

match_differences!(
    collected_at_two_depths,
    imported_sources,
    chunks_from_the_back,
    searches,
    partitions,
    short_circuits,
    other_collections,
    arrays,
    rearranged,
    refilled,
    remainders,
    options,
);

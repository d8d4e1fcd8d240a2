//! Ways of writing user types that cut across several features.

use crate::support::{match_differences, panic_message};
use pullback::prelude::*;
use std::collections::{BTreeMap, VecDeque};
use std::ops::{Add, Mul};

#[derive(Clone, Copy, Differentiable)]
struct Odds(f64);

#[differentiable]
impl Add for Odds {
    type Output = Odds;
    fn add(self, other: Odds) -> Odds {
        Odds(self.0 + self.0 * other.0.exp_m1())
    }
}

#[differentiable]
impl Mul<&Odds> for &Odds {
    type Output = f64;
    fn mul(self, other: &Odds) -> f64 {
        self.0 * other.0.sin()
    }
}

#[differentiable]
impl Odds {
    fn grow(&mut self) -> f64 {
        self.0 *= self.0;
        self.0
    }
}

#[differentiable]
fn combine(a: Odds, b: Odds, by: impl Fn(Odds, Odds) -> Odds) -> Odds {
    by(a, b)
}

#[differentiable]
fn operators_by_name(x: &[f64]) -> Vec<f64> {
    let [a, b] = [x[0], x[1]].map(Odds);
    let all = x.iter().map(|&v| Odds(v)).fold(a, Add::add);
    vec![all.0, combine(a, b, Add::add).0, &a * &b]
}

#[differentiable]
fn write_in_a_predicate(x: &[f64]) -> f64 {
    let mut odds = Some(Odds(x[0]));
    if odds.as_mut().is_some_and(|odds| odds.grow() > 1.0) { odds.unwrap().0 } else { x[1] }
}

#[differentiable]
fn float_methods_on_references_in_a_receiver(x: &[f64]) -> f64 {
    x.iter().map(|v| v.exp()).sum::<f64>().ln() + x.iter().fold(1.0, |s, v| v.mul_add(*v, s)).sqrt()
}

#[derive(Differentiable)]
struct Book {
    prices: BTreeMap<u32, f64>,
    weights: Vec<(usize, f64)>,
    recent: VecDeque<(f64, f64)>,
    links: Vec<(usize, usize)>,
    grid: [[f64; 2]; 2],
}

#[differentiable]
fn book(x: &[f64]) -> Book {
    Book {
        prices: BTreeMap::from([(1, x[0]), (2, x[1])]),
        weights: vec![(1, x[2]), (0, x[0])],
        recent: VecDeque::from(vec![(x[3], x[4])]),
        links: vec![(0, 5), (2, 1)],
        grid: [[x[0], x[1]], [x[2], x[3]]],
    }
}

#[differentiable]
fn pairs_in_fields(x: &[f64]) -> Vec<f64> {
    let (book, mut total) = (book(x), 0.0);
    for (amount, price) in &book.prices {
        total += f64::from(*amount) * price * price;
    }
    for (i, j) in &book.links {
        total += x[*i] * x[*j];
    }
    let weighted = book.weights.iter().map(|(at, weight)| weight * x[*at]).sum();
    vec![total, weighted, book.recent.iter().fold(0.0, |sum, (a, b)| sum + a * b.sin())]
}

#[differentiable]
fn any_chain_over_the_integers_of_a_varied_struct(x: &[f64]) -> f64 {
    let book = book(x);
    let widest = book.links.iter().map(|link| link.0 + link.1).max().unwrap();
    book.grid[1][0] * widest as f64
}

#[differentiable]
fn flattened_borrows_in_lockstep(x: &[f64]) -> Vec<f64> {
    let (mut first, second) = (book(x), book(x));
    for (a, b) in first.grid.iter_mut().flatten().zip(second.grid.iter().rev().flatten()) {
        *a *= b;
    }
    first.grid.concat()
}

#[differentiable]
fn first_row_scaled(rows: &mut [Vec<f64>], by: f64) -> Option<f64> {
    let (_, rest) = rows.split_at_mut(1);
    let row = rest.first_mut()?;
    row[0] *= by;
    Some(row[0] * row[1])
}

#[differentiable]
fn question_mark_on_a_lent_option(x: &[f64]) -> Vec<f64> {
    let mut rows = vec![x.to_vec(), x.to_vec()];
    vec![first_row_scaled(&mut rows, x[2]).unwrap(), rows[1][0]]
}

#[derive(Differentiable)]
struct Cached {
    value: f64,
    cache: f64,
}

#[differentiable]
impl Clone for Cached {
    fn clone(&self) -> Self {
        Cached { value: self.value, cache: 0.0 }
    }
}

#[differentiable]
fn annotated_clone(x: &[f64]) -> f64 {
    let copy = Cached { value: x[0], cache: x[1] }.clone();
    copy.value * (copy.cache + x[2])
}

match_differences!(
    operators_by_name,
    write_in_a_predicate,
    float_methods_on_references_in_a_receiver,
    pairs_in_fields,
    any_chain_over_the_integers_of_a_varied_struct,
    flattened_borrows_in_lockstep,
    question_mark_on_a_lent_option,
    annotated_clone,
);

#[test]
fn a_clone_that_changes_numbers_panics_inside_the_standard_library() {
    // A type that is `Copy` is trusted until then.
    #[derive(Copy, Differentiable)]
    struct Lossy(f64);

    #[allow(clippy::expl_impl_clone_on_copy, clippy::non_canonical_clone_impl)]
    impl Clone for Lossy {
        fn clone(&self) -> Self {
            Lossy(0.0)
        }
    }

    #[derive(Clone, Differentiable)]
    struct Held(Lossy);

    #[differentiable]
    fn cached(x: f64, way: usize) -> f64 {
        let (one, mut all) = (Held(Lossy(x)), Vec::<Held>::new());
        match way {
            0 => all = vec![one; 2],
            1 => all.resize(2, one),
            2 => all.extend_from_slice(&[one]),
            3 => all = [one].to_vec(),
            4 => all = [[one]].concat(),
            5 => all.push(one.clone()),
            _ => {
                all.push(one);
                all.extend_from_within(..);
            }
        }
        all[0].0.0
    }
    for way in 0..7 {
        assert!(panic_message(|| cached::grad(1.0, way)).contains("changes its numbers"));
    }
}

mod foreign {
    pub struct Curve(pub f64);

    impl Curve {
        pub fn at(&self, t: f64) -> f64 {
            (self.0 * t).sin()
        }
    }
}

#[differentiable]
trait CurveRules {
    #[differentiable(wrt(t))]
    fn at(&self, t: f64) -> f64;
}

#[differentiable]
impl CurveRules for foreign::Curve {
    #[differentiable(wrt(t), rule = |curve, t| {
        let slope = -curve.0 * (curve.0 * t).cos();
        (curve.at(t), move |seed| -seed * slope)
    })]
    fn at(&self, t: f64) -> f64 {
        foreign::Curve::at(self, t)
    }
}

#[test]
fn a_foreign_method_keeps_its_name() {
    #[differentiable]
    fn height(t: f64) -> f64 {
        foreign::Curve(2.0).at(t)
    }
    assert_eq!(height::grad(0.5), 2.0 * 1.0_f64.cos());
}

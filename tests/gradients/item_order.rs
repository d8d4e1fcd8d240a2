//! Items come in the function's own order: from the back of an iterator, and among the ties of a sort.

use crate::support::match_differences;
use pullback::prelude::*;

/// Its two ends give different items.
#[derive(Differentiable)]
struct Pincer {
    front: f64,
    back: f64,
    left: usize,
}

#[differentiable(order = 2)]
impl Iterator for Pincer {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.left = self.left.checked_sub(1)?;
        self.front = self.front.cos();
        Some(self.front)
    }
}

#[differentiable(order = 2)]
impl DoubleEndedIterator for Pincer {
    fn next_back(&mut self) -> Option<f64> {
        self.left = self.left.checked_sub(1)?;
        self.back *= self.front;
        Some(self.back)
    }
}

#[differentiable(order = 2)]
fn squares(x: &[f64]) -> impl DoubleEndedIterator<Item = f64> {
    x.iter().map(|v| v * v)
}

#[differentiable(order = 2)]
fn from_the_back(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<f64> = Pincer { front: x[0], back: x[1], left: 3 }.rev().collect();
    let mut both = Pincer { front: x[2], back: x[3], left: 5 };
    all.push(both.next().unwrap() * both.next_back().unwrap());
    all.extend(both.map(f64::sin).rev().take(2));
    all.extend(squares(x).rev().take(4));
    all
}

match_differences!(in_each_mode: from_the_back);

#[derive(Clone, Copy, Differentiable)]
struct Keyed<const N: usize> {
    key: usize,
    floats: [f64; N],
}

#[differentiable]
#[allow(clippy::unnecessary_sort_by)] // That is the method under test.
fn sorted_with_ties<const N: usize>(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<Keyed<N>> =
        (0..x.len()).map(|at| Keyed { key: at * 7 % 3, floats: [x[at]; N] }).collect();
    all.sort_unstable_by_key(|it| it.key);
    let mut lists: Vec<Vec<f64>> =
        all.iter().map(|it| vec![it.floats[0]; 1 + it.key % 2]).collect();
    lists.sort_unstable_by(|a, b| b.len().cmp(&a.len()));
    let mut floats: Vec<f64> = lists.iter().map(|it| it[0]).collect();
    floats.sort_unstable_by_key(|it| *it as usize % 4);
    floats
}

#[test]
fn an_unstable_sort_leaves_ties_as_the_function_does() {
    fn check<const N: usize>(length: u32) {
        // Each element is its own position.
        let x = Vec::from_iter((0..length).map(f64::from));
        let (value, gradient) = sorted_with_ties::vjp::<N>(&x, x.clone());
        assert_eq!(value, sorted_with_ties::<N>(&x));
        assert!(value.iter().zip(&x).all(|(&source, at)| gradient[source as usize] == *at));
    }
    for length in [25, 64, 300] {
        check::<1>(length);
        check::<10>(length);
        check::<13>(length);
    }
}

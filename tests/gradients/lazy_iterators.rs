//! An iterator that crosses a function's boundary makes each item when Rust does, and no other.

use pullback::prelude::*;
use std::cell::RefCell;
use std::iter;

thread_local!(static EVENTS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });

fn note(event: u64) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

#[differentiable(order = 2)]
fn until_small(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut total = 0.0;
    for term in terms {
        note(100);
        total += term;
        if term.abs() < 1e-14 {
            break;
        }
    }
    total
}

/// `x`, `x²`, `x³` and so on.
#[differentiable(order = 2)]
fn powers(x: f64) -> impl Iterator<Item = f64> {
    let mut power = 1.0;
    iter::repeat_with(move || {
        note(200);
        power *= x;
        power
    })
}

/// The factorials overflow long before the range ends.
#[differentiable(order = 2)]
fn exponential(x: f64) -> f64 {
    until_small((0..100_u64).map(|n| {
        note(n);
        x.powi(n as i32) / (1..=n).product::<u64>() as f64
    }))
}

#[differentiable(order = 2)]
fn scaled<I: Iterator<Item = f64>>(items: I, by: f64) -> impl Iterator<Item = f64> {
    items.map(move |v| v * by)
}

#[differentiable(order = 2)]
fn geometric(x: f64) -> f64 {
    until_small(scaled(powers(x), x).map(|v| v / x))
}

#[differentiable(order = 2)]
fn product_of_two(items: &mut dyn Iterator<Item = f64>) -> f64 {
    items.next().unwrap() * items.next().unwrap()
}

#[differentiable(order = 2)]
fn sum_of_leaves(items: &mut impl Iterator<Item = f64>, depth: usize) -> f64 {
    match depth {
        0 => items.next().unwrap(),
        _ => sum_of_leaves(items, depth - 1) + sum_of_leaves(items, depth - 1),
    }
}

#[differentiable(order = 2)]
fn lent(x: f64) -> f64 {
    let mut items = iter::successors(Some(x), |v| Some(v * x));
    let mut returned = powers(x);
    returned.next();
    let first = product_of_two(&mut items) + sum_of_leaves(&mut items, 1);
    first + items.next().unwrap() + product_of_two(&mut returned)
}

#[differentiable(order = 2)]
fn chosen(x: f64, rises: bool) -> Box<dyn Iterator<Item = f64>> {
    if rises { Box::new(powers(x)) } else { Box::new(iter::repeat(2.0)) }
}

#[differentiable(order = 2)]
fn boxed(x: f64) -> f64 {
    let mut all = (0..).flat_map(|turn| chosen(x, turn != 1).take(2));
    all.nth(1).unwrap() * all.next().unwrap() + all.nth(1).unwrap()
}

#[differentiable(order = 2)]
fn from_both_ends<I>(items: I, weights: &[f64]) -> f64
where
    I: DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone,
{
    let last = items.clone().next_back().unwrap() * items.len() as f64;
    last + items.zip(weights).map(|(v, weight)| v * weight).sum::<f64>()
}

/// A `zip` that has counted both sides makes no third item, which would be out of bounds.
#[differentiable(order = 2)]
fn counted(x: f64) -> f64 {
    let all = [x, x * x, x * x * x];
    let at = |turn: usize| [0, 1, 9, 2][turn];
    from_both_ends((0..4).map(|turn| all[at(turn)]), &[1.0, 2.0])
}

/// Each has a closed form for its value and its first two derivatives.
macro_rules! closed_forms {
    ($($program:ident: |$x:ident| $expected:expr;)*) => {
        mod matches_its_closed_form {$(
            #[test]
            fn $program() {
                use super::{EVENTS, $program as f};
                let $x = 0.25_f64;
                let [value, slope, curvature]: [f64; 3] = $expected;
                let (own, events) = (f($x), EVENTS.take());
                let (same, gradient) = f::value_and_grad($x);
                assert_eq!((same, EVENTS.take()), (own, events.clone()));
                let (same, tangent) = f::jvp($x, 1.0);
                assert_eq!((same, EVENTS.take()), (own, events));
                approx::assert_relative_eq!(
                    [own, gradient, tangent, f::hvp($x, 1.0)][..],
                    [value, slope, slope, curvature],
                    max_relative = 1e-10
                );
            }
        )*}
    };
}

closed_forms! {
    exponential: |x| [x.exp(); 3];
    geometric: |x| [x / (1.0 - x), (1.0 - x).powi(-2), 2.0 * (1.0 - x).powi(-3)];
    lent: |x| [
        2.0 * x.powi(3) + x.powi(4) + 2.0 * x.powi(5),
        6.0 * x.powi(2) + 4.0 * x.powi(3) + 10.0 * x.powi(4),
        12.0 * x + 12.0 * x.powi(2) + 40.0 * x.powi(3),
    ];
    boxed: |x| [2.0 * x * x + x, 4.0 * x + 1.0, 4.0];
    counted: |x| [4.0 * x.powi(3) + 2.0 * x * x + x, 12.0 * x * x + 4.0 * x + 1.0, 24.0 * x + 4.0];
}

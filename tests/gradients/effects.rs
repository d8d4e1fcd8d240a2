//! A chain that has become a loop calls and drops what the standard library's does, and when.

#![allow(clippy::manual_inspect, clippy::iter_skip_zero)]

use ndarray::Array2;
use pullback::prelude::*;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::iter;
use std::ops::Deref;

thread_local!(static EVENTS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) });

fn note(event: i64) -> f64 {
    EVENTS.with_borrow_mut(|events| events.push(event));
    1.0
}

/// Notes its number when it is made, and the negative when it is dropped.
struct Guard {
    number: i64,
}

fn guard(number: i64) -> Guard {
    note(number);
    Guard { number }
}

impl Guard {
    fn count(&self) -> usize {
        2
    }

    fn one(&self) -> f64 {
        1.0
    }

    fn renumber(&mut self) -> f64 {
        self.number += 20;
        1.0
    }

    fn finish(self) -> f64 {
        1.0
    }

    fn holds(&self) -> bool {
        true
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        note(-self.number);
    }
}

#[differentiable(order = 2)]
fn noisy(v: &f64) -> f64 {
    v * v * note((stop_gradient(*v) * 100.0) as i64)
}

#[derive(Differentiable)]
struct Pair<T>(T, T);

#[differentiable(forward)]
impl Pair<f64> {
    fn scaled(&self, by: f64) -> Self {
        Pair(self.0 * by, self.1 * by)
    }
}

fn noisy_weights() -> impl Iterator<Item = f64> {
    (1..=4).map(note)
}

#[derive(Differentiable)]
struct Held {
    value: f64,
    #[differentiable(skip)]
    _guard: Guard,
}

#[differentiable(forward)]
fn held(x: &[f64], first: i64) -> Vec<Held> {
    (0..x.len()).map(|at| Held { value: x[at], _guard: guard(first + at as i64) }).collect()
}

/// Dereferences to each of two values in turn.
struct Flip<T>([T; 2], Cell<usize>);

fn flip<T>(first: T, second: T) -> Flip<T> {
    Flip([first, second], Cell::new(0))
}

impl<T> Deref for Flip<T> {
    type Target = T;

    fn deref(&self) -> &T {
        note(50);
        &self.0[self.1.replace(self.1.get() + 1) % 2]
    }
}

struct Page {
    scale: f64,
    at: usize,
    weights: Vec<f64>,
}

fn pages() -> Flip<Page> {
    let first = Page { scale: 2.0, at: 0, weights: vec![1.0, 2.0, 3.0, 4.0] };
    flip(first, Page { scale: 5.0, at: 1, weights: vec![7.0, 5.0, 9.0, 8.0] })
}

#[derive(Differentiable)]
struct Book {
    gain: f64,
    #[differentiable(skip)]
    page: Flip<Page>,
}

/// Defines functions of a slice and a length, and compares each with its derivatives.
macro_rules! same_events {
    (|$x:ident, $n:ident| $($name:ident $body:block)*) => {$(
        mod $name {
            use super::*;

            #[differentiable(forward)]
            fn f($x: &[f64], $n: usize) -> f64 $body

            #[test]
            fn has_the_same_events() {
                let (x, along) = ([0.7, 1.3, 2.1, 0.4], [0.3, -0.8, 1.1, 0.6]);
                for n in 0..=x.len() {
                    let plain = (f(&x, n), EVENTS.take());
                    let (value, gradient) = f::value_and_grad(&x, n);
                    assert_eq!((value, EVENTS.take()), plain, "in reverse mode at {n}");
                    let (value, tangent) = f::jvp(&x, n, &along);
                    assert_eq!((value, EVENTS.take()), plain, "in forward mode at {n}");
                    let moved = |step: f64| [0, 1, 2, 3].map(|at| x[at] + step * along[at]);
                    let expected = crate::support::slope(|step| f(&moved(step), n), 0.0);
                    let dot: f64 = gradient.iter().zip(along).map(|(a, b)| a * b).sum();
                    approx::assert_relative_eq!(dot, expected, epsilon = 1e-6);
                    approx::assert_relative_eq!(tangent, expected, epsilon = 1e-6);
                    EVENTS.take();
                }
            }
        }
    )*};
}

same_events! { |x, n|
    temporaries_of_consumers {
        let a = x[..n].iter().fold(guard(1).one(), |sum, v| sum + noisy(v)) * note(2);
        let b = x.iter().skip(guard(3).count()).map(noisy).take(guard(4).count()).sum::<f64>() * note(5);
        let c = (0..guard(6).count()).map(|at| noisy(&x[at])).product::<f64>() * note(7);
        let d = x.iter().map(noisy).nth(guard(8).count()).unwrap() * note(9);
        a + b + c + d
    }
    temporaries_of_loops_and_variables {
        let kept = x[..n].iter().map(noisy).skip(guard(1).count()).step_by(guard(2).count());
        let mut total = note(3) * kept.sum::<f64>();
        for v in x.iter().map(noisy).take(guard(4).count()).chain(iter::once(guard(5).one())) {
            total += v;
        }
        total * note(6)
    }
    temporaries_of_other_calls {
        let a = x.get(n).map_or(guard(1).one(), noisy) * note(2);
        let b = guard(3).holds().then(|| noisy(&x[0])).unwrap() * note(4);
        let scale = |by: f64| by * noisy(&x[1]);
        let c = scale(guard(5).one()) * note(6);
        let mut all = vec![a];
        all.resize_with(guard(7).count(), || noisy(&x[2]));
        let d = x[0] * guard(8).one().sqrt() * note(9);
        all[1] * a + b + c + d
    }
    temporaries_of_views {
        let mut total = if let Some(v) = x.get(n * guard(1).count()) { noisy(v) } else { x[0] };
        for part in x.chunks(guard(2).count()) {
            total += noisy(&part[0]);
        }
        total * x.split_at(guard(3).count()).1[0] * note(4)
    }
    temporaries_of_constructors {
        let Pair(a, b) = Pair(guard(1).one(), x[n % 2]).scaled(note(2));
        a * b
    }
    zip_with_flattened_arrays {
        let doubled = x[..n].iter().flat_map(|v| [*v, v * v]);
        let a: f64 = x.iter().map(noisy).zip(doubled).map(|(a, b)| a * b).sum();
        let b = x[..n].iter().flat_map(|v| [noisy(v), *v]).zip(x).fold(a, |sum, (a, b)| sum + a * b);
        a * b
    }
    locals_of_flat_map {
        let mut total = 0.0;
        for term in x[..n].iter().flat_map(|v| {
            let (first, square) = (guard(1), v * v);
            let count = first.count();
            let second = guard(2);
            (0..count * second.count() / guard(3).count()).map(move |k| noisy(v) * square * k as f64)
        }) {
            total += term * note(4);
        }
        let lent = (1..3).map(guard).flat_map(|it| x[..it.count()].iter()).map(noisy).sum::<f64>();
        total + lent
    }
    captures_of_move_closures {
        let (first, second, third) = (guard(1), guard(2), guard(3));
        let a: f64 = x[..n].iter().map(move |v| noisy(v) * first.one()).sum();
        let b = x.iter().find(move |v| **v > second.one()).unwrap() * a;
        let mut total = note(4);
        for v in x.iter().map(move |v| v * third.one()) {
            total += v;
        }
        let c: f64 = x.iter().flat_map(|v| {
            let moved = guard(5);
            (0..2).map(move |_| noisy(v) * moved.one())
        }).sum();
        total * note(6) + b + c
    }
    ignored_and_skipped_items {
        let a: f64 = x.iter().zip((1..9).map(guard)).map(|(v, _)| noisy(v)).map(|v| v * note(9)).sum();
        let b: f64 = (1..4).map(guard).skip(n).map(|_| x[0]).map(|v| noisy(&v)).sum();
        let mut total = a + b;
        for (v, _) in x.iter().map(noisy).filter(|v| *v > 0.5).zip((1..3).map(guard)) {
            total += v * note(8);
        }
        total
    }
    zips_of_slices {
        let lists = [x.to_vec(), x[..n].to_vec()];
        let (long, short) = (lists.first().unwrap(), lists.last().unwrap());
        let mut total: f64 = x.iter().map(noisy).zip(&x[..n]).map(|(a, b)| a * b).sum();
        for (a, b) in long.iter().map(noisy).zip(short.iter()) {
            total += a * b;
        }
        let squares = x.iter().map(noisy);
        total + squares.clone().zip(squares.skip(n)).map(|(a, b)| a * b).sum::<f64>()
    }
    zips_that_only_a_fold_counts {
        let left = x.iter().map(noisy);
        let mut total: f64 = left.clone().zip(x[..n].iter().rev()).map(|(a, b)| a * b).sum();
        for (a, b) in left.clone().zip(x.iter().take(n)) {
            total += a * b;
        }
        let all: Vec<f64> = left.clone().zip(x[..n].to_vec()).map(|(a, b)| a * b).collect();
        let some: Vec<f64> = left.clone().zip(1..=n).map(|(a, _)| a).filter(|a| *a > 0.5).collect();
        let most = left.clone().zip(1..=n).map(|(a, _)| a).reduce(f64::max).unwrap_or(0.0);
        let rest: f64 = left.zip(1..=n).skip(2).map(|(a, _)| a).sum();
        total + all.iter().chain(&some).sum::<f64>() + most + rest
    }
    zips_of_other_sides {
        let queue = VecDeque::from(vec![2.0; n]);
        let a: f64 = iter::zip(x.iter().map(noisy), &queue).map(|(a, b)| a * b).sum();
        let b: f64 = noisy_weights().zip(&x[..n]).map(|(a, b)| a * b).sum();
        let c: f64 = (1..=4).map(note).zip(&x[..n]).map(|(a, b)| a * b).sum();
        let d: f64 = x.iter().map(noisy).skip(1).zip(&x[..n]).map(|(a, b)| a * b).sum();
        let e: f64 = x.iter().map(noisy).zip(x[..n].iter().filter(|v| **v > 0.5)).map(|(a, b)| a * b).sum();
        let g: f64 = x.iter().map(noisy).zip(&x[1..]).zip(0..n).map(|((a, b), _)| a * b).sum();
        a + b + c + d + e + g
    }
    guards_of_closures_that_run_once_or_are_kept {
        let (first, second, third, fourth) = (guard(1), guard(2), guard(3), guard(4));
        let a = x.get(n).map(move |v| noisy(v) * first.one()).unwrap_or(0.0) * note(5);
        let b = x.get(n).map_or(0.0, |v| {
            drop(second);
            noisy(v)
        });
        let c = {
            let scaled = move |v: &f64| noisy(v) * third.one();
            let mut items = x.iter().map(move |v| v * fourth.one());
            scaled(&x[0]) * items.next().unwrap() * note(6)
        };
        (a + b + c) * note(7)
    }
    guards_that_a_closure_would_consume {
        let (first, mut second, mut third, fourth) = (guard(1), guard(2), guard(3), guard(4));
        let a = x.get(n).map_or(0.0, |v| v * Guard::finish(first)) * note(5);
        let b = x.get(n).map_or(0.0, |v| v * second.renumber() * Guard::finish(second)) * note(6);
        let c = x.get(n).map_or(0.0, |v| {
            drop(third);
            noisy(v)
        });
        third = guard(7);
        let d = {
            let scaled = |v: f64| v * Guard::finish(fourth);
            if n > 1 { scaled(x[0]) } else { x[1] }
        };
        (a + b + c + d) * note(8) * third.one()
    }
    guards_that_a_method_would_consume {
        let (first, second, kept) = (guard(1), guard(2), guard(3));
        let a = x.get(n).map_or(0.0, |v| v * first.finish() * kept.one()) * note(4);
        let b = {
            let scaled = |v: f64| v * second.finish();
            if n > 1 { scaled(x[0]) } else { x[1] }
        };
        (a + b) * note(5)
    }
    mutable_guards_of_move_closures {
        let (mut first, mut second) = (guard(1), guard(2));
        let a = x.get(n).map_or(0.0, move |v| v * first.renumber()) * note(3);
        let b = {
            let mut scaled = move |v: f64| v * second.renumber();
            scaled(x[0]) * scaled(x[1])
        };
        (a + b) * note(4)
    }
    items_left_in_a_variable {
        let mut pairs = x[..n].iter().zip(held(x, 1));
        let mut total = pairs.next().map_or(0.0, |(a, b)| a * b.value) * note(9);
        for (a, b) in pairs {
            total += a * b.value;
        }
        let mut items = held(x, 11).into_iter();
        total *= items.next().unwrap().value * note(19);
        total += items.take(n).map(|it| it.value).sum::<f64>();
        let mut both = held(x, 21).into_iter().zip(held(x, 31));
        for _ in 0..n {
            let (a, b) = both.next().unwrap();
            total += a.value * b.value;
        }
        total * note(39)
    }
    chains_that_are_only_borrowed {
        let (first, second, third) = (guard(1), guard(2), guard(3));
        let a = x.iter().map(move |v| v * first.one()).next().unwrap() * guard(4).one() * note(5);
        let mapped = x.iter().map(move |v| v * second.one()).find(move |v| *v * third.one() > -9.0).unwrap() * note(6);
        let b = held(x, 11).into_iter().next().unwrap().value * note(19);
        let c = held(x, 21).into_iter().take(3).nth(n.min(2)).unwrap().value * note(29);
        let d = held(x, 31).into_iter().map(|it| it.value).find(|v| *v > 0.5).unwrap_or(1.0) * note(39);
        a + mapped + b + c + d
    }
    items_left_on_the_right {
        x[..n].iter().filter(|v| **v > 0.5).zip(held(x, 1)).map(|(a, b)| a * b.value).sum()
    }
    operands_behind_a_deref {
        let (page, scale, at) = (pages(), flip(2.0, 3.0), flip(0, 1));
        let mut total = x[page.at] * x[page.at] + x[0] * page.scale + x[1] * page.scale;
        for v in &x[..n] {
            total += v * page.scale;
        }
        for v in x {
            if *v > 0.5 {
                total += v * *scale * x[*at] + v / *scale;
            }
        }
        total
    }
    elements_behind_a_deref {
        let (book, list) = (Book { gain: x[0], page: pages() }, flip([1.0; 4], [3.0; 4]));
        let mut total = x[1] * book.page.weights.first().unwrap();
        for at in 0..n {
            total += x[at] * book.page.weights[at] + x[0] * book.page.weights[at];
            total += book.gain * book.page.weights[1] + x[at] * book.page.weights[3 - at];
            total += x[at] * list[at] + x[1] * list[at];
        }
        total
    }
    chains_behind_a_deref {
        let page = pages();
        let later = x[..n].iter().zip(page.weights.iter());
        let mut total = page.scale;
        for (a, b) in later {
            total += a * b;
        }
        total += x[..n].iter().map(noisy).zip(&page.weights).map(|(a, b)| a * b).sum::<f64>();
        let (list, queue) = (flip([1.0; 4], [3.0; 4]), VecDeque::from([2.0, 3.0]));
        total += x[..n].iter().map(noisy).zip(list.iter()).map(|(a, b)| a * b).sum::<f64>();
        let rest = page.weights.iter().chain(list.iter()).chain(queue.iter());
        total + x[..n].iter().chain(rest).map(noisy).sum::<f64>()
    }
    zips_with_constant_sides {
        let a: f64 = x[..n].iter().map(noisy).zip(noisy_weights()).map(|(a, b)| a * b).sum();
        let b: f64 = noisy_weights().map(|w| noisy(&x[0]) * w).zip(&x[..n]).map(|(a, b)| a * b).sum();
        let mut total = a + b;
        for (a, b) in x.iter().map(noisy).zip((0..n as i64).map(note)) {
            total += a * b;
        }
        for (a, letter) in x.iter().map(noisy).zip("abcd"[..n].chars()) {
            total += a * letter.len_utf8() as f64;
        }
        total
    }
    zips_with_arrays {
        let read = Array2::from_shape_fn((3, 2), |(row, column)| x[row + column]);
        let mut written = Array2::from_elem((n, 2), x[0]);
        for (a, mut row) in read.outer_iter().map(|row| noisy(&row.sum())).zip(written.rows_mut()) {
            row[0] *= a;
        }
        x.iter().map(noisy).zip(written.iter()).map(|(a, b)| a * b).sum()
    }
    items_trimmed_from_the_back {
        let mut total: f64 = x.iter().map(noisy).take(n).rev().sum();
        for (at, (a, b)) in x.iter().map(noisy).zip(&x[..n]).enumerate().rev() {
            total += a * b * at as f64;
        }
        let pairs = (0..n).map(|at| noisy(&x[at])).zip(x[..2].iter().rev().map(noisy));
        total + pairs.map(|(a, b)| a * b).rfold(0.0, |sum, v| sum + v * note(1))
    }
    cycles_and_repeats {
        let some = x[..n].iter().map(noisy).filter(|v| *v > 1.0);
        some.cycle().take(3).chain(iter::repeat_n(x[0], n).rev()).sum()
    }
    skips_past_the_end {
        let items = x[..n].iter().map(noisy);
        let a: f64 = items.clone().skip(2).take(3).sum();
        let b: f64 = items.clone().skip(2).sum();
        let c: f64 = items.clone().rev().skip(2).take(3).sum();
        let d: Vec<f64> = items.clone().enumerate().skip(2).take(1).map(|(_, v)| v).collect();
        let mut total = a + b + c + d.iter().sum::<f64>();
        for v in items.clone().skip(2).take(3) {
            total += v;
        }
        total + items.skip(1).enumerate().rev().map(|(_, v)| v).sum::<f64>()
    }
}

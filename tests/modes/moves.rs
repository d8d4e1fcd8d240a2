//! A forward sweep moves the tangent of a value that is moved, and of no other.

use pullback::prelude::*;

#[derive(Clone, Differentiable)]
struct Lists {
    a: Vec<f64>,
    b: Vec<f64>,
}

#[differentiable(order = 2)]
fn pushed(mut list: Vec<f64>, x: f64) -> Vec<f64> {
    if x < 0.0 {
        return list;
    }
    list.push(x * x);
    list
}

#[differentiable(order = 2)]
impl Lists {
    fn with(mut self, x: f64) -> Self {
        self.a.push(x);
        self
    }

    fn last(&self) -> f64 {
        self.a[self.a.len() - 1]
    }

    fn with_both(self, x: f64) -> Self {
        let b = if x > 5.0 { self.b } else { pushed(self.b, x) };
        Lists { a: pushed(self.a, -x), b }
    }
}

#[differentiable(order = 2)]
fn built(x: &[f64]) -> f64 {
    let mut lists = Lists { a: Vec::new(), b: Vec::new() };
    for &t in x {
        lists = lists.with(t).with(t);
        let last = lists.last();
        lists = lists.with_both(last);
    }
    lists.a.iter().chain(&lists.b).sum()
}

/// Were each call to copy the lists, it would take many minutes.
#[test]
fn containers_that_are_handed_on_are_not_copied() {
    let x = vec![1.0; 400_000];
    assert_eq!(built::jvp(&x, &x), (1.2e6, 1.6e6));
    assert_eq!(built::hvp(&x, &x)[7], 2.0);
}

#[differentiable(order = 2)]
fn same<T>(value: T) -> T {
    value
}

#[differentiable(order = 2)]
fn first(list: Vec<f64>) -> f64 {
    pushed(list, 1.0)[0]
}

#[differentiable(order = 2)]
fn read_again(t: f64) -> f64 {
    let (pair, list) = ([t, t * t], vec![t]);
    let (twin, mut total) = (list.clone(), same(pair)[0] + same(&list)[0]);
    for turn in 0..2 {
        total += match turn {
            0 if same(pair)[0] < 0.0 => 0.0,
            0 => same(pair)[1],
            _ => first(list.clone()),
        };
    }
    total + first(list) + twin[0] + pair[1]
}

#[test]
fn copies_borrows_and_clones_leave_their_sources_alone() {
    // It is `5t + 2t²`.
    assert_eq!(read_again::jvp(3.0, 1.0), (33.0, 17.0));
    assert_eq!(read_again::hvp(3.0, 1.0), 4.0);
}

//! A reference passes the derivative to whatever it points at when it is used.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn chosen_by_a_branch(x: &[f64]) -> f64 {
    let (a, b) = (x[1] * x[2], x[3].sin());
    let chosen = if x[0] > 0.0 { &a } else { &b };
    chosen * a
}

#[differentiable(order = 2)]
fn written_through_a_branch(x: &[f64]) -> Vec<f64> {
    let (mut a, mut b) = (x[1], [x[2], x[3]]);
    let chosen = if x[0] > 0.0 { &mut a } else { &mut b[1] };
    *chosen *= x[4];
    vec![a, b[0], b[1]]
}

#[differentiable(order = 2)]
fn reassigned(x: &[f64]) -> f64 {
    let mut largest = &x[0];
    for v in x {
        if v > largest {
            largest = v;
        }
    }
    largest * x[0]
}

#[differentiable(order = 2)]
fn reassigned_and_written(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut target = &mut v[0];
    *target *= x[1];
    if x[0] > 0.0 {
        target = &mut v[3];
    }
    *target *= x[2];
    v
}

#[differentiable(order = 2)]
fn shrinking_slice(x: &[f64]) -> f64 {
    let (mut rest, mut y) = (x, 1.0);
    while !rest.is_empty() {
        y = (y + 1.0) * rest[0];
        rest = &rest[1..];
    }
    y
}

#[differentiable(order = 2)]
fn shrinking_mutable_slice(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut rest = &mut v[..];
    while rest.len() > 1 {
        rest[1] *= rest[0];
        rest = &mut rest[1..];
    }
    v
}

#[differentiable(order = 2)]
fn cross(a: &[f64], b: &[f64]) -> f64 {
    a[0] * b[1] + a[1] * b[1].sin()
}

#[differentiable(order = 2)]
fn same_slice_twice(x: &[f64]) -> f64 {
    cross(x, x) + cross(&x[2..], &x[1..])
}

#[differentiable(order = 2)]
fn split_at_mut(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let (left, right) = v.split_at_mut(2);
    left[1] *= right[0];
    right[3] *= left[1];
    std::mem::swap(&mut left[0], &mut right[1]);
    v
}

#[differentiable(order = 2)]
fn ends(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    *v.first_mut().unwrap() *= x[2];
    if let Some((last, rest)) = v.split_last_mut() {
        *last *= rest[0];
    }
    if let Some(middle) = v.get_mut(3) {
        *middle *= x[4];
    }
    v
}

#[differentiable(order = 2)]
fn mutable_slice_pattern(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    if let [first, middle @ .., last] = v.as_mut_slice() {
        *first *= *last;
        middle[1] *= *first;
    }
    v
}

#[differentiable(order = 2)]
fn reborrowed(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let outer = &mut v[1..];
    let inner = &mut outer[1..4];
    inner[0] *= inner[2];
    outer[0] *= outer[1];
    v
}

#[differentiable(order = 2)]
fn index_changed_while_borrowed(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    let mut i = 1;
    let target = &mut v[i];
    i += 2;
    *target *= x[i];
    v
}

#[differentiable(order = 2)]
fn read_before_its_target_changes(x: &[f64]) -> f64 {
    let mut a = x[0];
    let seen = &a;
    let y = seen * seen;
    a = x[1];
    y * a
}

#[differentiable(order = 2)]
fn head(v: &[f64]) -> &f64 {
    &v[0]
}

#[differentiable(order = 2)]
fn returned_with_an_elided_lifetime(x: &[f64]) -> f64 {
    head(x) * x[1] + head(&x[3..])
}

#[differentiable(order = 2)]
fn fold_in_half(v: &mut [f64]) {
    let (low, high) = v.split_at_mut(v.len() / 2);
    low[0] *= high[1];
    high[0] += low[0] * low[2];
}

#[differentiable(order = 2)]
fn split_by_its_own_length(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    fold_in_half(&mut v);
    v
}

#[derive(Clone, Copy, Differentiable)]
struct Weight(f64);

#[differentiable(order = 2)]
fn mean(weights: &[Weight]) -> f64 {
    weights.iter().map(|it| it.0).sum::<f64>() / weights.len() as f64
}

#[differentiable(order = 2)]
fn size(weight: &Weight) -> f64 {
    weight.0.sin()
}

#[differentiable(order = 2)]
impl Weight {
    fn times(self, factor: f64) -> f64 {
        self.0 * factor
    }

    fn square(&mut self) -> f64 {
        self.0 *= self.0;
        self.0
    }

    fn set(&mut self, value: f64) {
        self.0 = value;
    }

    fn renew(&mut self) {
        self.set(self.times(size(self)) + self.times(self.times(2.0)));
    }
}

#[differentiable(order = 2)]
fn arguments_that_reach_their_receiver(x: &[f64]) -> f64 {
    let mut weights = [Weight(x[0]), Weight(x[1]), Weight(x[2])];
    weights[0].renew();
    let (front, back) = weights.split_at_mut(1);
    let mut total = back[0].times(mean(front)) + front[0].times(back[1].square());
    let (first, rest) = back.split_first_mut().unwrap();
    total += first.times(rest[0].square()) + rest[0].times(mean(rest));
    let mut pair = (Weight(x[3]), Weight(x[4]));
    total * pair.0.times(pair.1.square())
}

match_differences!(in_each_mode:
    arguments_that_reach_their_receiver,
    chosen_by_a_branch,
    written_through_a_branch,
    reassigned,
    reassigned_and_written,
    shrinking_slice,
    shrinking_mutable_slice,
    same_slice_twice,
    split_at_mut,
    ends,
    mutable_slice_pattern,
    reborrowed,
    index_changed_while_borrowed,
    read_before_its_target_changes,
    returned_with_an_elided_lifetime,
    split_by_its_own_length
);

/// Each exchange doubles the ways in which its references may have been chosen.
#[differentiable]
fn after_many_exchanges(x: &[f64]) -> f64 {
    let (a, b, c) = (&x[0], &x[1], &x[2]);
    let (a, b) = if a > b { (b, a) } else { (a, b) };
    let (b, c) = if b > c { (c, b) } else { (b, c) };
    let (a, b) = if a > b { (b, a) } else { (a, b) };
    let (a, b) = if x[3] > 0.0 { (b, a) } else { (a, b) };
    let (b, c) = if x[4] > 0.0 { (c, b) } else { (b, c) };
    let (a, b) = if x[5] > 0.0 { (b, a) } else { (a, b) };
    let (b, c) = if b > c { (c, b) } else { (b, c) };
    let (a, c) = if a > c { (c, a) } else { (a, c) };
    let (a, b) = if a < b { (b, a) } else { (a, b) };
    let (b, c) = if b < c { (c, b) } else { (b, c) };
    a * b.sin() + c.exp()
}

#[test]
fn references_may_be_exchanged_many_times() {
    crate::support::assert_jacobian(after_many_exchanges, after_many_exchanges::vjp);
}

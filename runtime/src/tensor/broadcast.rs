//! Broadcasting, and the sum that is its adjoint.

use super::flat::{Buffer, add_to, part, size};
use crate::adjoint::cascade::add_pairwise;
use crate::arrays::{Scalar, adjoint::total};
use core::iter::repeat_n;

/// The shape that both broadcast to, if there is one.
pub fn common_shape(a: &[usize], b: &[usize]) -> Option<Vec<usize>> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = long.to_vec();
    for (length, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *length == 1 {
            *length = other;
        } else if other != 1 && other != *length {
            return None;
        }
    }
    Some(shape)
}

#[track_caller]
pub fn expect_common_shape(a: &[usize], b: &[usize]) -> Vec<usize> {
    match common_shape(a, b) {
        Some(shape) => shape,
        None => panic!("shapes {a:?} and {b:?} do not broadcast"),
    }
}

/// Neighbouring axes that are all broadcast, or of which none is.
#[derive(Clone, Copy)]
struct Run {
    length: usize,
    repeats: bool,
}

/// How the elements of a small shape fill a large one.
pub struct Broadcast {
    runs: Vec<Run>,
    small: usize,
    large: usize,
}

impl Broadcast {
    pub fn new(small: &[usize], large: &[usize]) -> Self {
        let padded = repeat_n(&1, large.len() - small.len()).chain(small);
        let mut runs: Vec<Run> = Vec::new();
        for (own, &length) in padded.zip(large).filter(|&(_, &length)| length != 1) {
            let repeats = *own != length;
            match runs.last_mut() {
                Some(last) if last.repeats == repeats => last.length *= length,
                _ => runs.push(Run { length, repeats }),
            }
        }
        Broadcast { runs, small: size(small), large: size(large) }
    }

    pub fn spread<A: Copy>(&self, small: &[A]) -> Buffer<A> {
        let mut large = Buffer::with_capacity(self.large);
        if self.large > 0 {
            spread(&self.runs, small, &mut large);
        }
        large
    }

    /// A lazy zero stays one.
    pub fn spread_lazy<A: Copy>(&self, small: &[A]) -> Buffer<A> {
        if small.is_empty() { Buffer::empty() } else { self.spread(small) }
    }

    pub fn spread_owned<A: Copy>(&self, small: Buffer<A>) -> Buffer<A> {
        if self.small == self.large { small } else { self.spread(&small) }
    }

    pub fn sum_owned<F: Scalar>(&self, large: Buffer<F>) -> Buffer<F> {
        if self.small == self.large { large } else { self.sum(&large) }
    }

    pub fn sum<F: Scalar>(&self, large: &[F]) -> Buffer<F> {
        let mut small = Buffer::zeros(self.small);
        if !large.is_empty() {
            sum(&self.runs, large, &mut small);
        }
        small
    }
}

fn spread<A: Copy>(runs: &[Run], small: &[A], large: &mut Vec<A>) {
    match *runs {
        [] | [Run { repeats: false, .. }] => large.extend_from_slice(small),
        [Run { length, repeats: true }] => large.extend(repeat_n(small[0], length)),
        [Run { length, repeats: true }, ref inner @ ..] => {
            (0..length).for_each(|_| spread(inner, small, large));
        }
        [Run { length, repeats: false }, ref inner @ ..] => {
            small.chunks_exact(small.len() / length).for_each(|part| spread(inner, part, large));
        }
    }
}

fn sum<F: Scalar>(runs: &[Run], large: &[F], small: &mut [F]) {
    match *runs {
        [] | [Run { repeats: false, .. }] => add_to(small, large),
        [Run { repeats: true, .. }] => small[0].add_adjoint(total(large)),
        [Run { length, repeats: true }, ref inner @ ..] => {
            let step = large.len() / length;
            add_pairwise(small, length, step, |at, small| sum(inner, part(large, at, step), small));
        }
        [Run { length, repeats: false }, ref inner @ ..] => {
            let sums = small.chunks_exact_mut(small.len() / length);
            let parts = large.chunks_exact(large.len() / length);
            parts.zip(sums).for_each(|(part, sums)| sum(inner, part, sums));
        }
    }
}

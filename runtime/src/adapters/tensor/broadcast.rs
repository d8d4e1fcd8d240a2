//! Broadcasting, and the sum that is its adjoint.

use super::flat::{Buffer, size};
use crate::adapters::arrays::Scalar;
use crate::dense::sums;
use crate::dense::sums::Piece;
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

/// How the elements of a small shape fill a large one.
pub struct Broadcast {
    /// Both shapes, and the rank of the first.
    shapes: Buffer<usize>,
    rank: usize,
    small: usize,
    large: usize,
}

impl Broadcast {
    pub fn new(small: &[usize], large: &[usize]) -> Self {
        let mut shapes = Buffer::with_capacity(small.len() + large.len());
        shapes.extend(small.iter().chain(large));
        Broadcast { shapes, rank: small.len(), small: size(small), large: size(large) }
    }

    fn shapes(&self) -> sums::Broadcast<'_> {
        let (small, large) = self.shapes.split_at(self.rank);
        sums::Broadcast { small, large }
    }

    pub fn spread<A: Copy>(&self, small: &[A]) -> Buffer<A> {
        let mut large = Buffer::with_capacity(self.large);
        self.shapes().spread(small, &mut |piece| match piece {
            Piece::List(list) => large.extend_from_slice(list),
            Piece::Repeated(&element, count) => large.extend(repeat_n(element, count)),
        });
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
        self.shapes().add_sums(large, &mut small);
        small
    }
}

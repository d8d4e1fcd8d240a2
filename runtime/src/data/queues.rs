//! `VecDeque`. Its adjoint is lazy as that of a `Vec` is: a missing tail is zero.

use super::part::{Part, Span};
use super::{Differentiable, Inert, Shape, Tangent, clones, fits, not_a_number};
use alloc::collections::VecDeque;
use core::mem;

impl<T: Differentiable> Differentiable for VecDeque<T> {
    type Tangent = VecDeque<T::Tangent>;
    not_a_number!();
    clones!(T; |all, visitor| all.iter().for_each(|item| item.visit_cloned(visitor)));
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.iter().map(|item| item.filled_tangent(entry)).collect()
    }
    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        self.len() == tangent.len() && self.iter().zip(tangent).all(|(item, d)| fits(item, d))
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::List(self.iter().map(T::shape_of_floats).collect())
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|item| item.visit_floats(visitor));
    }
}

impl<A: Tangent> Tangent for VecDeque<A> {
    #[inline]
    fn lazy_zero() -> Self {
        VecDeque::new()
    }
    #[inline]
    fn add_adjoint(&mut self, mut term: Self) {
        if self.len() < term.len() {
            mem::swap(self, &mut term);
        }
        self.iter_mut().zip(term).for_each(|(sum, term)| sum.add_adjoint(term));
    }
    #[inline]
    fn discard_adjoint(self) {
        self.into_iter().for_each(A::discard_adjoint);
    }
}

impl<A: Inert> Inert for VecDeque<A> {}

/// Gives the adjoint at least `length` elements.
#[inline]
pub(crate) fn fit<A: Tangent>(all: &mut VecDeque<A>, length: usize) -> &mut VecDeque<A> {
    if all.len() < length {
        all.resize_with(length, A::lazy_zero);
    }
    all
}

impl<A: Tangent> Part<usize> for VecDeque<A> {
    type Part = A;
    #[inline]
    fn part(&mut self, at: usize) -> &mut A {
        &mut fit(self, at + 1)[at]
    }
}

impl<A: Tangent> Part<Span> for VecDeque<A> {
    type Part = [A];
    #[inline]
    fn part(&mut self, Span(start, end): Span) -> &mut [A] {
        if !fit(self, end).as_slices().1.is_empty() {
            centre(self);
        }
        &mut self.make_contiguous()[start..end]
    }
}

/// Makes the elements contiguous with as much room again at each end. `make_contiguous` leaves
/// none at the front, so a queue that slides would be moved at every step.
#[cold]
fn centre<A: Tangent>(all: &mut VecDeque<A>) {
    let length = all.len();
    let mut centred = VecDeque::with_capacity(3 * length);
    centred.resize_with(length, A::lazy_zero);
    centred.append(all);
    centred.drain(..length);
    *all = centred;
}

//! Slices, arrays and vectors.

use super::cascade::have_at_most;
use super::{Differentiable, Shape, Tangent, clones, fits, not_a_number};
use crate::tape::{Scoped, pool};
use alloc::vec::Vec;
use core::{array, mem};

/// A type that is a slice, holds one or points at one.
pub trait Sequence {
    type Item: Differentiable;
    fn items(&self) -> &[Self::Item];
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<T: Differentiable, $($generics)*> Sequence for $sequence {
            type Item = T;
            #[inline]
            fn items(&self) -> &[T] {
                self
            }
        }
    )*};
}
sequences!([] [T], [] Vec<T>, [const N: usize] [T; N]);

/// The items of `Differentiable` that a sequence takes from its slice.
macro_rules! like_a_slice {
    () => {
        const HAS_STANDARD_CLONE: bool = T::HAS_STANDARD_CLONE;
        clones!(T; |all, visitor| all.iter().for_each(|item| item.visit_cloned(visitor)));
        fn fits_tangent(&self, tangent: &Self::Slot) -> bool {
            self[..].fits_tangent(tangent)
        }
        fn shape_of_floats(&self) -> Shape {
            self[..].shape_of_floats()
        }
        fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
            self[..].freeze_arrays(tape);
        }

        fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
            self[..].visit_floats(visitor);
        }
    };
}
#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
pub(crate) use like_a_slice;

impl<T: Differentiable> Differentiable for [T] {
    type Tangent = Vec<T::Tangent>;
    type Slot = [T::Tangent];
    clones!(T; |all, visitor| all.iter().for_each(|item| item.visit_cloned(visitor)));
    const HAS_STANDARD_CLONE: bool = T::HAS_STANDARD_CLONE;
    type Saved = ();
    #[inline]
    fn saved_operand(&self) {}
    #[inline]
    fn slot_extent(&self) -> usize {
        self.len()
    }
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.iter().map(|item| item.filled_tangent(entry)).collect()
    }
    fn fits_tangent(&self, tangent: &Self::Slot) -> bool {
        self.len() == tangent.len() && self.iter().zip(tangent).all(|(item, d)| fits(item, d))
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::List(self.iter().map(T::shape_of_floats).collect())
    }
    fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
        tape.search(self);
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|item| item.visit_floats(visitor));
    }
}

impl<T: Differentiable> Differentiable for Vec<T> {
    type Tangent = Vec<T::Tangent>;
    not_a_number!();
    like_a_slice!();
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self[..].filled_tangent(entry)
    }
}

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    not_a_number!();
    like_a_slice!();
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        array::from_fn(|at| self[at].filled_tangent(entry))
    }
    #[inline]
    fn freeze_numbers<'p>(items: &'p [Self], tape: &mut Scoped<'p>) {
        T::freeze_numbers(items.as_flattened(), tape);
    }
}

impl<T: Differentiable> Differentiable for alloc::vec::IntoIter<T> {
    type Tangent = Vec<T::Tangent>;
    not_a_number!();
    clones!(T);
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.as_slice().filled_tangent(entry)
    }
    fn fits_tangent(&self, tangent: &Self::Slot) -> bool {
        self.as_slice().fits_tangent(tangent)
    }
    fn shape_of_floats(&self) -> Shape {
        self.as_slice().shape_of_floats()
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.as_slice().visit_floats(visitor);
    }
}

impl<A: Tangent> Tangent for Vec<A> {
    const MAY_HIDE_FLOATS: bool = A::MAY_HIDE_FLOATS;
    #[inline]
    fn lazy_zero() -> Self {
        Vec::new()
    }
    #[inline]
    fn add_adjoint(&mut self, mut term: Self) {
        if self.len() < term.len() {
            mem::swap(self, &mut term);
        }
        add_each(self, &mut term);
        pool::recycle_list(term);
    }
    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        A::coarsest_epsilon(depth)
    }
    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        have_at_most(self.iter(), floats)
    }
    #[inline]
    fn discard_adjoint(mut self) {
        if mem::needs_drop::<A>() {
            self.drain(..).for_each(A::discard_adjoint);
        }
        pool::recycle_list(self);
    }
}

impl<A: Tangent, const N: usize> Tangent for [A; N] {
    #[inline]
    fn lazy_zero() -> Self {
        array::from_fn(|_| A::lazy_zero())
    }
    #[inline]
    fn add_adjoint(&mut self, mut term: Self) {
        add_each(self, &mut term);
    }
    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        A::coarsest_epsilon(depth)
    }
    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        have_at_most(self.iter(), floats)
    }
    #[inline]
    fn discard_adjoint(self) {
        if mem::needs_drop::<A>() {
            self.into_iter().for_each(A::discard_adjoint);
        }
    }
}

/// A term that is about to be dropped. A float is not cleared.
#[inline(always)]
pub fn spent<A: Tangent>(term: &mut A) -> A {
    if mem::needs_drop::<A>() { mem::replace(term, A::lazy_zero()) } else { term.clone() }
}

#[inline]
pub fn add_each<A: Tangent>(sums: &mut [A], terms: &mut [A]) {
    let (count, mut at) = (sums.len().min(terms.len()), 0);
    // Without optimisation, an iterator would cost more than the sums.
    while at < count {
        sums[at].add_adjoint(spent(&mut terms[at]));
        at += 1;
    }
}

impl<'p> Scoped<'p> {
    /// Freezes a slice of floats, and searches the items of any other.
    #[inline]
    pub(crate) fn search<T: Differentiable>(&mut self, items: &'p [T]) {
        if size_of::<T::Saved>() == 0 {
            self.visit(items).iter().for_each(|item| item.freeze_arrays(self));
        } else if self.should_freeze(items) {
            T::freeze_numbers(items, self);
        }
    }
}

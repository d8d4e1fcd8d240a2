//! Slices, arrays and vectors.

use super::{Differentiable, Shape, Tangent, fits, not_a_number};
use core::array;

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
        fn fits(&self, tangent: &Self::Slot) -> bool {
            self[..].fits(tangent)
        }
        fn shape(&self) -> Shape {
            self[..].shape()
        }
        fn visit(&self, visitor: &mut impl FnMut(f64, f64)) {
            self[..].visit(visitor);
        }
    };
}

impl<T: Differentiable> Differentiable for [T] {
    type Tangent = Vec<T::Tangent>;
    type Slot = [T::Tangent];
    type Saved = ();
    #[inline]
    fn saved(&self) {}
    #[inline]
    fn extent(&self) -> usize {
        self.len()
    }
    fn filled(&self, entry: f64) -> Self::Tangent {
        self.iter().map(|item| item.filled(entry)).collect()
    }
    fn fits(&self, tangent: &Self::Slot) -> bool {
        self.len() == tangent.len() && self.iter().zip(tangent).all(|(item, d)| fits(item, d))
    }
    fn shape(&self) -> Shape {
        Shape::List(self.iter().map(T::shape).collect())
    }
    fn visit(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|item| item.visit(visitor));
    }
}

impl<T: Differentiable> Differentiable for Vec<T> {
    type Tangent = Vec<T::Tangent>;
    not_a_number!();
    like_a_slice!();
    fn filled(&self, entry: f64) -> Self::Tangent {
        self[..].filled(entry)
    }
}

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    not_a_number!();
    like_a_slice!();
    #[inline]
    fn filled(&self, entry: f64) -> Self::Tangent {
        array::from_fn(|at| self[at].filled(entry))
    }
}

impl<A: Tangent> Tangent for Vec<A> {
    #[inline]
    fn zero() -> Self {
        Vec::new()
    }
    #[inline]
    fn accumulate(&mut self, mut term: Self) {
        if self.len() < term.len() {
            core::mem::swap(self, &mut term);
        }
        self.iter_mut().zip(term).for_each(|(sum, term)| sum.accumulate(term));
    }
}

impl<A: Tangent, const N: usize> Tangent for [A; N] {
    #[inline]
    fn zero() -> Self {
        array::from_fn(|_| A::zero())
    }
    #[inline]
    fn accumulate(&mut self, mut term: Self) {
        for (sum, term) in self.iter_mut().zip(&mut term) {
            sum.accumulate(core::mem::replace(term, A::zero()));
        }
    }
}

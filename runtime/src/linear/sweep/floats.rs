//! Tangents as an entry point handles them. It has to compile even for a type that has none.

use crate::data::Tangent;
use crate::data::slot::Opaque;
use core::mem;

pub trait Floats: Clone + 'static {
    /// A lazy zero.
    fn blank() -> Self;
    fn plus(self, lazy: Self) -> Self;
    fn visit(&self, visitor: &mut impl FnMut(f64));
    fn set(&mut self, next: &mut impl FnMut() -> f64);
    /// Drops it, however deep it is.
    fn discard_floats(self);

    #[inline]
    fn count(&self) -> usize {
        let mut count = 0;
        self.visit(&mut |_| count += 1);
        count
    }
}

impl<A: Tangent> Floats for A {
    #[inline]
    fn blank() -> A {
        A::lazy_zero()
    }
    #[inline]
    fn plus(mut self, lazy: A) -> A {
        self.add_adjoint(lazy);
        self
    }
    #[inline]
    fn visit(&self, visitor: &mut impl FnMut(f64)) {
        self.visit_floats(&mut |float, _| visitor(float));
    }
    #[inline]
    fn set(&mut self, next: &mut impl FnMut() -> f64) {
        self.perturb_floats(&mut |_| next());
    }
    #[inline]
    fn discard_floats(self) {
        self.discard_adjoint();
    }
}

impl Floats for Opaque {
    fn blank() -> Self {
        Opaque
    }
    fn plus(self, _: Self) -> Self {
        Opaque
    }
    fn visit(&self, _: &mut impl FnMut(f64)) {}
    fn set(&mut self, _: &mut impl FnMut() -> f64) {}
    fn discard_floats(self) {}
}

/// A tangent that is discarded when it is dropped. Its own drop would recurse along a list.
pub struct Discarding<X: Floats>(pub X);

impl<X: Floats> Drop for Discarding<X> {
    #[inline]
    fn drop(&mut self) {
        if const { mem::needs_drop::<X>() } {
            mem::replace(&mut self.0, X::blank()).discard_floats();
        }
    }
}

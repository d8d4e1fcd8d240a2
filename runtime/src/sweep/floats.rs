//! Tangents as an entry point handles them. It has to compile even for a type that has none.

use crate::adjoint::slot::Opaque;
use crate::data::Tangent;

pub trait Floats: Clone + 'static {
    /// A lazy zero.
    fn blank() -> Self;
    fn plus(self, lazy: Self) -> Self;
    fn visit(&self, visitor: &mut impl FnMut(f64));
    fn set(&mut self, next: &mut impl FnMut() -> f64);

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
    fn visit(&self, visitor: &mut impl FnMut(f64)) {
        self.visit_floats(&mut |float, _| visitor(float));
    }
    fn set(&mut self, next: &mut impl FnMut() -> f64) {
        self.perturb_floats(&mut |_| next());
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
}

/// The tangent of one parameter, and those of the rest.
#[derive(Clone)]
pub struct Link<A, Rest>(pub A, pub Rest);

impl<A: Floats, Rest: Floats> Floats for Link<A, Rest> {
    #[inline]
    fn blank() -> Self {
        Link(A::blank(), Rest::blank())
    }
    #[inline]
    fn plus(self, lazy: Self) -> Self {
        Link(self.0.plus(lazy.0), self.1.plus(lazy.1))
    }
    fn visit(&self, visitor: &mut impl FnMut(f64)) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }
    fn set(&mut self, next: &mut impl FnMut() -> f64) {
        self.0.set(next);
        self.1.set(next);
    }
}

//! A range of floats, as its two ends. Those of integers are inert.

use super::part::{Field, Part, named};
use super::{Differentiable, Perturb, Real, Shape, Tangent, not_a_number};
use alloc::vec;
use core::ops::Range;

impl<F: Real> Differentiable for Range<F> {
    type Tangent = Self;
    not_a_number!();
    const HAS_FIXED_SHAPE: bool = true;
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self {
        F::from_widened(entry)..F::from_widened(entry)
    }
    #[inline]
    fn fits_tangent(&self, _: &Self) -> bool {
        true
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::Record("Range", vec![("start", Shape::Scalar), ("end", Shape::Scalar)])
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.start.visit_floats(visitor);
        self.end.visit_floats(visitor);
    }
}

impl<F: Real> Tangent for Range<F> {
    #[inline]
    fn lazy_zero() -> Self {
        F::lazy_zero()..F::lazy_zero()
    }
    #[inline]
    fn add_adjoint(&mut self, term: Self) {
        self.start.add_adjoint(term.start);
        self.end.add_adjoint(term.end);
    }
}

impl<F: Real> Perturb for Range<F> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.start.perturb_floats(change);
        self.end.perturb_floats(change);
    }
    #[inline]
    fn step_floats(&mut self, scale: f64, along: &Self) {
        self.start.step_floats(scale, &along.start);
        self.end.step_floats(scale, &along.end);
    }
}

macro_rules! ends {
    ($($end:ident),*) => {$(
        impl<F, const V: u64> Part<Field<{ named(stringify!($end)) }, V>> for Range<F> {
            type Part = F;
            #[inline]
            fn part(&mut self, _: Field<{ named(stringify!($end)) }, V>) -> &mut F {
                &mut self.$end
            }
        }
    )*};
}
ends!(start, end);

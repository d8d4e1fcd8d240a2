//! Complex numbers, as pairs of floats. The adjoint of `z` is `dL/d(re) + i dL/d(im)`.

use super::part::{Field, Part, named};
use super::{Differentiable, Perturb, Real, Shape, Tangent};
use crate::tape::Scoped;
use alloc::vec;
use num_complex::Complex;

impl<F: Real> Differentiable for Complex<F> {
    type Tangent = Self;
    type Slot = Self;
    type Saved = Self;
    const HAS_FIXED_SHAPE: bool = true;
    #[inline]
    fn saved_operand(&self) -> Self {
        *self
    }
    #[inline]
    fn slot_extent(&self) {}
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self {
        Complex::new(F::from_widened(entry), F::from_widened(entry))
    }
    #[inline]
    fn fits_tangent(&self, _: &Self) -> bool {
        true
    }
    #[inline]
    fn freeze_numbers<'p>(items: &'p [Self], tape: &mut Scoped<'p>) {
        tape.freeze(items);
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::Record("Complex", vec![("re", Shape::Scalar), ("im", Shape::Scalar)])
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.re.visit_floats(visitor);
        self.im.visit_floats(visitor);
    }
}

impl<F: Real> Tangent for Complex<F> {
    #[inline]
    fn lazy_zero() -> Self {
        Complex::new(F::lazy_zero(), F::lazy_zero())
    }
    #[inline]
    fn add_adjoint(&mut self, term: Self) {
        *self = *self + term;
    }
}

impl<F: Real> Perturb for Complex<F> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.re.perturb_floats(change);
        self.im.perturb_floats(change);
    }
    #[inline]
    fn step_floats(&mut self, scale: f64, along: &Self) {
        self.re.step_floats(scale, &along.re);
        self.im.step_floats(scale, &along.im);
    }
}

macro_rules! fields {
    ($($field:ident),*) => {$(
        impl<F, const V: u64> Part<Field<{ named(stringify!($field)) }, V>> for Complex<F> {
            type Part = F;
            #[inline]
            fn part(&mut self, _: Field<{ named(stringify!($field)) }, V>) -> &mut F {
                &mut self.$field
            }
        }
    )*};
}
fields!(re, im);

//! The adjoint of a closure: that of each variable which it has captured.

use super::{Differentiable, ErrorTangent, Perturb, Shape, Tangent, not_a_number};

/// No entry point takes or gives one, so it shows no floats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captures(Vec<ErrorTangent>);

impl Captures {
    #[inline]
    pub(crate) fn typed<A: Tangent>(&mut self, at: usize) -> &mut A {
        if self.0.len() <= at {
            self.0.resize_with(at + 1, ErrorTangent::default);
        }
        self.0[at].typed()
    }
}

impl Differentiable for Captures {
    type Tangent = Self;
    not_a_number!();
    fn filled_tangent(&self, _: f64) -> Self {
        Self::default()
    }
    fn fits_tangent(&self, _: &Self) -> bool {
        true
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::Tuple(Vec::new())
    }
    fn visit_floats(&self, _: &mut impl FnMut(f64, f64)) {}
}

impl Perturb for Captures {
    fn perturb_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
    fn step_floats(&mut self, _: f64, _: &Self) {}
}

impl Tangent for Captures {
    #[inline]
    fn lazy_zero() -> Self {
        Self::default()
    }
    fn add_adjoint(&mut self, mut term: Self) {
        if self.0.len() < term.0.len() {
            core::mem::swap(self, &mut term);
        }
        self.0.iter_mut().zip(term.0).for_each(|(sum, term)| sum.add_adjoint(term));
    }
}

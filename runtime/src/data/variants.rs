//! `Option` and `Result`.

use super::{Differentiable, ErrorTangent, Shape, Tangent, clones, fits, not_a_number};
use crate::tape::Scoped;
use alloc::vec;
use alloc::vec::Vec;

impl<T: Differentiable> Differentiable for Option<T> {
    type Tangent = Option<T::Tangent>;
    clones!(T; |all, visitor| all.iter().for_each(|item| item.visit_cloned(visitor)));
    const HAS_STANDARD_CLONE: bool = T::HAS_STANDARD_CLONE;
    not_a_number!();
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.as_ref().map(|value| value.filled_tangent(entry))
    }
    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        match (self, tangent) {
            (Some(value), Some(tangent)) => fits(value, tangent),
            _ => self.is_none() && tangent.is_none(),
        }
    }
    fn shape_of_floats(&self) -> Shape {
        match self {
            Some(value) => Shape::Variant("Some", vec![value.shape_of_floats()]),
            None => Shape::Variant("None", Vec::new()),
        }
    }
    fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
        self.iter().for_each(|value| value.freeze_arrays(tape));
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|value| value.visit_floats(visitor));
    }
}

impl<A: Tangent> Tangent for Option<A> {
    #[inline]
    fn lazy_zero() -> Self {
        None
    }
    #[inline]
    fn add_adjoint(&mut self, term: Self) {
        match (self, term) {
            (Some(sum), Some(term)) => sum.add_adjoint(term),
            // Moved whole, or each link of a list would walk the rest of it.
            (zero @ None, term) => *zero = term,
            (Some(_), None) => {}
        }
    }
    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        A::coarsest_epsilon(depth)
    }
    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        self.iter().all(|it| it.has_at_most(floats))
    }
    #[inline]
    fn discard_adjoint(self) {
        self.into_iter().for_each(A::discard_adjoint);
    }
}

/// The error may be of any type. It is neither an input nor an output of an entry point.
impl<T: Differentiable, E> Differentiable for Result<T, E> {
    type Tangent = Result<T::Tangent, ErrorTangent>;
    clones!(T);
    not_a_number!();
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.as_ref().map(|value| value.filled_tangent(entry)).map_err(|_| ErrorTangent::default())
    }
    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        match (self, tangent) {
            (Ok(value), Ok(tangent)) => fits(value, tangent),
            _ => self.is_err() && tangent.is_err(),
        }
    }
    fn shape_of_floats(&self) -> Shape {
        match self {
            Ok(value) => Shape::Variant("Ok", vec![value.shape_of_floats()]),
            Err(_) => Shape::Variant("Err", Vec::new()),
        }
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|value| value.visit_floats(visitor));
    }
}

impl<A: Tangent> Tangent for Result<A, ErrorTangent> {
    #[inline]
    fn lazy_zero() -> Self {
        Err(ErrorTangent::default())
    }
    #[inline]
    fn add_adjoint(&mut self, term: Self) {
        match (self, term) {
            (Ok(sum), Ok(term)) => sum.add_adjoint(term),
            (Err(sum), Err(term)) => sum.add_adjoint(term),
            (zero @ Err(_), term @ Ok(_)) => *zero = term,
            (Ok(_), Err(_zero)) => {}
        }
    }
    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        A::coarsest_epsilon(depth)
    }
    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        self.iter().all(|it| it.has_at_most(floats))
    }
    #[inline]
    fn discard_adjoint(self) {
        self.into_iter().for_each(A::discard_adjoint);
    }
}

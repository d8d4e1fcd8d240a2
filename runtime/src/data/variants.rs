//! `Option` and `Result`.

use super::{Differentiable, ErrorTangent, Shape, Tangent, fits, not_a_number};

impl<T: Differentiable> Differentiable for Option<T> {
    type Tangent = Option<T::Tangent>;
    not_a_number!();
    #[inline]
    fn filled(&self, entry: f64) -> Self::Tangent {
        self.as_ref().map(|value| value.filled(entry))
    }
    fn fits(&self, tangent: &Self::Tangent) -> bool {
        match (self, tangent) {
            (Some(value), Some(tangent)) => fits(value, tangent),
            _ => self.is_none() && tangent.is_none(),
        }
    }
    fn shape(&self) -> Shape {
        match self {
            Some(value) => Shape::Variant("Some", vec![value.shape()]),
            None => Shape::Variant("None", Vec::new()),
        }
    }
    fn visit(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|value| value.visit(visitor));
    }
}

impl<A: Tangent> Tangent for Option<A> {
    #[inline]
    fn zero() -> Self {
        None
    }
    #[inline]
    fn accumulate(&mut self, term: Self) {
        if let Some(term) = term {
            self.get_or_insert_with(A::zero).accumulate(term);
        }
    }
}

/// The error may be of any type. It is neither an input nor an output of an entry point.
impl<T: Differentiable, E> Differentiable for Result<T, E> {
    type Tangent = Result<T::Tangent, ErrorTangent>;
    not_a_number!();
    #[inline]
    fn filled(&self, entry: f64) -> Self::Tangent {
        self.as_ref().map(|value| value.filled(entry)).map_err(|_| ErrorTangent::default())
    }
    fn fits(&self, tangent: &Self::Tangent) -> bool {
        match (self, tangent) {
            (Ok(value), Ok(tangent)) => fits(value, tangent),
            _ => self.is_err() && tangent.is_err(),
        }
    }
    fn shape(&self) -> Shape {
        match self {
            Ok(value) => Shape::Variant("Ok", vec![value.shape()]),
            Err(_) => Shape::Variant("Err", Vec::new()),
        }
    }
    fn visit(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|value| value.visit(visitor));
    }
}

impl<A: Tangent> Tangent for Result<A, ErrorTangent> {
    #[inline]
    fn zero() -> Self {
        Err(ErrorTangent::default())
    }
    #[inline]
    fn accumulate(&mut self, term: Self) {
        match (self, term) {
            (Ok(sum), Ok(term)) => sum.accumulate(term),
            (Err(sum), Err(term)) => sum.accumulate(term),
            (zero @ Err(_), term @ Ok(_)) => *zero = term,
            (Ok(_), Err(_zero)) => {}
        }
    }
}

//! The adjoint of a closure: that of each variable which it has captured.

use super::{Differentiable, ErrorTangent, Perturb, Shape, Tangent, not_a_number};
use alloc::vec::Vec;
use core::any::Any;

/// No entry point takes or gives one, so it shows no floats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captures {
    /// Those of the first few variables, if they are `f64`s, which then cost no allocation.
    floats: [f64; 4],
    others: Vec<ErrorTangent>,
}

impl Captures {
    #[inline]
    pub(crate) fn typed<A: Tangent>(&mut self, at: usize) -> &mut A {
        if let Some(float) = self.floats.get_mut(at).and_then(|it| <dyn Any>::downcast_mut(it)) {
            return float;
        }
        if self.others.len() <= at {
            self.others.resize_with(at + 1, ErrorTangent::default);
        }
        self.others[at].typed()
    }

    /// False if the adjoint of this variable is surely zero.
    #[inline(always)]
    pub fn has(&self, at: usize) -> bool {
        at < self.others.len() || self.floats.get(at).is_some_and(|&float| float != 0.0)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.floats == [0.0; 4] && self.others.iter().all(ErrorTangent::is_zero)
    }

    /// Takes out each adjoint that is a list of at least so many `A`s, with its variable's number.
    #[cfg(feature = "rayon")]
    pub(crate) fn take_lists<A: Tangent>(
        &mut self,
        least: usize,
    ) -> impl Iterator<Item = (usize, Vec<A>)> {
        self.others.iter_mut().enumerate().filter_map(move |(at, adjoint)| {
            let list = adjoint.if_typed::<Vec<A>>().filter(|list| list.len() >= least)?;
            Some((at, core::mem::take(list)))
        })
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn each_has_at_most(&self, floats: usize) -> bool {
        self.others.iter().all(|adjoint| adjoint.each_has_at_most(floats))
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        Captures {
            floats: crate::data::scaled(&self.floats, factor),
            others: self.others.iter().map(|adjoint| adjoint.scaled(factor)).collect(),
        }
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
    #[inline]
    fn add_adjoint(&mut self, Captures { floats, mut others }: Self) {
        self.floats.add_adjoint(floats);
        if self.others.len() < others.len() {
            core::mem::swap(&mut self.others, &mut others);
        }
        self.others.iter_mut().zip(others).for_each(|(sum, term)| sum.add_adjoint(term));
    }
    /// Its type does not tell, so a long sum asks each value.
    #[inline]
    fn coarsest_epsilon(_: u8) -> f64 {
        1.0
    }
    fn has_at_most(&self, floats: usize) -> bool {
        let Captures { others, .. } = self;
        floats > 0
            && others.iter().any(ErrorTangent::is_narrow)
            && others.iter().all(|it| it.has_at_most(floats / (others.len() + 1)))
    }
}

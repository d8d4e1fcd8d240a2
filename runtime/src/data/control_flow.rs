//! `ControlFlow`, whose parts are keyed as those of a derived enum.

use super::derived::add_other_variant;
use super::part::{Field, Part, named};
use super::perturb::step_part;
use super::{Differentiable, Inert, Perturb, Shape, Tangent, clones, fits, not_a_number};
use alloc::vec;
use core::ops::ControlFlow::{self, Break, Continue};

impl<B: Differentiable, C: Differentiable> Differentiable for ControlFlow<B, C> {
    type Tangent = ControlFlow<B::Tangent, C::Tangent>;
    not_a_number!();
    clones!(B, C);
    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        match self {
            Break(value) => Break(value.filled_tangent(entry)),
            Continue(value) => Continue(value.filled_tangent(entry)),
        }
    }
    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        match (self, tangent) {
            (Break(value), Break(tangent)) => fits(value, tangent),
            (Continue(value), Continue(tangent)) => fits(value, tangent),
            _ => false,
        }
    }
    fn shape_of_floats(&self) -> Shape {
        match self {
            Break(value) => Shape::Variant("Break", vec![value.shape_of_floats()]),
            Continue(value) => Shape::Variant("Continue", vec![value.shape_of_floats()]),
        }
    }
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        match self {
            Break(value) => value.visit_floats(visitor),
            Continue(value) => value.visit_floats(visitor),
        }
    }
}

impl<B: Perturb, C: Perturb> Perturb for ControlFlow<B, C> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        match self {
            Break(value) => value.perturb_floats(change),
            Continue(value) => value.perturb_floats(change),
        }
    }
    fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
        match (self, along) {
            (Break(value), Break(along)) => step_part(value, scale, along),
            (Continue(value), Continue(along)) => step_part(value, scale, along),
            _ => {}
        }
    }
}

impl<B: Tangent, C: Tangent> Tangent for ControlFlow<B, C> {
    #[inline]
    fn lazy_zero() -> Self {
        Continue(C::lazy_zero())
    }
    #[inline]
    fn add_adjoint(&mut self, term: Self) {
        match (self, term) {
            (Break(sum), Break(term)) => sum.add_adjoint(term),
            (Continue(sum), Continue(term)) => sum.add_adjoint(term),
            (sum, term) => add_other_variant(sum, term),
        }
    }
}

impl<B: Inert, C: Inert> Inert for ControlFlow<B, C> {}

macro_rules! payloads {
    ($($variant:ident($A:ident)),*) => {$(
        impl<B: Tangent, C: Tangent> Part<Field<0, { named(stringify!($variant)) }>>
            for ControlFlow<B, C>
        {
            type Part = $A;
            #[inline]
            fn part(&mut self, _: Field<0, { named(stringify!($variant)) }>) -> &mut $A {
                if !matches!(self, $variant(_)) {
                    *self = $variant($A::lazy_zero());
                }
                let $variant(payload) = self else { unreachable!() };
                payload
            }
        }
    )*};
}
payloads!(Break(B), Continue(C));

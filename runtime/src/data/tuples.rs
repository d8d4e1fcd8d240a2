//! Tuples of up to twelve fields.

use super::part::{Field, FieldFromEnd, Part};
use super::perturb::step_part;
use super::{Differentiable, Inert, Perturb, Shape, Tangent, clones, fits, not_a_number};
use crate::tape::Scoped;
use alloc::vec;

macro_rules! tuple {
    ($($T:ident $at:tt)+) => {
        impl<$($T: Differentiable),+> Differentiable for ($($T,)+) {
            type Tangent = ($($T::Tangent,)+);
            not_a_number!();
            clones!($($T),+; |parts, visitor| { $(parts.$at.visit_cloned(visitor);)+ });
            #[inline]
            fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                ($(self.$at.filled_tangent(entry),)+)
            }
            fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
                $(fits(&self.$at, &tangent.$at))&&+
            }
            fn shape_of_floats(&self) -> Shape {
                Shape::Tuple(vec![$(self.$at.shape_of_floats()),+])
            }
            fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
                $(self.$at.freeze_arrays(tape);)+
            }

            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                $(self.$at.visit_floats(visitor);)+
            }
        }

        impl<$($T: Tangent),+> Tangent for ($($T,)+) {
            #[inline]
            fn lazy_zero() -> Self {
                ($($T::lazy_zero(),)+)
            }
            #[inline]
            fn add_adjoint(&mut self, term: Self) {
                $(self.$at.add_adjoint(term.$at);)+
            }
            #[inline]
            fn coarsest_epsilon(depth: u8) -> f64 {
                0.0_f64$(.max($T::coarsest_epsilon(depth)))+
            }
            #[inline]
            fn has_at_most(&self, floats: usize) -> bool {
                $(self.$at.has_at_most(floats))&&+
            }
            #[inline]
            fn discard_adjoint(self) {
                $(self.$at.discard_adjoint();)+
            }
        }

        impl<$($T: Perturb),+> Perturb for ($($T,)+) {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                $(self.$at.perturb_floats(change);)+
            }
            #[inline]
            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                $(step_part(&mut self.$at, scale, &along.$at);)+
            }
        }

        impl<$($T: Inert),+> Inert for ($($T,)+) {}

        fields!([$($T)+] $($T $at)+);
    };
}

/// Projects each field, by its place from either end.
macro_rules! fields {
    ([$($All:ident)+]) => {};
    ([$($All:ident)+] $T:ident $at:tt $($Later:ident $later:tt)*) => {
        fields!(@one [$($All)+] $T $at Field<$at>);
        fields!(@one [$($All)+] $T $at FieldFromEnd<{ <[u8]>::len(&[$($later),*]) }>);
        fields!([$($All)+] $($Later $later)*);
    };
    (@one [$($All:ident)+] $T:ident $at:tt $key:ty) => {
        impl<$($All),+> Part<$key> for ($($All,)+) {
            type Part = $T;
            #[inline]
            fn part(&mut self, _: $key) -> &mut $T {
                &mut self.$at
            }
        }
    };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $T:ident $at:tt $($rest:tt)*) => {
        tuple!($($done)* $T $at);
        tuples!([$($done)* $T $at] $($rest)*);
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

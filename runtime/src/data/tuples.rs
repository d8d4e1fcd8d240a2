//! Tuples of up to twelve fields.

use super::{Differentiable, Shape, Tangent, fits, not_a_number};
use crate::adjoint::part::{Field, FieldFromEnd, Part};
use crate::check::Perturb;
use crate::guards::Inert;

macro_rules! tuple {
    ($($T:ident $at:tt)+) => {
        impl<$($T: Differentiable),+> Differentiable for ($($T,)+) {
            type Tangent = ($($T::Tangent,)+);
            not_a_number!();
            #[inline]
            fn filled(&self, entry: f64) -> Self::Tangent {
                ($(self.$at.filled(entry),)+)
            }
            fn fits(&self, tangent: &Self::Tangent) -> bool {
                $(fits(&self.$at, &tangent.$at))&&+
            }
            fn shape(&self) -> Shape {
                Shape::Tuple(vec![$(self.$at.shape()),+])
            }
            fn visit(&self, visitor: &mut impl FnMut(f64, f64)) {
                $(self.$at.visit(visitor);)+
            }
        }

        impl<$($T: Tangent),+> Tangent for ($($T,)+) {
            #[inline]
            fn zero() -> Self {
                ($($T::zero(),)+)
            }
            #[inline]
            fn accumulate(&mut self, term: Self) {
                $(self.$at.accumulate(term.$at);)+
            }
        }

        impl<$($T: Perturb),+> Perturb for ($($T,)+) {
            fn perturb(&mut self, change: &mut impl FnMut(f64) -> f64) {
                $(self.$at.perturb(change);)+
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

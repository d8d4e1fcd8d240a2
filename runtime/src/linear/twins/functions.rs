//! Stand-ins for free functions that have no `#[differentiable]`.
//!
//! Generated code names a callee's struct with a `use` of the function. If the function has no
//! struct, the name falls through to one of these.

use super::call::Call;
use crate::data::slot::{NoDerivative, Slot};
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::sweep::{Pullback, SecondOrder, supports};
use core::mem;

/// The pullback of a call that ran as it is. It compiles only if no argument holds a derivative.
#[derive(Clone, Copy)]
pub struct Plain;

supports!([] Plain);

/// The stand-in for a function of `N` arguments.
pub struct Unannotated<const N: usize>;

macro_rules! arity {
    ($count:expr;) => {};
    ($count:expr; $first:ident $First:ident $($argument:ident $Argument:ident)*) => {
        arity!(@one $count; $first $First $($argument $Argument)*);
        arity!($count - 1; $($argument $Argument)*);
    };
    (@one $count:expr; $($argument:ident $Argument:ident)+) => {
        impl Unannotated<{ $count }> {
            #[inline(always)]
            #[allow(clippy::too_many_arguments)]
            pub fn twin<$($Argument,)+ R>(
                self, function: fn($($Argument),+) -> R,
                $($argument: $Argument,)+
                _: Call,
            ) -> (R, Plain) {
                (function($($argument),+), Plain)
            }

            #[inline(always)]
            #[allow(clippy::too_many_arguments)]
            pub fn forward_twin<'a, $($Argument,)+ R>(
                self, function: fn($($Argument),+) -> R,
                $($argument: $Argument,)+
                _: (Call, ($(arity!(@sink $Argument),)+)),
            ) -> (R, Plain) {
                (function($($argument),+), Plain)
            }
        }

        impl<'a, G> Pullback<G, ($(arity!(@sink $Argument),)+)> for Plain {
            #[inline(always)]
            fn pull(self, _: G, _: ($(arity!(@sink $Argument),)+)) {}
            #[inline(always)]
            fn push(self, blank: G, _: ($(arity!(@sink $Argument),)+), _: SecondOrder) -> G {
                blank
            }
        }
    };
    (@sink $Argument:ident) => { Sink<'a, NoDerivative> };
}
arity!(32; a A b B c C d D e E f F h H i I j J k K l L m M n N o O p P q Q
    a2 A2 b2 B2 c2 C2 d2 D2 e2 E2 f2 F2 h2 H2 i2 I2 j2 J2 k2 K2 l2 L2 m2 M2 n2 N2 o2 O2 p2 P2 q2 Q2);

/// Settles the generic argument of a standard function that is not the one being called.
type T = ();

macro_rules! standard {
    ($($name:ident($($argument:ident: $Argument:ty),+) -> $Output:ty, $Pullback:ident;)*) => {
        stand_ins!($($name[]($($Argument),+) -> $Output;)*);

        $(impl $name {
            #[inline(always)]
            pub fn twin<T: Differentiable>(
                self,
                function: fn($($Argument),+) -> $Output,
                $($argument: $Argument,)+
                _: Call,
            ) -> ($Output, $Pullback<T::Tangent>) {
                (function($($argument),+), $Pullback::new())
            }
        })*
    };
}

standard! {
    swap(a: &mut T, b: &mut T) -> (), Exchange;
    replace(place: &mut T, value: T) -> T, Replace;
    take(place: &mut T) -> T, Take;
    identity(value: T) -> T, Identity;
    black_box(value: T) -> T, Identity;
}

pullback! {
    Exchange<A>() where [A: Tangent] |(): (), a: A, b: A| {
        match (a.open(()), b.open(())) {
            (Some(a), Some(b)) => mem::swap(a, b),
            (a, b) => drop((take(a), take(b))),
        }
    } forwards {
        Exchange::new().pull((), (a, b));
    }
}

pullback! {
    Replace<A>() where [A: Tangent] |old: A, place: A, value: A| {
        let new = place.open(()).map_or_else(<A as Slot>::zero, |place| mem::replace(place, old));
        carry(value.open(()), new);
    } forwards {
        place.open(()).map_or(old, |place| mem::replace(place, value.copied()))
    }
}

pullback! {
    Take<A>() where [A: Tangent] |old: A, place: A| {
        if let Some(place) = place.open(()) {
            *place = old;
        }
    } forwards {
        take(place.open(()))
    }
}

pullback! {
    Identity<A>() where [A: Tangent] |seed: A, value: A| {
        carry(value.open(()), seed);
    } forwards {
        value.copied()
    }
}

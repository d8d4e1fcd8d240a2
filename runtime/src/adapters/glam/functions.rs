//! The rules of glam's free functions, each of which is a constructor.

#![allow(non_camel_case_types)] // A rule has the name of its function.

use crate::adapters::definitions::vectors;
use crate::adapters::equivalents::{Definition, Equivalent, Packed};
use crate::data::Real;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed};
use crate::linear::twins::call::Call;
use crate::linear::twins::identity::{Rule, Settles};

macro_rules! constructors {
    ($($($name:ident)+ = $definition:ty, $Arguments:ty, $Sinks:ty;)*) => {$($(
        pub struct $name;

        impl<Function> Settles<Function> for $name {}

        impl<F: Real, V: Packed> Rule<$Arguments, V> for $name
        where
            $definition: Definition<<$Arguments as Packed>::Floats, V::Floats>,
            for<'a> Equivalent<$definition, V, $Arguments>: Pullback<V, $Sinks>,
        {
            type Back = Equivalent<$definition, V, $Arguments>;
            type Sinks<'a> = $Sinks;
            type Pushed = Pushed<V>;

            #[inline(always)]
            fn twin(function: impl FnOnce($Arguments) -> V, given: $Arguments, _: Call) -> (V, Self::Back) {
                (function(given), Equivalent::LINEAR)
            }

            #[inline(always)]
            fn push(back: Self::Back, sinks: Self::Sinks<'_>) -> Pushed<V> {
                Pushed(back.push(V::lazy_zero(), sinks, None))
            }
        }
    )+)*};
}

constructors! {
    dvec2 = vectors::pair, (F, F), (Sink<'a, F>, Sink<'a, F>);
    dvec3 vec3a = vectors::triple, (F, F, F), (Sink<'a, F>, Sink<'a, F>, Sink<'a, F>);
    dvec4 dquat = vectors::quadruple, (F, F, F, F), (Sink<'a, F>, Sink<'a, F>, Sink<'a, F>, Sink<'a, F>);
}

//! The rules of glam's free functions, each of which is a constructor.

#![allow(non_camel_case_types)] // A rule has the name of its function.

use crate::adjoint::slot::Sink;
use crate::data::Real;
use crate::definitions::vectors;
use crate::equivalents::{Definition, Equivalent, Packed};
use crate::rules::{
    call::Call,
    identity::{Rule, Settles},
};
use crate::sweep::{Pullback, Pushed};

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

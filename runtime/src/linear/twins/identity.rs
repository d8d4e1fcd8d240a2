//! Lets rustc tell a function of libm, glam or nalgebra from another of its name.
//!
//! A call of such a name that finds no struct gets a [`Candidate`] for its stand-in. That takes the
//! function with a [`Rule`], which the type of the function's item has chosen. For any other
//! function the rule is [`Unruled`], and the call compiles just as it does with `Unannotated`.

use super::call::Call;
use super::functions::Plain;
use crate::data::slot::NoDerivative;
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::sink::Sink;
use core::marker::PhantomData;

/// The derivative of a function from a tuple of arguments to `R`.
pub trait Rule<Arguments, R> {
    type Back;
    type Sinks<'a>;
    type Pushed;
    fn twin(function: impl FnOnce(Arguments) -> R, given: Arguments, call: Call)
    -> (R, Self::Back);
    fn push(back: Self::Back, sinks: Self::Sinks<'_>) -> Self::Pushed;
}

/// Gives a crate's `Function` generic arguments, where the call is of another and so does not.
pub trait Settles<Function> {}

pub struct Unruled;

/// The stand-in for a function of `N` arguments that may be such a crate's.
pub struct Candidate<const N: usize>;

/// The type of the function that is called, beside those of the crate's two precisions. `Owner` is the
/// struct that came with its name.
pub struct Comparison<Owner, Written, Double, Single, Ruled>(
    PhantomData<(Owner, Written, Double, Single, Ruled)>,
);

#[inline(always)]
pub fn compare<Owner, Written, Double, Single, Ruled>(
    _: Owner,
    _: &Written,
    _: (Double, Single, Ruled),
) -> Comparison<Owner, Written, Double, Single, Ruled> {
    Comparison(PhantomData)
}

/// Pairs a function of `N` arguments with its rule.
pub struct Identified<const N: usize, Ruled>(PhantomData<Ruled>);

// Method lookup tries these four in turn.
impl<const N: usize, F, Single, Ruled> Comparison<Candidate<N>, F, F, Single, Ruled> {
    #[inline(always)]
    pub fn identified(self) -> Identified<N, Ruled> {
        Identified(PhantomData)
    }
}

pub trait IsSingle<const N: usize, Ruled>: Sized {
    #[inline(always)]
    fn identified(self) -> Identified<N, Ruled> {
        Identified(PhantomData)
    }
}

impl<const N: usize, F, Double, Ruled> IsSingle<N, Ruled>
    for Comparison<Candidate<N>, F, Double, F, Ruled>
{
}

pub trait IsUnannotated<const N: usize> {
    #[inline(always)]
    fn identified(&self) -> Identified<N, Unruled> {
        Identified(PhantomData)
    }
}

impl<const N: usize, F, D, S, R: Settles<D>> IsUnannotated<N>
    for Comparison<Candidate<N>, F, D, S, R>
{
}

pub trait IsAnnotated<Owner> {
    #[inline(always)]
    fn identified(&mut self) -> Probe<Owner> {
        Probe::default()
    }
}

impl<Owner, F, D, S, R: Settles<D>> IsAnnotated<Owner> for Comparison<Owner, F, D, S, R> {}

pub mod tiers {
    pub use super::{IsAnnotated as _, IsSingle as _, IsUnannotated as _};
}

macro_rules! arity {
    ($count:literal: $($argument:ident $A:ident),+) => {
        #[allow(clippy::type_complexity)]
        impl<Ruled> Identified<$count, Ruled> {
            #[inline(always)]
            pub fn own_function<$($A,)+ R>(self, function: fn($($A),+) -> R)
                -> ((Self, fn($($A),+) -> R),)
            {
                ((self, function),)
            }
        }

        #[allow(clippy::type_complexity)]
        impl Candidate<$count> {
            #[inline(always)]
            pub fn twin<Ruled: Rule<($($A,)+), R>, $($A,)+ R>(
                self,
                (_, function): (Identified<$count, Ruled>, fn($($A),+) -> R),
                $($argument: $A,)+
                call: Call,
            ) -> (R, Ruled::Back) {
                Ruled::twin(|($($argument,)+)| function($($argument),+), ($($argument,)+), call)
            }

            #[inline(always)]
            pub fn forward_twin<Ruled: Rule<($($A,)+), R>, $($A,)+ R>(
                self,
                function: (Identified<$count, Ruled>, fn($($A),+) -> R),
                $($argument: $A,)+
                (call, sinks): (Call, Ruled::Sinks<'_>),
            ) -> (R, Ruled::Pushed) {
                let (value, back) = self.twin(function, $($argument,)+ call);
                (value, Ruled::push(back, sinks))
            }
        }

        impl<$($A,)+ R> Rule<($($A,)+), R> for Unruled {
            type Back = Plain;
            type Sinks<'a> = ($(arity!(@each $A Sink<'a, NoDerivative>),)+);
            type Pushed = Plain;

            #[inline(always)]
            fn twin(function: impl FnOnce(($($A,)+)) -> R, given: ($($A,)+), _: Call) -> (R, Plain) {
                (function(given), Plain)
            }

            #[inline(always)]
            fn push(_: Plain, _: Self::Sinks<'_>) -> Plain {
                Plain
            }
        }
    };
    (@each $A:ident $Type:ty) => { $Type };
}
arity!(1: a A);
arity!(2: a A, b B);
arity!(3: a A, b B, c C);
arity!(4: a A, b B, c C, d D);

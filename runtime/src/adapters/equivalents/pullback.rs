//! The pullback of a call that has an equivalent definition.
//!
//! It keeps the arguments, and runs the definition's twin when it is swept. So its type has a name, and
//! its record is no larger than they are.

use super::packed::Packed;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Borrowed, Curvature, Pullback, SecondOrder, delegate, supports};
use crate::linear::twins::call::Call;
use crate::tape::aside::rarely;
use crate::tape::{Tape, arena::BriefTape};
use core::marker::PhantomData;

/// What the pullback of a definition has to keep.
pub trait Keeping {
    type Kept: Keep;
}

pub trait Keep {
    type Of<A: Packed>: Packed;
    const IS_LINEAR: bool;
    fn keep<A: Packed>(arguments: A) -> Self::Of<A>;
    fn arguments<A: Packed>(kept: Self::Of<A>) -> A;
}

pub struct Arguments;

impl Keep for Arguments {
    type Of<A: Packed> = A;
    const IS_LINEAR: bool = false;
    #[inline(always)]
    fn keep<A: Packed>(arguments: A) -> A {
        // Float by float, they stay in registers. A copy of the whole goes through the stack.
        A::unpacked(arguments.packed())
    }
    #[inline(always)]
    fn arguments<A: Packed>(kept: A) -> A {
        kept
    }
}

/// For a definition that is marked `#[linear]`, whose derivative is the same everywhere.
pub struct Nothing;

impl Keep for Nothing {
    type Of<A: Packed> = [f64; 0];
    const IS_LINEAR: bool = true;
    #[inline(always)]
    fn keep<A: Packed>(_: A) -> [f64; 0] {
        []
    }
    #[inline(always)]
    fn arguments<A: Packed>(_: [f64; 0]) -> A {
        A::lazy_zero()
    }
}

/// The floats of a definition's arguments, as a tuple.
pub trait Parameters: Tangent {
    type Sinks<'a>;
    fn sinks(&mut self) -> Self::Sinks<'_>;
}

/// `definitions!` implements it for the struct of each function.
pub trait Definition<Floats: Parameters, Value>: Keeping {
    fn pullback<'t>(
        arguments: Floats,
        call: Call<'t>,
    ) -> impl for<'a> Pullback<Value, Floats::Sinks<'a>>;
}

/// `G` is the tangent of the value, and `A` has those of the arguments.
pub struct Equivalent<D: Keeping, G, A: Packed>(<D::Kept as Keep>::Of<A>, PhantomData<G>);

impl<D: Keeping, G, A: Packed> Clone for Equivalent<D, G, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Keeping, G, A: Packed> Copy for Equivalent<D, G, A> {}

supports!([D: Keeping, G, A: Packed] Equivalent<D, G, A>);

impl<D: Keeping<Kept = Nothing>, G, A: Packed> Equivalent<D, G, A> {
    pub const LINEAR: Self = Equivalent([], PhantomData);
}

pub trait Recorded {
    type Arguments;
    fn record<M>(arguments: Self::Arguments, call: Call<M>) -> Self;
}

/// Each run of a twin is told that all its arguments are varied, so that all take the same steps.
const ALL: u64 = !0;

impl<D, G: Packed, A: Packed<Floats: Parameters>> Recorded for Equivalent<D, G, A>
where
    D: Definition<A::Floats, G::Floats>,
{
    type Arguments = A;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record<M>(arguments: A, call: Call<M>) -> Self {
        if call.curves() && !D::Kept::IS_LINEAR {
            // A sweep of second order takes the second partials from this tape.
            record_curvature::<D, _, _>(arguments.packed(), call.tape);
        }
        Equivalent(D::Kept::keep(arguments), PhantomData)
    }
}

#[inline(never)]
fn record_curvature<D: Definition<A, G>, A: Parameters, G>(arguments: A, tape: &Tape) {
    D::pullback(arguments, Call::new(tape, ALL).curving());
}

// These know no library's types, so a build has each once for a definition, unless it optimises.

#[cfg_attr(not(debug_assertions), inline(always))]
fn pull<D: Definition<A, G>, A: Parameters, G>(
    arguments: A,
    seed: G,
    second_order: SecondOrder,
) -> A {
    let (tape, mut sums) = (BriefTape::default(), A::lazy_zero());
    D::pullback(arguments, Call::new(&tape.0, ALL)).pull_with(seed, sums.sinks(), second_order);
    tape.end();
    sums
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn push<D: Definition<A, G>, A: Parameters, G: Tangent>(
    arguments: A,
    mut tangents: A,
    second_order: SecondOrder,
) -> G {
    let tape = BriefTape::default();
    let pushed = D::pullback(arguments, Call::new(&tape.0, ALL)).push(
        G::lazy_zero(),
        tangents.sinks(),
        second_order,
    );
    tape.end();
    pushed
}

#[inline(never)]
fn pull_apart<D: Definition<A, G>, A: Parameters, G>(
    arguments: A,
    seed: G,
    second_order: SecondOrder,
) -> A {
    pull::<D, A, G>(arguments, seed, second_order)
}

/// A definition's sweep of first order tests no product for the zero rule, which matters only if it
/// gives NaN. That of second order does, and the first time it runs it gives the same adjoints.
fn pull_tested<D: Definition<A, G>, A: Parameters, G>(arguments: A, seed: G) -> A {
    pull_apart::<D, A, G>(arguments, seed, Some(&Borrowed::copied(&[])))
}

#[inline(never)]
fn push_apart<D: Definition<A, G>, A: Parameters, G: Tangent>(
    arguments: A,
    tangents: A,
    second_order: SecondOrder,
) -> G {
    push::<D, A, G>(arguments, tangents, second_order)
}

macro_rules! arities {
    ($(($($sink:ident $A:ident $at:tt)+))*) => {$(
        impl<$($A: Tangent),+> Parameters for ($($A,)+) {
            type Sinks<'a> = ($(Sink<'a, $A>,)+);

            #[inline(always)]
            fn sinks(&mut self) -> Self::Sinks<'_> {
                ($(Sink::Exact(&mut self.$at),)+)
            }
        }

        impl<'a, D, G: Packed, $($A: Packed),+> Pullback<G, ($(Sink<'a, $A>,)+)> for Equivalent<D, G, ($($A,)+)>
        where
            D: Definition<($($A::Floats,)+), G::Floats>,
        {
            #[inline(always)]
            fn pull(self, seed: G, sinks: ($(Sink<'a, $A>,)+)) {
                self.pull_with(seed, sinks, None);
            }

            #[inline(always)]
            fn pull_curved(self, seed: G, sinks: ($(Sink<'a, $A>,)+), curvature: &Curvature) {
                self.pull_with(seed, sinks, Some(curvature));
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull_with(self, seed: G, ($($sink,)+): ($(Sink<'a, $A>,)+), second_order: SecondOrder) {
                let (arguments, seed) = (D::Kept::arguments::<($($A,)+)>(self.0).packed(), seed.packed());
                let sums = match second_order.filter(|_| !D::Kept::IS_LINEAR) {
                    None => {
                        let (sums, mut has_nan) = (pull::<D, _, _>(arguments, seed, None), false);
                        $(if !matches!($sink, Sink::None) {
                            sums.$at.visit_floats(&mut |float, _| has_nan |= float.is_nan());
                        })+
                        if !D::Kept::IS_LINEAR && has_nan { rarely(move || pull_tested::<D, _, _>(arguments, seed)) } else { sums }
                    }
                    curved => pull_apart::<D, _, _>(arguments, seed, curved),
                };
                $(carry($sink.sized(), $A::unpacked(sums.$at));)+
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn push(self, _: G, ($($sink,)+): ($(Sink<'a, $A>,)+), second_order: SecondOrder) -> G {
                let arguments = D::Kept::arguments::<($($A,)+)>(self.0).packed();
                let tangents = ($($sink.copied(),)+).packed();
                G::unpacked(match second_order.filter(|_| !D::Kept::IS_LINEAR) {
                    None => push::<D, _, _>(arguments, tangents, None),
                    curved => push_apart::<D, _, _>(arguments, tangents, curved),
                })
            }

            #[inline(always)]
            fn is_linear(self) -> bool {
                D::Kept::IS_LINEAR
            }
        }

        delegate!(['a, G, $($A: Slot,)+ P, Last: Slot] Ignoring<P, Last>: G, ($(Sink<'a, $A>,)+ Sink<'a, Last>) => P: G, ($(Sink<'a, $A>,)+);
            |this, seed, ($($sink,)+ _)| this.0, seed, ($($sink,)+); |tangent| tangent);
    )*};
}
arities!((a A 0) (a A 0 b B 1) (a A 0 b B 1 c C 2) (a A 0 b B 1 c C 2 e E 3));

/// For a call whose last argument, such as a tolerance, does not change its value smoothly.
pub struct Ignoring<P, Last>(P, PhantomData<fn(Last)>);

impl<P, Last> Ignoring<P, Last> {
    #[inline(always)]
    pub fn new(back: P) -> Self {
        Ignoring(back, PhantomData)
    }
}

impl<P: Copy, Last> Clone for Ignoring<P, Last> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Copy, Last> Copy for Ignoring<P, Last> {}

supports!([P, Last] Ignoring<P, Last>);

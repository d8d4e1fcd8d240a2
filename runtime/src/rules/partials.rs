//! Pullbacks of scalar functions, from their partial derivatives.

use super::zeros::{Scale, ZeroTest, times};
use crate::adjoint::slot::{Sink, Slot};
use crate::adjoint::transfer::carry;
use crate::data::Real;
use crate::sweep::{Bend, Curvature, Pullback, supports};
use core::array;

/// One partial derivative per argument.
#[derive(Clone, Copy)]
pub struct Partials<F, const N: usize>(pub(crate) [F; N]);

supports!([F, const N: usize] Partials<F, N>);

/// The number of second derivatives that a function of `count` arguments notes: the upper triangle
/// of its Hessian, by rows.
pub(crate) const fn triangle(count: usize) -> usize {
    count * (count + 1) / 2
}

/// The pullback of a method of floats, for a sweep that multiplies by its partials itself.
pub trait Slopes<F> {
    fn slope(&self, at: usize) -> F;
}

impl<F: Copy, const N: usize> Slopes<F> for Partials<F, N> {
    #[inline(always)]
    fn slope(&self, at: usize) -> F {
        self.0[at]
    }
}

impl<F, S: Slopes<F>> Slopes<F> for &S {
    #[inline(always)]
    fn slope(&self, at: usize) -> F {
        S::slope(self, at)
    }
}

impl<F: Real, const N: usize> Partials<F, N> {
    /// What the argument `at` gains from a seed, and what the result gains from its tangent.
    #[inline(always)]
    pub(crate) fn term(&self, at: usize, seed: F) -> F {
        times(seed, self.0[at])
    }

    #[inline(always)]
    pub(crate) fn pushed(&self, tangents: [F; N], second_order: Bend) -> F {
        if let Some(curvature) = second_order {
            let second_partials = curvature.second_partials(triangle(N));
            let second = |row: usize, column: usize| {
                let (row, column) = (row.min(column), row.max(column));
                F::from_widened(second_partials[triangle(N) - triangle(N - row) + column - row])
            };
            let slope =
                |row| sum(array::from_fn::<F, N, _>(|at| times(tangents[at], second(row, at))));
            curvature.make_terms(|[seed]| array::from_fn::<F, N, _>(|row| times(seed, slope(row))));
        }
        sum::<F, N>(array::from_fn(|at| self.term(at, tangents[at])))
    }

    /// What each argument gains in a reverse sweep of second order.
    #[inline(always)]
    pub(crate) fn curved_terms(&self, seed: F, curvature: &Curvature) -> [F; N] {
        let terms: [F; N] = curvature.exchange([seed]);
        array::from_fn(|at| self.term(at, seed) + terms[at])
    }
}

#[inline(always)]
fn sum<F: Real, const N: usize>(terms: [F; N]) -> F {
    terms.into_iter().fold(F::lazy_zero(), |sum, term| sum + term)
}

macro_rules! arity {
    ($count:literal: $($sink:ident $F:ident $at:literal),+) => {
        impl<'a, F: Real> Pullback<F, ($(Sink<'a, $F>,)+)>
            for Partials<F, $count>
        {
            #[inline(always)]
            fn pull(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+)) {
                $(carry($sink.open(()), self.term($at, seed));)+
            }

            #[inline(always)]
            fn pull_tested(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+), test: ZeroTest) {
                $(carry($sink.open(()), Scale::times(seed, self.0[$at], test));)+
            }

            #[inline(always)]
            fn push(self, _: F, ($($sink,)+): ($(Sink<'a, $F>,)+), second_order: Bend) -> F {
                self.pushed([$($sink.copied()),+], second_order)
            }

            #[inline(always)]
            fn pull_curved(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+), curvature: &Curvature) {
                let terms = self.curved_terms(seed, curvature);
                $(carry($sink.open(()), terms[$at]);)+
            }
        }
    };
}
arity!(1: x F 0);
arity!(2: x F 0, y F 1);
arity!(3: x F 0, y F 1, z F 2);

/// The pullback of a function whose derivative is zero by every argument.
pub struct Flat<A>(core::marker::PhantomData<fn(A)>);

supports!([A] Flat<A>);

impl<A> Flat<A> {
    pub(super) const NEW: Self = Flat(core::marker::PhantomData);
}

impl<A> Clone for Flat<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Flat<A> {}

macro_rules! flat {
    ($(($($A:ident),+)),*) => {$(
        impl<'a, A: Slot> Pullback<A, ($(Sink<'a, $A>,)+)> for Flat<A> {
            #[inline(always)]
            fn pull(self, _: A, _: ($(Sink<'a, $A>,)+)) {}

            #[inline(always)]
            fn push(self, blank: A, _: ($(Sink<'a, $A>,)+), _: Bend) -> A {
                blank
            }
        }
    )*};
}
flat!((A), (A, A), (A, A, A));

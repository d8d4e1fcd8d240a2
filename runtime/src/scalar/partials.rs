//! Pullbacks of scalar functions, from their partial derivatives.

use crate::data::Real;
use crate::data::zeros::{Scale, ZeroTest, is_ordinary, times};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{
    Curvature, DependencyGraph, Direction, Node, PathFingerprint, Pullback, SecondOrder, supports,
};
use core::array;

/// One partial derivative per argument.
#[derive(Clone, Copy)]
pub struct Partials<F, const N: usize>(pub(crate) [F; N]);

supports!([F, const N: usize] Partials<F, N>);

/// The [`Partials`] of one entry of a table, in the type `$F`. Each is computed only if its argument
/// is varied, and the second partials only if they will be swept.
macro_rules! tabulated {
    ($F:ty, $call:ident, [$($partial:expr),+] $(, |$($d:pat_param),+| [$($second:expr),+])?) => {{
        use $crate::scalar::floats::{n, note_second_partials};
        let mut position = 0;
        let partials: [$F; _] = [$({
            position += 1;
            if $call.wants(position - 1) || $call.curves() { $partial } else { n(0.0) }
        }),+];
        if $call.curves() {
            $(let [$($d),+] = partials;)?
            let second_partials: &[$F] = &[$($($second),+)?];
            note_second_partials($call, second_partials, partials.len());
        }
        $crate::scalar::partials::Partials(partials)
    }};
}
pub(crate) use tabulated;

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

    /// As [`Self::term`] for each lane. One test of the slope keeps the zero rule for them all.
    #[inline(always)]
    fn terms<const LANES: usize>(&self, at: usize, mut lanes: [F; LANES]) -> [F; LANES] {
        let slope = self.0[at];
        if is_ordinary(slope) {
            lanes.iter_mut().for_each(|lane| *lane *= slope);
        } else {
            lanes.iter_mut().for_each(|lane| *lane = times(*lane, slope));
        }
        lanes
    }

    #[inline(always)]
    pub(crate) fn pushed(&self, tangents: [F; N], second_order: SecondOrder) -> F {
        if let Some(curvature) = second_order {
            let second_partials = curvature.second_partials(triangle(N));
            curvature.make_terms(|[seed]| hvp(second_partials, seed, tangents));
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

/// `seed` times the product of the Hessian with the tangents.
#[inline(always)]
fn hvp<F: Real, const N: usize>(second_partials: &[f64], seed: F, tangents: [F; N]) -> [F; N] {
    let second = |row: usize, column: usize| {
        let (row, column) = (row.min(column), row.max(column));
        F::from_widened(second_partials[triangle(N) - triangle(N - row) + column - row])
    };
    let slope = |row| sum(array::from_fn::<F, N, _>(|at| times(tangents[at], second(row, at))));
    array::from_fn(|row| times(seed, slope(row)))
}

#[inline(always)]
fn sum<F: Real, const N: usize>(terms: [F; N]) -> F {
    terms.into_iter().fold(F::lazy_zero(), |sum, term| sum + term)
}

macro_rules! arity {
    ($count:literal: $($sink:ident $F:ident $at:tt),+) => {
        impl<'a, F: Real> Pullback<F, ($(Sink<'a, $F>,)+)>
            for Partials<F, $count>
        {
            #[inline(always)]
            fn pull(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+)) {
                $(carry($sink.open(()), self.term($at, seed));)+
            }

            #[inline(always)]
            fn pull_tested(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+), test: ZeroTest) {
                $(carry($sink.open(()), Scale::times_with(seed, self.0[$at], test));)+
            }

            #[inline(always)]
            fn push(self, _: F, ($($sink,)+): ($(Sink<'a, $F>,)+), second_order: SecondOrder) -> F {
                self.pushed([$($sink.copied()),+], second_order)
            }

            #[inline(always)]
            fn pull_curved(self, seed: F, ($($sink,)+): ($(Sink<'a, $F>,)+), curvature: &Curvature) {
                let terms = self.curved_terms(seed, curvature);
                $(carry($sink.open(()), terms[$at]);)+
            }

            #[inline(always)]
            fn push_many<const LANES: usize>(self, lanes: [(F, ($(Sink<'a, $F>,)+)); LANES]) -> [F; LANES] {
                $(let $sink: [F; LANES] = self.terms($at, array::from_fn(|lane| lanes[lane].1.$at.copied()));)+
                array::from_fn(|lane| sum([$($sink[lane]),+]))
            }

            #[inline(always)]
            fn pull_many<const LANES: usize>(self, lanes: [(F, ($(Sink<'a, $F>,)+)); LANES]) {
                let seeds: [F; LANES] = array::from_fn(|lane| lanes[lane].0);
                let terms = [$(self.terms($at, seeds)),+];
                for (lane, (_, ($($sink,)+))) in lanes.into_iter().enumerate() {
                    $(carry($sink.open(()), terms[$at][lane]);)+
                }
            }

            #[inline(always)]
            fn pull_dual<const LANES: usize>(
                self,
                seed: F,
                sinks: ($(Sink<'a, $F>,)+),
                directions: [Direction<F, ($(Sink<'a, $F>,)+)>; LANES],
                second_partials: &[f64],
            ) {
                self.pull(seed, sinks);
                self.pull_many(directions.map(|Direction { tangents, seed: of_seed, sinks: ($(mut $sink,)+), .. }| {
                    let terms = hvp(second_partials, seed, [$(tangents.$at.copied()),+]);
                    $(carry($sink.reborrow().open(()), terms[$at]);)+
                    (of_seed, ($($sink,)+))
                }));
            }

            #[inline]
            fn push_pattern(self, _: F, ($($sink,)+): ($(Sink<'a, $F>,)+), graph: &mut DependencyGraph) -> Option<F> {
                Some(graph.nonlinear([$(Node::of($sink.copied())),+]).label())
            }

            #[inline(always)]
            fn fingerprint(self, _: &mut PathFingerprint) -> bool {
                true
            }
        }
    };
}
arity!(1: x F 0);
arity!(2: x F 0, y F 1);
arity!(3: x F 0, y F 1, z F 2);

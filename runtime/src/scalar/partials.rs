//! Pullbacks of scalar functions, from their partial derivatives.

use crate::data::Real;
use crate::data::wide::{Wide, checked_product};
use crate::data::zeros::{Scale, ZeroTest, is_ordinary, times};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{
    Curvature, DependencyGraph, Direction, Kink, Node, PathFingerprint, Pullback, SecondOrder,
    SecondPartials, note_second_partials, supports,
};
use crate::linear::twins::call::Call;
use crate::tape::aside::rarely;
use core::array;

/// One partial derivative per argument.
#[derive(Clone, Copy)]
pub struct Partials<F, const N: usize>(pub(crate) [F; N]);

supports!([F, const N: usize] Partials<F, N>);

/// The [`Partials`] of one entry of a table, in the type `$F`. Each is computed only if its argument
/// is varied, and the second partials only if they will be swept.
macro_rules! tabulated {
    ($F:ty, $call:ident, [$($partial:tt)+] $($second:tt)*) => {
        tabulated!($F, $call, kink = None, [$($partial)+] $($second)*)
    };
    (
        $F:ty, $call:ident, kink = $kink:expr, [$($partial:expr),+]
        $(, |$($d:pat_param),+| [$($second:expr),+])?
    ) => {{
        use $crate::scalar::floats::n;
        let mut position = 0;
        let partials: [$F; _] = [$({
            position += 1;
            if $call.wants(position - 1) || $call.curves() { $partial } else { n(0.0) }
        }),+];
        $crate::scalar::partials::if_it_curves($call, move || {
            $(let [$($d),+] = partials.map($crate::data::wide::wide);)?
            let second_partials = [$($($crate::data::wide::wide($second)),+)?];
            $crate::scalar::partials::note($call, &second_partials, partials.len(), $kink);
        });
        $crate::scalar::partials::Partials(partials)
    }};
}
pub(crate) use tabulated;

/// `note` stays out of line, and so out of the way of a gradient.
#[inline(always)]
pub(crate) fn if_it_curves(call: Call, note: impl FnOnce()) {
    #[inline(never)]
    fn apart(note: impl FnOnce()) {
        note();
    }
    if call.curves() {
        apart(note);
    }
}

/// Notes those of a function of so many `arguments`. Any that are missing at the end are zero.
#[inline(always)]
pub(crate) fn note(call: Call, second_partials: &[Wide], arguments: usize, kink: Option<Kink>) {
    note_second_partials(call.tape, second_partials, triangle(arguments), kink);
}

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
        let result = sum::<F, N>(array::from_fn(|at| self.term(at, tangents[at])));
        let Some(curvature) = second_order else { return result };
        let second_partials = curvature.second_partials(triangle(N));
        curvature.make_terms(|[seed]| hvp(second_partials, seed, tangents));
        let Some(pieces) = curvature.pieces() else { return result };
        rarely(move || pieces.pushed(|| second_partials.kinks(), &tangents, result))
    }

    /// What each argument gains in a reverse sweep of second order.
    #[inline(always)]
    pub(crate) fn curved_terms(&self, mut seed: F, curvature: &Curvature) -> [F; N] {
        let mut terms: [F; N] = curvature.exchange([seed]);
        if let Some(pieces) = curvature.pieces() {
            (seed, terms) = rarely(move || pieces.pulled(seed, terms));
        }
        array::from_fn(|at| self.term(at, seed) + terms[at])
    }
}

/// Where an entry of the Hessian is noted.
#[inline(always)]
pub(super) fn position<const N: usize>(row: usize, column: usize) -> usize {
    let (row, column) = (row.min(column), row.max(column));
    triangle(N) - triangle(N - row) + column - row
}

/// `seed` times the product of the Hessian with the tangents.
#[inline(always)]
pub(crate) fn hvp<F: Real, const N: usize>(
    second_partials: SecondPartials,
    seed: F,
    tangents: [F; N],
) -> [F; N] {
    'plain: {
        let (Some(plain), mut slopes) = (second_partials.plain(), [-0.0; N]) else { break 'plain };
        for row in 0..N {
            for at in 0..N {
                let second = plain[position::<N>(row, at)];
                let Some(term) = checked_product(tangents[at].widened(), second) else {
                    break 'plain;
                };
                slopes[row] += term;
            }
        }
        return array::from_fn(|row| F::from_widened(Scale::times(seed.widened(), slopes[row])));
    }
    rarely(move || {
        array::from_fn(|row| {
            let term = |at| second_partials.wide(position::<N>(row, at)) * tangents[at];
            ((0..N).fold(Wide::default(), |sum, at| sum + term(at)) * seed).narrowed()
        })
    })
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
                    let terms = hvp(SecondPartials::first_of(second_partials, triangle($count)), seed, [$(tangents.$at.copied()),+]);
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

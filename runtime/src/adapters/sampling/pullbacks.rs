//! Partials by a distribution's parameters, in the places where each call has them.

use crate::data::slot::{NoDerivative, Slot};
use crate::data::wide::Wide;
use crate::data::{ErrorTangent, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{delegate, supports};
use crate::linear::twins::call::Call;
use crate::scalar::partials::{Partials, note};

/// The partials by two parameters, which have one adjoint.
#[derive(Clone, Copy)]
pub struct OfPair<F>(Partials<F, 2>);

supports!([F] OfPair<F>);
delegate!(['a, F: Real] OfPair<F>: F, (Sink<'a, (F, F)>,) => Partials<F, 2>: F, (Sink<'a, F>, Sink<'a, F>);
    |this, seed, (pair,)| this.0, seed, apart(pair); |tangent| tangent);

#[inline(always)]
fn apart<F: Real>(pair: Sink<'_, (F, F)>) -> (Sink<'_, F>, Sink<'_, F>) {
    pair.sized().map_or((Sink::None, Sink::None), |(a, b)| (Sink::Exact(a), Sink::Exact(b)))
}

#[inline]
pub fn noted<F: Real, const N: usize>(
    call: Call,
    first: [F; N],
    second: &[Wide],
) -> Partials<F, N> {
    if call.curves() {
        note(call, second, N, None);
    }
    Partials(first)
}

impl<F: Real> OfPair<F> {
    #[inline]
    pub fn new(call: Call, first: [F; 2], second: &[Wide]) -> Self {
        OfPair(noted(call, first, second))
    }
}

/// That of `distribution.sample(rng)`.
#[derive(Clone, Copy)]
pub struct BeforeGenerator<P>(pub P);

supports!([P] BeforeGenerator<P>);
delegate!(['a, G, S: Slot + ?Sized, P] BeforeGenerator<P>: G, (Sink<'a, S>, Sink<'a, NoDerivative>) => P: G, (Sink<'a, S>,);
    |this, seed, (parameters, _)| this.0, seed, (parameters,); |tangent| tangent);

/// That of `rng.sample(distribution)`.
#[derive(Clone, Copy)]
pub struct AfterGenerator<P>(pub P);

supports!([P] AfterGenerator<P>);
delegate!(['a, G, S: Slot + ?Sized, P] AfterGenerator<P>: G, (Sink<'a, NoDerivative>, Sink<'a, S>) => P: G, (Sink<'a, S>,);
    |this, seed, (_, parameters)| this.0, seed, (parameters,); |tangent| tangent);

/// That of `from_zscore`.
#[derive(Clone, Copy)]
pub struct OfPairAndScore<F>(pub Partials<F, 3>);

supports!([F] OfPairAndScore<F>);
delegate!(['a, F: Real] OfPairAndScore<F>: F, (Sink<'a, (F, F)>, Sink<'a, F>) => Partials<F, 3>: F, (Sink<'a, F>, Sink<'a, F>, Sink<'a, F>);
    |this, seed, (pair, score)| this.0, seed, { let (a, b) = apart(pair); (a, b, score) }; |tangent| tangent);

pullback! {
    /// That of a `new` of one parameter.
    MadeOfOne<A>(is_ok: bool) where [A: Tangent] |seed: Result<A, ErrorTangent>, only: A| {
        if let Ok(seed) = seed {
            carry(only.open(()), seed);
        }
    } forwards {
        if is_ok { Ok(only.copied()) } else { seed }
    } moves(path) {
        path.note(&[is_ok.into()]);
    }
}

pullback! {
    MadeOfTwo<A>(is_ok: bool) where [A: Tangent] |seed: Result<(A, A), ErrorTangent>, first: A, second: A| {
        if let Ok(seed) = seed {
            carry(first.open(()), seed.0);
            carry(second.open(()), seed.1);
        }
    } forwards {
        if is_ok { Ok((first.copied(), second.copied())) } else { seed }
    } moves(path) {
        path.note(&[is_ok.into()]);
    }
}

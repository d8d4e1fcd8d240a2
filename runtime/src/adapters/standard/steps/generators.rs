//! A chain as a twin closure, which makes one item at each call.

use super::sources::Passed;
use super::{BackSteps, Steps};
use crate::data::{Captures, Differentiable, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};
use crate::linear::twins::closures::{Back, Recorder1, back, recorder};
use crate::tape::Tape;
use alloc::boxed::Box;
use core::marker::PhantomData;

/// What a generator can do, as the bits of its `TRAITS`. The macro's `hir::Generator` has their meanings.
pub const TWO_ENDED: u8 = 1;
pub const COUNTED: u8 = 2;
pub const LISTED: u8 = 4;
pub const INDEXED: u8 = 8;
pub const TRUSTED: u8 = 16;
const LENT: u8 = 32;

type Seed<T> = Option<TangentOf<T>>;

pub trait Advance {
    type Item: Differentiable;
    fn advance<'t>(&mut self, from_back: bool, tape: &'t Tape) -> Advanced<'t, Self::Item>;
}

type Advanced<'t, T> = (Option<T>, Made<back!('t, Seed<T>, ())>);

/// The closure borrows what the chain's closures borrow, so it is handed what it owns at each call.
pub struct Resumed<State, F, T>(Option<State>, F, PhantomData<fn() -> T>);

impl<State: Clone, F: Clone, T> Clone for Resumed<State, F, T> {
    fn clone(&self) -> Self {
        Resumed(self.0.clone(), self.1.clone(), PhantomData)
    }
}

impl<State, T: Differentiable, F> Advance for Resumed<State, F, T>
where
    F: FnMut(State, (bool,), Recorder1<'_, '_, Seed<T>, ()>) -> (State, Option<T>),
{
    type Item = T;

    #[inline]
    fn advance<'t>(&mut self, from_back: bool, tape: &'t Tape) -> Advanced<'t, T> {
        let (mut back, Resumed(kept, resume, _)) = (Back::default(), self);
        let Some(state) = kept.take() else { return (None, Made(back)) };
        let (state, item) = resume(state, (from_back,), recorder(tape, &mut back));
        *kept = Some(state);
        (item, Made(back))
    }
}

impl<T: Differentiable> Advance for Box<dyn Advance<Item = T> + '_> {
    type Item = T;

    #[inline]
    fn advance<'t>(&mut self, from_back: bool, tape: &'t Tape) -> Advanced<'t, T> {
        (**self).advance(from_back, tape)
    }
}

#[derive(Clone)]
pub struct Generator<A, const TRAITS: u8> {
    chain: A,
    /// How many items are left, if it is `COUNTED`.
    left: usize,
}

type Boxed<'a, T, const TRAITS: u8> = Generator<Box<dyn Advance<Item = T> + 'a>, TRAITS>;

#[inline(always)]
pub fn generator<const TRAITS: u8, State, T: Differentiable, F>(
    left: usize,
    state: State,
    resume: F,
) -> Generator<Resumed<State, F, T>, TRAITS>
where
    F: FnMut(State, (bool,), Recorder1<'_, '_, Seed<T>, ()>) -> (State, Option<T>),
{
    Generator { chain: Resumed(Some(state), resume, PhantomData), left }
}

/// What a resumed `flat_map` has before its first inner iterator.
#[inline(always)]
pub fn no_inner<'a, T: Differentiable>() -> Option<Boxed<'a, T, 0>> {
    None
}

impl<A: Advance, const TRAITS: u8> Generator<A, TRAITS> {
    #[inline(always)]
    pub fn into_argument(self) -> Passed<Self, true> {
        Passed(self)
    }

    /// The box gives a recursion that lends its iterator on one type at every depth.
    #[inline]
    pub fn into_lent_argument<'a>(self) -> Passed<Boxed<'a, A::Item, LENT>, true>
    where
        A: 'a,
    {
        Passed(Generator { chain: Box::new(self.chain), left: 0 })
    }

    #[inline(always)]
    pub fn into_value(self) -> Passed<Self> {
        Passed(self)
    }

    /// All chains with these items then have one type.
    #[inline]
    pub fn into_boxed<'a>(self) -> Passed<Boxed<'a, A::Item, 0>>
    where
        A: 'a,
    {
        Passed(Generator { chain: Box::new(self.chain), left: 0 })
    }

    #[inline(always)]
    fn step<'t>(&mut self, from_back: bool, tape: &'t Tape) -> Advanced<'t, A::Item> {
        self.left = self.left.saturating_sub(1);
        self.chain.advance(from_back, tape)
    }

    #[inline(always)]
    fn step_back<'t>(&mut self, tape: &'t Tape) -> Advanced<'t, A::Item> {
        const {
            assert!(
                TRAITS & TWO_ENDED != 0,
                "cannot differentiate a chain that another function takes from the back, unless \
                 it only maps and filters a range or a collection; `collect` it first"
            );
        }
        self.step(true, tape)
    }
}

// An item that no derivative depends on is recorded on a tape of its own.
impl<A: Advance, const TRAITS: u8> Iterator for Generator<A, TRAITS> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        self.step(false, &Tape::default()).0
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        if TRAITS & COUNTED != 0 { (self.left, Some(self.left)) } else { (0, None) }
    }
}

impl<A: Advance, const TRAITS: u8> DoubleEndedIterator for Generator<A, TRAITS> {
    fn next_back(&mut self) -> Option<A::Item> {
        self.step_back(&Tape::default()).0
    }
}

impl<A: Advance, const TRAITS: u8> ExactSizeIterator for Generator<A, TRAITS> {
    #[inline]
    fn len(&self) -> usize {
        const {
            assert!(
                TRAITS & COUNTED != 0,
                "cannot differentiate a chain whose length another function asks for, unless it \
                 only maps a range or a collection; `collect` it first"
            );
        }
        self.left
    }
}

has_tangent!([A, const TRAITS: u8] Generator<A, TRAITS> => Captures);

impl<A: Advance, const TRAITS: u8> Steps for Generator<A, TRAITS> {
    type Seed = Seed<A::Item>;
    type Back<'t> = Made<back!('t, Seed<A::Item>, ())>;
    const IS_LISTED: bool = TRAITS & LISTED != 0;
    const IS_LENT: bool = TRAITS & LENT != 0;

    #[inline]
    fn indexed_length(&self, folds: bool) -> Option<usize> {
        let is_counted = TRAITS & INDEXED != 0 || folds && TRAITS & TRUSTED != 0;
        is_counted.then(|| self.size_hint().1.unwrap_or(usize::MAX))
    }

    #[inline(always)]
    fn recorded_next<'t>(&mut self, tape: &'t Tape) -> (Option<Self::Item>, Self::Back<'t>) {
        self.step(false, tape)
    }
}

impl<A: Advance, const TRAITS: u8> BackSteps for Generator<A, TRAITS> {
    #[inline(always)]
    fn recorded_next_back<'t>(&mut self, tape: &'t Tape) -> (Option<Self::Item>, Self::Back<'t>) {
        self.step_back(tape)
    }
}

/// The pullback of the closure's call, without the sink of its argument.
#[derive(Clone, Copy)]
pub struct Made<P>(P);

supports!([P] Made<P>);

impl<'a, G, P> Pullback<G, (Sink<'a, Captures>,)> for Made<P>
where
    P: for<'b> Pullback<G, (Sink<'b, Captures>, Sink<'b, ()>)>,
{
    #[inline(always)]
    fn pull(self, seed: G, (chain,): (Sink<'a, Captures>,)) {
        self.0.pull(seed, (chain, Sink::None));
    }

    #[inline(always)]
    fn push(self, blank: G, (chain,): (Sink<'a, Captures>,), second_order: SecondOrder) -> G {
        self.0.push(blank, (chain, Sink::None), second_order)
    }

    #[inline(always)]
    fn pull_curved(self, seed: G, (chain,): (Sink<'a, Captures>,), curvature: &Curvature) {
        self.0.pull_curved(seed, (chain, Sink::None), curvature);
    }
}

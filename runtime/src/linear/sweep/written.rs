//! Pullbacks that are made of closures, and have more than reverse mode.

use super::{Curvature, Pullback, SecondOrder, Supports};
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;

pub enum Way<'c, Seed> {
    Pull(Seed, SecondOrder<'c>),
    Push(SecondOrder<'c>),
}

/// A `dyn` pullback in one word. With two, the caller would load both at once from two stores, and
/// wait for that.
pub struct Thin<'t, F: ?Sized>(&'t &'t F);

impl<F: ?Sized> Clone for Thin<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: ?Sized> Copy for Thin<'_, F> {}

impl<'t, F: ?Sized> Thin<'t, F> {
    #[inline(always)]
    pub fn new(sweep: &'t F, tape: &'t Tape) -> Self {
        Thin(tape.keep(sweep))
    }
}

impl<Seed, Sinks, F: Fn(Seed, Sinks) + ?Sized> Pullback<Seed, Sinks> for Thin<'_, F> {
    const ORDER: u8 = 0;

    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        (**self.0)(seed, sinks);
    }

    fn push(self, _: Seed, _: Sinks, _: SecondOrder) -> Seed {
        unreachable!("a caller checks the order")
    }
}

/// One closure for both ways, so that it can be `dyn`. It returns what it has pushed, unless that
/// is zero.
#[derive(Clone, Copy)]
pub struct Swept<F, const ORDER: u8 = 2>(pub F);

impl<Seed, Sinks, F, const ORDER: u8> Pullback<Seed, Sinks> for Swept<F, ORDER>
where
    F: Fn(Way<Seed>, Sinks) -> Option<Seed> + Copy,
{
    const ORDER: u8 = ORDER;

    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        self.0(Way::Pull(seed, None), sinks);
    }

    #[inline(always)]
    fn push(self, blank: Seed, sinks: Sinks, second_order: SecondOrder) -> Seed {
        self.0(Way::Push(second_order), sinks).unwrap_or(blank)
    }

    #[inline(always)]
    fn pull_curved(self, seed: Seed, sinks: Sinks, curvature: &Curvature) {
        self.0(Way::Pull(seed, Some(curvature)), sinks);
    }
}

macro_rules! arities {
    ($($Back:ident $record:ident: $($A:ident)+;)*) => {$(
        pub type $Back<'t, G, $($A),+> = Swept<&'t dyn Fn(Way<G>, ($(Sink<'_, $A>,)+)) -> Option<G>>;

        /// Unless the call is linear, `sweep` has to heed the `SecondOrder` in each way.
        #[inline]
        pub fn $record<'t, G, $($A: Slot + ?Sized),+>(
            tape: &'t Tape,
            sweep: impl Fn(Way<G>, ($(Sink<'_, $A>,)+)) -> Option<G> + Copy + 't,
        ) -> $Back<'t, G, $($A),+> {
            Swept(tape.keep(sweep))
        }
    )*};
}

arities! {
    Back1 record1: A;
    Back2 record2: A B;
    Back3 record3: A B C;
    Back5 record5: A B C D E;
}

/// One record, and a way from it to each sweep. Closures that captured it would each have a copy.
#[derive(Clone, Copy)]
pub struct Sweeps<Record, Pull, Push, Curved, const ORDER: u8>(
    pub Record,
    pub Pull,
    pub Push,
    pub Curved,
);

/// Tells a closure the type of its parameter.
#[inline(always)]
pub fn given<Record, Sweep, F: Fn(Record) -> Sweep>(_: &Record, sweep: F) -> F {
    sweep
}

impl<Seed, Sinks, R: Copy, A, B, C, const ORDER: u8> Pullback<Seed, Sinks>
    for Sweeps<R, A, B, C, ORDER>
where
    A: Opens<R, Sweep: Fn(Seed, Sinks)>,
    B: Opens<R, Sweep: Fn(Sinks, SecondOrder) -> Seed>,
    C: Opens<R, Sweep: Fn(Seed, Sinks, &Curvature)>,
{
    const ORDER: u8 = ORDER;

    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        self.1.open(self.0)(seed, sinks);
    }

    #[inline(always)]
    fn push(self, _: Seed, sinks: Sinks, second_order: SecondOrder) -> Seed {
        self.2.open(self.0)(sinks, second_order)
    }

    #[inline(always)]
    fn pull_curved(self, seed: Seed, sinks: Sinks, curvature: &Curvature) {
        self.3.open(self.0)(seed, sinks, curvature);
    }
}

pub trait Opens<Record>: Copy {
    type Sweep;
    fn open(self, record: Record) -> Self::Sweep;
}

impl<Record, Sweep, F: Fn(Record) -> Sweep + Copy> Opens<Record> for F {
    type Sweep = Sweep;

    #[inline(always)]
    fn open(self, record: Record) -> Sweep {
        self(record)
    }
}

macro_rules! orders {
    ($($has:literal >= $asked:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F> Supports<$asked> for Swept<F, $has> {}
        #[diagnostic::do_not_recommend]
        impl<R, A, B, C> Supports<$asked> for Sweeps<R, A, B, C, $has> {}
    )*};
}

orders!(1 >= 1, 2 >= 1, 2 >= 2);

//! Comparing the slopes of two runs. Their results can agree although they drew other numbers, as
//! those of a dropout do at zero.
//!
//! An audit sweeps each run from a seed of its own, so only a sample of the runs has one.

use super::fingerprint::{Fingerprint, weight};
use crate::data::Tangent;
use crate::data::slot::{ConstantParameter, NoDerivative, Opaque, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::is_auditing;
use crate::linear::twins::call::Call;
use crate::tape::Tape;
use alloc::collections::BTreeMap;
use core::any::Any;
use core::cell::RefCell;

thread_local! {
    /// How often each function has been called, by its address.
    static CALLS: RefCell<BTreeMap<usize, usize>> = const { RefCell::new(BTreeMap::new()) };
}

/// An audit runs all the checkpoints inside again, so in a recursion they cannot each have one.
const AUDITED_LEVELS: u8 = 3;

/// The tape for a run of a checkpointed call.
#[inline]
pub fn tape_within(outer: &Tape) -> Tape {
    let mut tape = Tape::default();
    tape.level = outer.level.saturating_add(1);
    tape
}

/// Counts a call of `function`.
pub fn audits_call(function: *const (), tape: &Tape) -> bool {
    let count = |calls: &RefCell<BTreeMap<_, usize>>| {
        let mut calls = calls.borrow_mut();
        let count = calls.entry(function.addr()).or_default();
        *count = count.wrapping_add(1);
        *count
    };
    tape.level < AUDITED_LEVELS
        && !is_auditing()
        && CALLS.try_with(count).ok().is_none_or(|it| it <= 64 || it % 64 == 0)
}

/// An audited step runs as its twin, which may round otherwise. So no earlier loop has a say.
pub(super) fn audits_step(at: usize) -> bool {
    at < 16 || at.is_power_of_two()
}

/// An adjoint, or a marker for none.
pub trait Audited: Slot<Owned = Self> + Sized {
    fn noted_in(self, so_far: Fingerprint) -> Fingerprint {
        so_far
    }

    /// `zero` has the shape of the value. It is of this type unless that is a marker.
    fn audit_seed(_zero: impl Any) -> Self {
        Self::zero()
    }
}

impl Audited for Opaque {}
impl Audited for ConstantParameter {}
impl Audited for NoDerivative {}

impl<A: Tangent> Audited for A {
    fn noted_in(self, so_far: Fingerprint) -> Fingerprint {
        so_far.with(&self)
    }

    fn audit_seed(mut zero: impl Any) -> A {
        let (mut seed, mut count) =
            (<dyn Any>::downcast_mut(&mut zero).map_or_else(A::lazy_zero, A::take), 0);
        seed.perturb_floats(&mut |_| {
            count += 1;
            weight(count)
        });
        seed
    }
}

/// A record need not hold what the adjoint of a constant argument would take.
pub fn audit_sink<'a, A: Slot + ?Sized>(
    call: Call<impl Sized>,
    argument: usize,
    adjoint: &'a mut A::Owned,
) -> Sink<'a, A> {
    if call.wanted_as(argument, 0) == 1 { Sink::Lazy(adjoint) } else { Sink::None }
}

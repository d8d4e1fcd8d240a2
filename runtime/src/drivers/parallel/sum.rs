//! A sum whose terms are recorded and reversed on the threads of rayon's current pool.
//!
//! The sum is one float, so its gradient for any seed is a multiple of that for a seed of one. A
//! thread therefore reverses each block of terms at once, and no record outlives its block or
//! leaves its thread.
//!
//! That gradient is as long as all that the terms have captured. So once a function has had a sum
//! that read little of it, others as short keep their records, as any parallel loop does.

use super::blocks::LONG_BLOCK;
use super::record::Record;
use super::team::{add_in_pairs, on_pool};
use crate::data::cascade::Cascade;
use crate::data::slot::NoDerivative;
use crate::data::{Captures, Real};
use crate::drivers::marker::with_trial_seeds;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Pullback, Way};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::{Back, Recorder, back, called};
use crate::tape::Tape;
use crate::tape::threads::locked;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Mutex;

/// Enough to share among the threads, if there are that many terms. A sum has more only once its
/// blocks are long.
const FEWEST_BLOCKS: usize = 16;
const MANY_BLOCKS: usize = 128;
/// In terms. It keeps a block's record in cache.
const LONGEST_BLOCK: usize = 512;
/// A gradient is worth keeping if it has at most so many floats for each term.
const FLOATS_PER_TERM: usize = 64;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a parallel sum of `{Self}`",
    label = "this must be a sum of floats",
    note = "sum each float by itself, or use `iter`"
)]
pub trait ParallelTotal: Real {}

#[diagnostic::do_not_recommend]
impl<R: Real> ParallelTotal for R {}

/// What the macro makes of a parallel chain. `terms(start, end)` sums those items of it.
pub fn parallel_sum<R>(count: usize, terms: impl Fn(usize, usize) -> R) -> R {
    terms(0, count)
}

/// Some of the terms, and the tape for them.
pub struct Block<'t> {
    tape: &'t Tape,
    start: usize,
    end: usize,
}

/// Their total, and its pullback.
pub struct Recorded<'t, R>(R, back!('t, R, (), ()));

impl<'t> Block<'t> {
    #[inline]
    pub fn record<R: ParallelTotal>(
        self,
        terms: impl FnOnce((usize, usize), Recorder<'_, 't, back!('t, R, (), ())>) -> R,
    ) -> Recorded<'t, R> {
        let (total, back) = called(terms, (self.start, self.end), self.tape);
        Recorded(total, back)
    }
}

type Terms<'s, R> = &'s (dyn Fn(Block) -> Recorded<R> + Sync);

/// The terms in a block. That does not depend on the threads, and so neither do the bits of the value.
fn block_length(count: usize) -> usize {
    match (count / FEWEST_BLOCKS).min(LONG_BLOCK).max(count / MANY_BLOCKS) {
        short @ ..LONG_BLOCK => short.max(1),
        long => (long - long % LONG_BLOCK).min(LONGEST_BLOCK),
    }
}

type Summed<'t, R> = &'t dyn Fn(R, (Sink<'_, NoDerivative>, Sink<'_, Captures>));

#[allow(non_camel_case_types)]
pub struct parallel_sum {}

impl parallel_sum {
    #[allow(clippy::type_complexity)] // The first argument spells out the function.
    pub fn twin<'t, R: ParallelTotal>(
        self,
        _: fn(usize, fn(usize, usize) -> R) -> R,
        count: usize,
        terms: impl Fn(Block) -> Recorded<R> + Sync,
        call: Call<'t>,
    ) -> (R, Summed<'t, R>) {
        let (totals, back) = match count < call.tape.few_terms.get() {
            true => recorded(count, &terms, call),
            false => reversed(count, &terms, call.tape),
        };
        (totals.into_iter().fold(R::neg_zero(), |sum, total| sum + total), back)
    }
}

/// The total of each block, and a pullback that scales their gradient.
fn reversed<'t, R: Real>(count: usize, terms: Terms<R>, tape: &'t Tape) -> (Vec<R>, Summed<'t, R>) {
    let (length, next, frozen) = (block_length(count), AtomicUsize::new(0), tape.frozen());
    let (totals, whole) = (Mutex::new(vec![R::zero(); count.div_ceil(length)]), Mutex::new(None));
    on_pool(count, rayon_core::current_num_threads().min(count), &|_| {
        let (mut tape, mut cascade) = (frozen.new_tape(), Cascade::new(count));
        let mut gradient = Captures::default();
        while let start = next.fetch_add(length, Ordering::Relaxed)
            && start < count
        {
            let Recorded(total, back) =
                terms(Block { tape: &tape, start, end: count.min(start + length) });
            let sinks = (Sink::Exact(&mut gradient), Sink::None, Sink::None);
            with_trial_seeds(|| back.pull(R::one(), sinks));
            locked(&totals)[start / length] = total;
            tape.rewind();
            cascade.end_turn(count - start, Some(&mut gradient));
        }
        cascade.end_turn(0, Some(&mut gradient));
        add_in_pairs(gradient, &whole);
    });
    let gradient = tape.own(locked(&whole).take().unwrap_or_default());
    if !gradient.each_has_at_most(count.saturating_mul(FLOATS_PER_TERM)) {
        tape.few_terms.set(count.saturating_mul(2));
    }
    let back = move |seed: R, (_, captures): (Sink<NoDerivative>, Sink<Captures>)| {
        if !seed.is_zero() {
            carry(captures.open(()), gradient.scaled(seed.widened()));
        }
    };
    (core::mem::take(&mut locked(&totals)), tape.keep(back))
}

/// The same, with a pullback that sweeps their records.
fn recorded<'t, R: Real>(count: usize, terms: Terms<R>, call: Call<'t>) -> (Vec<R>, Summed<'t, R>) {
    let length = block_length(count);
    let blocks = count.div_ceil(length).max(1);
    let run = |at: usize, tape| {
        let Recorded(total, back) =
            terms(Block { tape, start: at * length, end: count.min((at + 1) * length) });
        (total, back)
    };
    let (totals, record) = Record::new(0..blocks, count, &run, call);
    let back = move |seed: R, (_, captures): (Sink<NoDerivative>, Sink<Captures>)| {
        let seeds = Way::Pull(vec![seed; blocks], None);
        record.sweep(seeds, captures, 0..blocks, &|Back(back), way, captures, _| {
            back?(way, (Sink::Exact(captures), Sink::None, Sink::None))
        });
    };
    (totals, call.tape.keep(back))
}

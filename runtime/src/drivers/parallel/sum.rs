//! A sum whose terms are recorded and reversed on the threads of rayon's current pool.
//!
//! The sum is one float, so its gradient for any seed is a multiple of that for a seed of one. A
//! thread therefore reverses each block of terms at once, and no record outlives its block or
//! leaves its thread.

use super::blocks::LONG_BLOCK;
use super::team::{add_in_pairs, on_pool};
use crate::data::cascade::Cascade;
use crate::data::packed::Packed;
use crate::data::slot::NoDerivative;
use crate::data::{Captures, Real};
use crate::drivers::marker::with_trial_seeds;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::Pullback;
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

/// Some of the terms, and where their gradient goes.
pub struct Block<'a> {
    tape: &'a Tape,
    start: usize,
    end: usize,
    gradient: &'a mut Captures,
}

impl<'t> Block<'t> {
    #[inline]
    pub fn sweep<R: ParallelTotal>(
        self,
        terms: impl FnOnce((usize, usize), Recorder<'_, 't, back!('t, R, (), ())>) -> R,
    ) -> R {
        let (total, back) = called(terms, (self.start, self.end), self.tape);
        let sinks = (Sink::Exact(self.gradient), Sink::None, Sink::None);
        with_trial_seeds(|| back.pull(R::one(), sinks));
        total
    }
}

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
        sweep: impl Fn(Block) -> R + Sync,
        call: Call<'t>,
    ) -> (R, Summed<'t, R>) {
        let length = block_length(count);
        let (next, frozen) = (AtomicUsize::new(0), call.tape.frozen());
        let (all, whole) = (Mutex::new(Vec::new()), Mutex::new(None));
        let work = |_| {
            let (mut totals, mut gradient) = (Vec::new(), Captures::default());
            let mut cascade = Cascade::new(count);
            let mut tape = frozen.new_tape();
            while let start = next.fetch_add(length, Ordering::Relaxed)
                && start < count
            {
                let block = Block {
                    tape: &tape,
                    start,
                    end: count.min(start + length),
                    gradient: &mut gradient,
                };
                totals.push((start, sweep(block)));
                tape.rewind();
                cascade.end_turn(count - start, Some(&mut gradient));
            }
            cascade.end_turn(0, Some(&mut gradient));
            locked(&all).extend(totals);
            add_in_pairs(gradient, &whole);
        };
        on_pool(count, rayon_core::current_num_threads().min(count), &work);
        let (mut totals, gradient) = (locked(&all), locked(&whole).take().unwrap_or_default());
        totals.sort_by_key(|&(start, _)| start);
        // A sum in a loop may read little of what it captures.
        let gradient = call.tape.own(Packed::new(gradient));
        let back = move |seed: R, (_, captures): (Sink<NoDerivative>, Sink<Captures>)| {
            if !seed.is_zero() {
                carry(captures.open(()), gradient.unpacked().scaled(seed.widened()));
            }
        };
        (totals.iter().fold(R::neg_zero(), |sum, &(_, total)| sum + total), call.tape.keep(back))
    }
}

//! Records the blocks of a loop on several threads, and sweeps them on several.
//!
//! The blocks that one thread has run are a *share*, and lie on one of the tape's helpers. A sweep
//! hands each share to one thread, since a tape has cells.

use super::team::{add_in_pairs, add_to_captures, on_pool, together};
use crate::data::{Captures, Tangent};
use crate::linear::adjoint::loans::loans_have_at_most;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Borrowed, Curvature, Way};
use crate::linear::twins::call::Call;
use crate::tape::threads::locked;
use crate::tape::{Noting, Tape, recycle_second_partials};
use alloc::rc::Rc;
use core::cell::OnceCell;
use core::cmp::Reverse;
use std::sync::Mutex;
use std::time::Instant;

/// A helper's own adjoints may have so many floats for each nanosecond that the loop has taken, and
/// so many in any case.
const FLOATS_PER_NANOSECOND: usize = 8;
const FEW_FLOATS: usize = 4096;

/// A helper of the tape, with what lies on it or belongs to it, on its way to one thread.
struct Handed<T>(T);

// SAFETY: a helper has one `Handed` at a time, and the thread that owns the tape does not touch it
// until that has come back or ended. A record points only into its helper and into frozen memory.
// Of the user's values it owns only those that passed `expect_sendable`.
unsafe impl<T> Send for Handed<T> {}

#[derive(Clone, Copy)]
struct Share<'t, B> {
    tape: &'t Tape,
    /// The number and the pullback of each, in the order in which they ran.
    blocks: &'t [(usize, B)],
    second_partials: &'t [f64],
}

#[derive(Clone, Copy)]
pub(super) struct Record<'t, B> {
    tape: &'t Tape,
    /// Those with the last blocks come first.
    shares: &'t [Share<'t, B>],
    /// On all threads together.
    nanoseconds: usize,
}

/// Sweeps one block, with the closure's adjoint and its parts of the others.
type Sweep<'s, B, G, J> = &'s (dyn Fn(B, Way<G>, &mut Captures, J) -> Option<G> + Sync);

/// Those of the shares, which the function's own keeps between its three sweeps.
type Curvatures = Rc<OnceCell<Vec<Borrowed>>>;

/// The job that is nearest to `home`. A thread so reads one run of its data, and its lazy adjoints
/// stay short.
fn nearest<J>(jobs: &Mutex<Vec<(usize, J)>>, home: usize) -> Option<(usize, J)> {
    let mut jobs = locked(jobs);
    let at = (0..jobs.len()).min_by_key(|&at| jobs[at].0.abs_diff(home))?;
    Some(jobs.swap_remove(at))
}

fn in_order<T>(numbered: Mutex<Vec<(usize, T)>>) -> Vec<T> {
    let mut numbered = locked(&numbered);
    numbered.sort_unstable_by_key(|&(at, _)| at);
    numbered.drain(..).map(|(_, item)| item).collect()
}

impl<'t, B: Copy + 't> Record<'t, B> {
    /// `run` records one of the `jobs`, which have so many `items` together.
    pub fn new<J: Send, R: Send>(
        jobs: impl Iterator<Item = J>,
        items: usize,
        run: &(dyn Fn(J, &'t Tape) -> (R, B) + Sync),
        call: Call<'t>,
    ) -> (Vec<R>, Self) {
        let jobs = Vec::from_iter(jobs.enumerate());
        let (last, curves) = (jobs.len() - 1, call.curves());
        let threads = rayon_core::current_num_threads().min(jobs.len());
        let tapes = Mutex::new(Vec::from_iter(call.tape.helpers(threads).into_iter().map(Handed)));
        let (jobs, results, shares) =
            (Mutex::new(jobs), Mutex::new(Vec::new()), Mutex::new(Vec::new()));
        on_pool(items, threads, &|thread| {
            let Some(Handed(tape)) = locked(&tapes).pop() else { return };
            let (home, mut blocks) = (last - last * thread / (threads - 1).max(1), Vec::new());
            tape.reads_a_part.set(threads > 1);
            // Some targets have no clock, and those have no threads either.
            let start = (threads > 1).then(Instant::now);
            let noting = curves.then(|| tape.start_second_partials());
            while let Some((at, job)) = nearest(&jobs, home) {
                let (result, back) = run(job, tape);
                locked(&results).push((at, result));
                blocks.push((at, back));
            }
            let noted = noting.map(Noting::finish);
            let second_partials = tape.copy(noted.as_deref().unwrap_or_default());
            noted.into_iter().for_each(recycle_second_partials);
            let share = Share { tape, blocks: tape.copy(&blocks), second_partials };
            let time = start.map_or(0, |start| start.elapsed().as_nanos());
            locked(&shares).push((Handed(share), time));
        });
        let (mut shares, times): (Vec<_>, Vec<u128>) =
            locked(&shares).drain(..).map(|(Handed(share), time)| (share, time)).unzip();
        shares.retain(|share| !share.blocks.is_empty());
        shares.sort_unstable_by_key(|share| Reverse(share.blocks[0].0));
        let nanoseconds = times.iter().sum::<u128>().try_into().unwrap_or(usize::MAX);
        let record = Record { tape: call.tape, shares: call.tape.copy(&shares), nanoseconds };
        (in_order(results), record)
    }

    /// Each helper needs its own adjoint or tangent of all that the closure has captured. A loop that
    /// reads little of that would not repay it.
    fn threads(&self, captures: &Captures) -> usize {
        let mut helpers = self.shares.len().min(rayon_core::current_num_threads()) - 1;
        while let Some(time) = self.nanoseconds.checked_div(helpers) {
            let floats = time.saturating_mul(FLOATS_PER_NANOSECOND).max(FEW_FLOATS);
            if captures.each_has_at_most(floats) && loans_have_at_most(captures, floats) {
                break;
            }
            helpers /= 2;
        }
        helpers + 1
    }

    fn curvatures<G>(&self, way: &Way<G>) -> Option<Curvatures> {
        let mut all = Curvatures::default();
        match way {
            Way::Pull(_, outer) => all = (*outer)?.exchange_whole(&all).unwrap_or(all),
            Way::Push(outer) => (*outer)?.make_whole_terms(|noted: &Curvatures| {
                all = noted.clone();
                noted.clone()
            }),
        }
        let of_share = |share: &Share<B>| Borrowed::new(share.second_partials.to_vec());
        all.get_or_init(|| self.shares.iter().map(of_share).collect());
        Some(all)
    }

    /// `parts` has something for each block.
    pub fn sweep<G: Tangent, J: Send>(
        &self,
        way: Way<Vec<G>>,
        captures: Sink<Captures>,
        parts: impl Iterator<Item = J>,
        sweep: Sweep<B, G, J>,
    ) -> Option<Vec<G>> {
        let (curvatures, mut scratch) = (self.curvatures(&way), None);
        let captures = captures.open_or((), &mut scratch);
        let (is_push, seeds, outer) = match way {
            Way::Pull(seeds, outer) => (false, seeds, outer),
            Way::Push(outer) => (true, Vec::new(), outer),
        };
        let seeds = seeds.into_iter().chain(core::iter::repeat_with(G::lazy_zero));
        let mut parts = Vec::from_iter(parts.zip(seeds).map(Some));
        let job = |(at, share): (usize, &Share<'t, B>)| {
            let block = |&(at, back): &(usize, B)| Some((at, back, parts[at].take()?));
            let curvature = curvatures.as_ref().and_then(|all| Some(&*all.get()?[at]));
            let blocks = share.blocks.iter().filter_map(block).collect();
            Handed(Job { blocks, curvature })
        };
        let mut jobs = Vec::from_iter(self.shares.iter().enumerate().map(job));
        let pushed = if let Some(outer) = outer.filter(|it| it.pieces().is_some()) {
            // Kinks are numbered as a sweep meets them, so this one stays on one thread.
            let mut jobs = jobs.into_iter().map(|Handed(job)| (job.curvature, job));
            let (mut pushed, mut next) =
                (Vec::new(), || if is_push { jobs.next() } else { jobs.next_back() });
            while let Some((Some(own), job)) = next() {
                own.following(outer, || {
                    if is_push {
                        pushed.extend(job.push(captures, sweep))
                    } else {
                        job.pull(captures, sweep)
                    }
                });
            }
            is_push.then(|| in_order(Mutex::new(pushed)))
        } else {
            // This thread has the true adjoints, and so takes the share that makes them longest.
            let (first, threads) = (jobs.remove(0), self.threads(captures));
            let jobs = Jobs { others: Mutex::new(jobs), threads, sweep };
            if is_push { Some(jobs.push(first, captures)) } else { jobs.pull(first, captures) }
        };
        for (outer, all) in outer.into_iter().zip(curvatures.as_ref().and_then(|it| it.get())) {
            outer.meet_kink(|| all.iter().any(|it| it.has_kinks()));
        }
        for refusal in self.shares.iter().filter_map(|share| share.tape.refusal.take()) {
            self.tape.refusal.set(Some(refusal));
        }
        pushed
    }
}

/// The shares that wait for a thread.
struct Jobs<'c, B, G, J> {
    others: Mutex<Vec<Handed<Job<'c, B, G, J>>>>,
    threads: usize,
    sweep: Sweep<'c, B, G, J>,
}

impl<'c, B, G: Tangent, J> Jobs<'c, B, G, J> {
    fn starting_with(
        &self,
        first: Option<Handed<Job<'c, B, G, J>>>,
    ) -> impl Iterator<Item = Job<'c, B, G, J>> {
        let others = core::iter::from_fn(|| locked(&self.others).pop());
        first.into_iter().chain(others).map(|Handed(job)| job)
    }

    fn pull(&self, first: Handed<Job<'c, B, G, J>>, captures: &mut Captures) -> Option<Vec<G>> {
        let (total, mut first) = (Mutex::new(None), Some(first));
        let work = |first, own: &mut Captures| {
            self.starting_with(first).for_each(|job| job.pull(own, self.sweep));
        };
        let help = |_| {
            let mut own = Captures::default();
            work(None, &mut own);
            add_in_pairs(own, &total);
        };
        together(self.threads, &help, &mut || work(first.take(), captures));
        add_to_captures(captures, locked(&total).take()?);
        None
    }

    /// A closure takes the tangents out of its own while it runs, so threads cannot share that.
    fn push(&self, first: Handed<Job<'c, B, G, J>>, captures: &mut Captures) -> Vec<G> {
        let (pushed, mut first) = (Mutex::new(Vec::new()), Some(first));
        let work = |first, own: &mut Captures| {
            let tangents =
                Vec::from_iter(self.starting_with(first).flat_map(|job| job.push(own, self.sweep)));
            locked(&pushed).extend(tangents);
        };
        if self.threads == 1 {
            work(first, captures);
        } else {
            let help = |_| work(None, &mut captures.clone());
            together(self.threads, &help, &mut || work(first.take(), &mut captures.clone()));
        }
        in_order(pushed)
    }
}

/// The sweep of one share.
struct Job<'c, B, G, J> {
    /// The number and the pullback of each, with its parts and its seed.
    blocks: Vec<(usize, B, (J, G))>,
    curvature: Option<&'c Curvature>,
}

impl<B, G: Tangent, J> Job<'_, B, G, J> {
    fn pull(mut self, captures: &mut Captures, sweep: Sweep<B, G, J>) {
        // A lazy adjoint then grows once. Second order has to meet the calls as they ran.
        if self.curvature.is_none() {
            self.blocks.sort_unstable_by_key(|block| block.0);
        }
        for (_, back, (parts, seed)) in self.blocks.into_iter().rev() {
            sweep(back, Way::Pull(seed, self.curvature), captures, parts);
        }
    }

    fn push(self, captures: &mut Captures, sweep: Sweep<B, G, J>) -> Vec<(usize, G)> {
        let Job { blocks, curvature } = self;
        let block = |(at, back, (parts, zero))| {
            (at, sweep(back, Way::Push(curvature), captures, parts).unwrap_or(zero))
        };
        let all = || blocks.into_iter().map(block).collect();
        match curvature {
            Some(curvature) => curvature.along(all),
            None => all(),
        }
    }
}

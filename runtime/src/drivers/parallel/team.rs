//! Runs work on several threads, each in the state of the one that asked for it.

use crate::data::{Captures, Real, Tangent, add_each};
use crate::drivers::marker::{has_trial_seeds, with_trial_seeds_if};
use crate::linear::adjoint::loans::{Opener, borrowing};
use crate::linear::sweep::{auditing_if, is_auditing};
use crate::tape::threads::{locked, with_helpers};
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Mutex;

/// A shorter pass over memory does not repay waking a thread.
const BYTES_PER_THREAD: usize = 128 << 10;

/// What a thread knows of the sweep that it is in.
#[derive(Clone, Copy)]
struct State {
    has_trial_seeds: bool,
    is_auditing: bool,
}

impl State {
    fn current() -> Self {
        State { has_trial_seeds: has_trial_seeds(), is_auditing: is_auditing() }
    }

    fn during(self, work: impl FnOnce()) {
        with_trial_seeds_if(self.has_trial_seeds, || auditing_if(self.is_auditing, work));
    }
}

/// Runs `own` here, and `work` on those of `threads - 1` others that are free before that ends.
/// They are numbered from 1.
pub(super) fn together(threads: usize, work: &(dyn Fn(usize) + Sync), own: &mut dyn FnMut()) {
    let (state, next) = (State::current(), AtomicUsize::new(1));
    let help = || state.during(|| work(next.fetch_add(1, Ordering::Relaxed)));
    with_helpers(threads.saturating_sub(1), &help, own);
}

/// As [`together`], for the user's code on `count` items. Like rayon, it runs several only on
/// threads of the pool.
pub(super) fn on_pool(count: usize, threads: usize, work: &(dyn Fn(usize) + Sync)) {
    let run = || together(threads, work, &mut || work(0));
    if count > 1 && rayon_core::current_thread_index().is_none() {
        let state = State::current();
        rayon_core::scope(|_| state.during(run));
    } else {
        run();
    }
}

/// Adds `term` to `total`, outside the lock, so that other threads add theirs meanwhile.
pub(super) fn add_in_pairs(mut term: Captures, total: &Mutex<Option<Captures>>) {
    loop {
        let mut total = locked(total);
        let Some(other) = total.take() else { return *total = Some(term) };
        drop(total);
        term.add_adjoint(other);
    }
}

/// Runs `work` on each of `parts`, which together pass over so many `bytes`.
pub(super) fn pass_over<P: Send>(
    bytes: usize,
    parts: impl Iterator<Item = P>,
    work: impl Fn(P) + Sync,
) {
    let parts = Mutex::new(Vec::from_iter(parts));
    let threads = rayon_core::current_num_threads().min(bytes / BYTES_PER_THREAD);
    let all = || core::iter::from_fn(|| locked(&parts).pop()).for_each(&work);
    together(threads, &|_| all(), &mut || all());
}

/// Adds the helpers' adjoint of a closure to the true one. Long lists of floats are shared out again.
pub(super) fn add_to_captures(captures: &mut Captures, mut term: Captures) {
    fn add_lists<F: Real>(captures: &mut Captures, term: &mut Captures) {
        for (at, mut list) in term.take_lists::<F>(2 * BYTES_PER_THREAD / size_of::<F>()) {
            borrowing(captures, at, Opener::<[F]>::of(list.len()), |_, sums| {
                let (bytes, length) = (size_of_val(&list[..]), BYTES_PER_THREAD / size_of::<F>());
                let parts =
                    sums.unwrap_or_default().chunks_mut(length).zip(list.chunks_mut(length));
                pass_over(bytes, parts, |(sums, terms)| add_each(sums, terms));
            });
            list.discard_adjoint();
        }
    }
    add_lists::<f64>(captures, &mut term);
    add_lists::<f32>(captures, &mut term);
    captures.add_adjoint(term);
}

//! Runs work on several threads, each in the state of the one that asked for it.

use crate::data::{Captures, Tangent};
use crate::drivers::marker::{has_trial_seeds, with_trial_seeds_if};
use crate::linear::sweep::{auditing_if, is_auditing};
use crate::tape::threads::{locked, with_helpers};
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Mutex;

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

//! The records of a loop's turns.

use super::Tape;
use super::aside::rarely;
use core::mem::{self, MaybeUninit};
use core::ptr;

/// The first room of a loop whose length is not known.
const FEW: usize = 4;

type Hint = (usize, Option<usize>);

/// `count`, or fewer if there is no memory for so many records. The loop may be about to panic, as the
/// function does, where a failed allocation would abort.
#[inline(always)]
fn affordable<R>(count: usize) -> usize {
    if count <= (1 << 30) / size_of::<R>().max(1) {
        return count;
    }
    let fits = |&count: &usize| alloc::vec::Vec::<R>::new().try_reserve_exact(count).is_ok();
    rarely(move || core::iter::successors(Some(count), |it| Some(it / 2)).find(fits).unwrap_or(0))
}

/// A stack on the tape. Records of no size cost only their count.
pub struct Turns<'t, R> {
    tape: &'t Tape,
    slots: &'t mut [MaybeUninit<R>],
    count: usize,
    /// Where the current run of the loop began.
    run: usize,
    /// There is room for all turns of the run.
    is_counted: bool,
}

impl<'t, R: Copy> Turns<'t, R> {
    /// `expected` turns fit without growing.
    #[inline]
    pub fn new(tape: &'t Tape, expected: usize) -> Self {
        let room = if size_of::<R>() == 0 { usize::MAX } else { affordable::<R>(expected) };
        Turns { tape, slots: tape.reserve(room), count: 0, run: 0, is_counted: false }
    }

    /// For a loop whose iterator has this `size_hint`.
    #[inline(always)]
    pub fn of(tape: &'t Tape, (least, most): Hint) -> Self {
        let is_counted = most == Some(least);
        Turns { is_counted, ..Turns::new(tape, if is_counted { least } else { least.max(FEW) }) }
    }

    /// For a loop that runs many times on one stack.
    #[inline(always)]
    pub fn start_run(&mut self, (least, most): Hint) {
        (self.run, self.is_counted) = (self.count, most == Some(least));
        if size_of::<R>() > 0 && self.slots.len() - self.count < least {
            self.slots = grown(self.tape, mem::take(&mut self.slots), affordable::<R>(least));
        }
    }

    /// The turns of the current run.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count - self.run
    }

    /// Makes room for a record. Were that left until the record is complete,
    /// all its values would have to be spilled across the call that grows the stack.
    #[inline(always)]
    pub fn start_turn(&mut self) {
        if size_of::<R>() > 0 && self.count >= self.slots.len() {
            // A call that returns, however rarely it runs, takes the loop's floats out of registers.
            assert!(
                !self.is_counted,
                "a loop has more turns than its `size_hint` or the memory allows"
            );
            // By value, so that `self` does not escape and can stay in registers.
            self.slots = grown(self.tape, mem::take(&mut self.slots), FEW);
        }
    }

    #[inline(always)]
    pub fn end_turn(&mut self, record: R) {
        if size_of::<R>() > 0 {
            self.slots[self.count].write(record);
        }
        self.count += 1;
    }

    #[inline]
    pub fn push(&mut self, record: R) {
        self.start_turn();
        self.end_turn(record);
    }

    #[inline]
    pub fn finish(self) -> &'t [R] {
        // SAFETY: `end_turn` wrote the first `count` slots, or was given a value of a type of no size.
        unsafe { self.slots[..self.count].assume_init_ref() }
    }
}

/// As [`Turns`], for a loop of exactly `N` turns. Its records become a part of the one around them.
pub struct FewTurns<R, const N: usize> {
    slots: [MaybeUninit<R>; N],
    count: usize,
}

impl<R: Copy, const N: usize> FewTurns<R, N> {
    pub const NEW: Self = FewTurns { slots: [MaybeUninit::uninit(); N], count: 0 };

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn start_turn(&mut self) {}

    #[inline(always)]
    pub fn end_turn(&mut self, record: R) {
        self.slots[self.count] = MaybeUninit::new(record);
        self.count += 1;
    }

    #[inline(always)]
    pub fn finish(self) -> [R; N] {
        assert!(self.count == N, "the loop runs out");
        // SAFETY: `end_turn` wrote all the slots, which have the layout of their records.
        unsafe { (&raw const self.slots).cast::<[R; N]>().read() }
    }
}

#[inline(always)]
fn grown<'t, R: Copy>(
    tape: &'t Tape,
    full: &'t mut [MaybeUninit<R>],
    least: usize,
) -> &'t mut [MaybeUninit<R>] {
    let full = ptr::from_mut(full);
    // SAFETY: the slots of a stack come whole from the tape.
    rarely(move || unsafe { tape.grow(full, least) })
}

/// Takes the records of the last run off those of all runs.
#[inline]
pub fn latest<'t, R>(all: &mut &'t [R], count: usize) -> &'t [R] {
    let (earlier, run) = all.split_at(all.len() - count);
    *all = earlier;
    &run[..count]
}

/// Takes the records of the first run off those of all runs.
#[inline]
pub fn earliest<'t, R>(all: &mut &'t [R], count: usize) -> &'t [R] {
    let (run, later) = all.split_at(count);
    *all = later;
    run
}

/// For a sweep that goes from the last turn to the first.
#[inline(always)]
pub fn record_at<R>(turns: &[R], turn: usize) -> &R {
    if const { size_of::<R>() >= CACHE_LINE / 2 && !cfg!(debug_assertions) } {
        prefetch(turns.as_ptr().wrapping_add(turn).wrapping_byte_sub(PREFETCHED_BYTES));
    }
    &turns[turn]
}

const CACHE_LINE: usize = 64;
/// This far back lie the records of an earlier turn, or of an earlier run of a short loop.
const PREFETCHED_BYTES: usize = 2048;

/// Large records belong to long turns, between which the processor loses track of them.
#[inline(always)]
pub(crate) fn prefetch<R>(_record: *const R) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<R>().div_ceil(CACHE_LINE) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(_record.cast::<i8>().wrapping_add(line * CACHE_LINE))
        };
    }
}

//! Recursion that goes on where the thread's stack would end. A twin's frames are larger than its
//! function's, and a list that a loop walks has a tangent that is walked by recursion.

/// Runs `work`, on a new stack if this one is running out.
#[inline(always)]
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(feature = "std")]
    if !growth::is_known_to_have_room() && growth::is_short() {
        return growth::on_new_stack(work);
    }
    work()
}

/// As [`with_stack`], for a walk over data with the tangent `A`. What owns no memory cannot hold
/// itself.
#[inline(always)]
pub fn with_stack_for<A, R>(work: impl FnOnce() -> R) -> R {
    if const { core::mem::needs_drop::<A>() } { with_stack(work) } else { work() }
}

#[cfg(feature = "std")]
mod growth {
    use core::cell::Cell;

    /// Half of a thread's stack is kept for what runs between two checks, within these bounds.
    const LEAST_RESERVE: usize = 256 << 10;
    const MOST_RESERVE: usize = 8 << 20;
    /// Only the pages that are used take memory.
    const NEW_STACK: usize = 4 * MOST_RESERVE;

    thread_local! {
        static RESERVE: Cell<Option<usize>> = const { Cell::new(None) };
        /// The start and the length of a run of addresses that have the reserve below them.
        static ROOM: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    }

    #[inline(always)]
    fn position() -> usize {
        let local = core::mem::MaybeUninit::<u8>::uninit();
        local.as_ptr().addr()
    }

    /// Asking `stacker` each time would take several calls.
    #[inline(always)]
    pub fn is_known_to_have_room() -> bool {
        let (start, length) = ROOM.get();
        position().wrapping_sub(start) < length
    }

    #[cold]
    #[inline(never)]
    pub fn is_short() -> bool {
        let left = stacker::remaining_stack().unwrap_or(0);
        let reserve = RESERVE.get().unwrap_or((left / 2).clamp(LEAST_RESERVE, MOST_RESERVE));
        RESERVE.set(Some(reserve));
        let Some(room) = left.checked_sub(reserve) else { return true };
        // It reaches a little above this frame, so as to cover the caller's.
        ROOM.set((position().wrapping_sub(room), room + LEAST_RESERVE));
        false
    }

    #[cold]
    #[inline(never)]
    pub fn on_new_stack<R>(work: impl FnOnce() -> R) -> R {
        // The run of addresses must not take in the end of a stack that lies next to it.
        ROOM.take();
        let result = stacker::grow(NEW_STACK, work);
        ROOM.take();
        result
    }
}

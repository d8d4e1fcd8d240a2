//! Recursion that goes on where the thread's stack would end. A twin's frames are larger than its
//! function's, and a list that a loop walks has a tangent that is walked by recursion.

use super::slot::{Kind, kind};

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

/// Runs `work`, whose frame has copies of adjoints as large as a `K`, on a stack with room for those.
#[inline(always)]
pub fn with_room<K, R>(_: Kind<K>, work: impl FnOnce() -> R) -> R {
    #[cfg(feature = "std")]
    if const { size_of::<K>() > growth::LARGE } {
        growth::with_room(size_of::<K>(), work)
    } else {
        work()
    }
    #[cfg(not(feature = "std"))]
    work()
}

#[inline(always)]
pub fn both<A, B>(_: Kind<A>, _: Kind<B>) -> Kind<(A, B)> {
    kind()
}

#[inline(always)]
pub fn same_kind<K>(_: Kind<K>, _: Kind<K>) {}

#[cfg(feature = "std")]
mod growth {
    use core::cell::Cell;

    /// Half of a thread's stack is kept for what runs between two checks, within these bounds.
    const LEAST_RESERVE: usize = 256 << 10;
    const MOST_RESERVE: usize = 8 << 20;
    /// Only the pages that are used take memory.
    const NEW_STACK: usize = 4 * MOST_RESERVE;

    /// Copies of an adjoint of fewer bytes fit in the least reserve.
    pub const LARGE: usize = LEAST_RESERVE / COPIES;
    /// Without optimisation, each move of an adjoint has its own room in the frame.
    const COPIES: usize = if cfg!(debug_assertions) { 16 } else { 4 };

    #[inline(never)]
    pub fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
        // Its frame must not be a part of this one.
        let work = || crate::tape::aside::aside(work);
        let needed = bytes * COPIES + LEAST_RESERVE;
        if stacker::remaining_stack().is_some_and(|left| left >= needed) {
            return work();
        }
        on_stack_of(NEW_STACK + 4 * needed, work)
    }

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
        on_stack_of(NEW_STACK, work)
    }

    fn on_stack_of<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
        // The run of addresses must not take in the end of a stack that lies next to it.
        ROOM.take();
        let result = stacker::grow(bytes, work);
        ROOM.take();
        result
    }
}

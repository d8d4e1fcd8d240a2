//! A pullback together with the tape that it borrows.

use super::Tape;
use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::Cell;

/// Maps a seed to a gradient.
pub type Reverse<'t, Seed, Gradient> = Box<dyn Fn(Seed) -> Gradient + 't>;

thread_local! {
    /// Making a tape takes longer than the pullback of a small function.
    static SPARE: Cell<Option<Rc<Tape>>> = const { Cell::new(None) };
}

pub(super) fn release() {
    drop(SPARE.try_with(Cell::take));
}

struct Lease(Option<Rc<Tape>>);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.iter_mut().filter_map(Rc::get_mut).for_each(Tape::clear);
        let _ = SPARE.try_with(|spare| spare.set(self.0.take()));
    }
}

pub struct Recorded<Seed, Gradient> {
    // Fields drop in order, so the closure goes before what it borrows.
    reverse: Reverse<'static, Seed, Gradient>,
    _tape: Lease,
}

impl<Seed, Gradient> Recorded<Seed, Gradient> {
    pub fn new<Value>(
        forward: impl for<'t> FnOnce(&'t Tape) -> (Value, Reverse<'t, Seed, Gradient>),
    ) -> (Value, Self) {
        let tape = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        // SAFETY: `forward` works for any lifetime, so the borrow can leave it only inside the
        // closure. That is dropped before the tape, which does not move behind its `Rc`.
        let (value, reverse) = forward(unsafe { &*Rc::as_ptr(&tape) });
        (value, Recorded { reverse, _tape: Lease(Some(tape)) })
    }

    pub fn into_closure(self) -> impl Fn(Seed) -> Gradient {
        // A call of a method, so that the closure captures the tape too.
        move |seed| self.pull(seed)
    }

    fn pull(&self, seed: Seed) -> Gradient {
        (self.reverse)(seed)
    }
}

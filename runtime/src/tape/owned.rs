//! A pullback together with the tape that it borrows.

use super::Tape;
use std::rc::Rc;

/// Maps a seed to a gradient.
pub type Reverse<'t, Seed, Gradient> = Box<dyn Fn(Seed) -> Gradient + 't>;

pub struct Recorded<Seed, Gradient> {
    // Fields drop in order, so the closure goes before what it borrows.
    reverse: Reverse<'static, Seed, Gradient>,
    _tape: Rc<Tape>,
}

impl<Seed, Gradient> Recorded<Seed, Gradient> {
    pub fn new<Value>(
        forward: impl for<'t> FnOnce(&'t Tape) -> (Value, Reverse<'t, Seed, Gradient>),
    ) -> (Value, Self) {
        let tape = Rc::<Tape>::default();
        // SAFETY: `forward` works for any lifetime, so the borrow can leave it only inside the
        // closure. That is dropped before the tape, which does not move behind its `Rc`.
        let (value, reverse) = forward(unsafe { &*Rc::as_ptr(&tape) });
        (value, Recorded { reverse, _tape: tape })
    }

    pub fn pull(&self, seed: Seed) -> Gradient {
        (self.reverse)(seed)
    }
}

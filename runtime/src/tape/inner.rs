//! A tape for one turn of a loop, so that forward mode's memory does not grow with the turns.
//!
//! It is emptied through a `&mut`, so the borrow checker sees that nothing on it is used again.

use super::Tape;
use super::aside::aside;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::RefCell;

/// So many levels of loops are served without an allocation.
const MOST_SPARE: usize = 16;

thread_local! {
    #[allow(clippy::vec_box)] // A tape is large, and is lent in its box.
    static SPARE: RefCell<Vec<Box<Tape>>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn release() {
    drop(SPARE.try_with(RefCell::take));
}

pub struct InnerTape<'t> {
    outer: &'t Tape,
    tape: Option<Box<Tape>>,
}

impl<'t> InnerTape<'t> {
    #[inline(always)]
    pub fn new(outer: &'t Tape) -> Self {
        InnerTape { outer, tape: None }
    }

    /// Frees what the last turn has left. While no turn `is_recording`, the outer tape serves, and
    /// the optimiser removes this one.
    #[inline(always)]
    pub fn turn(&mut self, is_recording: bool) -> &Tape {
        if !is_recording {
            return self.outer;
        }
        let outer = self.outer;
        let tape = self.tape.get_or_insert_with(|| {
            outer.inner.take().unwrap_or_else(|| aside(move || outer.new_inner()))
        });
        tape.rewind();
        tape
    }
}

impl Drop for InnerTape<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(tape) = self.tape.take() {
            let outer = self.outer;
            aside(move || outer.keep_inner(tape));
        }
    }
}

impl Tape {
    fn new_inner(&self) -> Box<Tape> {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
        let mut tape = spare.ok().flatten().unwrap_or_else(|| Box::new(Tape::small()));
        tape.frozen.clone_from(&self.frozen);
        tape.level = self.level;
        tape
    }

    /// For the next loop.
    fn keep_inner(&self, mut tape: Box<Tape>) {
        tape.rewind();
        self.refusal.set(tape.refusal.take().or(self.refusal.get()));
        self.inner.set(Some(tape));
    }

    /// The list is as long as a recursion was deep, so this does not recurse.
    pub(super) fn recycle_inner(first: Box<Tape>) {
        let mut next = Some(first);
        while let Some(mut tape) = next {
            next = tape.inner.take();
            tape.frozen = Default::default();
            let _ = SPARE.try_with(|spare| {
                if spare.borrow().len() < MOST_SPARE {
                    spare.borrow_mut().push(tape);
                }
            });
        }
    }
}

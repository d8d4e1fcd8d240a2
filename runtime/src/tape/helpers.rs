//! The tapes on which the threads of a parallel loop record.
//!
//! They belong to the tape of the function, and serve each of its loops in turn. So a small loop
//! costs no more than its records, and the next gradient finds their memory in the pool.

use super::Tape;
use alloc::rc::Rc;
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::mem;

#[derive(Default)]
pub(super) struct Helpers {
    /// No `Rc` is cloned. A `Box` would claim its tape whenever the list moved.
    tapes: Vec<Rc<Tape>>,
    used: usize,
}

impl Helpers {
    pub(super) fn forget(&mut self) {
        let used = mem::take(&mut self.used);
        for tape in self.tapes[..used].iter_mut().filter_map(Rc::get_mut) {
            tape.rewind();
            // `clear` would give it to the thread's pool.
            let memory = tape.memory.take();
            tape.clear();
            tape.memory.replace(memory);
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.forget();
        self.tapes.iter().for_each(|tape| drop(tape.memory.take()));
    }
}

impl Tape {
    /// The first `count` of them. Their records last as long as those of this tape.
    pub(crate) fn helpers(&self, count: usize) -> Vec<&Tape> {
        // Only a tape with a chunk has the pool's memory, and rewinds it.
        self.make_room_in_chunk(1);
        let mut memory = self.memory.borrow_mut();
        let Helpers { tapes, used } = &mut **memory.helpers.get_or_insert_default();
        tapes.resize_with(tapes.len().max(count), || Rc::new(Tape::small()));
        for tape in tapes[..count].iter_mut().skip(*used).filter_map(Rc::get_mut) {
            tape.frozen.clone_from(&self.frozen);
            (tape.level, tape.is_helper) = (self.level, true);
            tape.refusal.set(None);
        }
        *used = count.max(*used);
        // SAFETY: a tape that is in use stays where it is, and is not borrowed mutably until `forget`.
        // That takes this one mutably.
        tapes[..count].iter().map(|tape| unsafe { &*Rc::as_ptr(tape) }).collect()
    }

    /// For a value of the user's that it is about to own. Any thread may sweep a helper's record.
    #[inline]
    #[track_caller]
    pub(super) fn expect_sendable<T: ?Sized + 'static>(&self) {
        assert!(
            is_send::<T>() || !self.is_helper,
            "cannot differentiate a parallel loop in which a rule or a checkpoint keeps a value \
             that is not `Send`; use an `Arc` in place of an `Rc`"
        );
    }
}

/// A bound would also apply where there is no parallel loop. `fuse` is documented to leave a
/// `FusedIterator` as it is, and so tells without one. If it did not, the answer would be no.
#[inline]
fn is_send<T: ?Sized + 'static>() -> bool {
    struct Late<T: ?Sized>(bool, PhantomData<T>);
    impl<T: ?Sized> Iterator for Late<T> {
        type Item = ();
        fn next(&mut self) -> Option<()> {
            mem::replace(&mut self.0, true).then_some(())
        }
    }
    impl<T: Send + ?Sized> FusedIterator for Late<T> {}
    let mut fused = Late::<T>(false, PhantomData).fuse();
    fused.next().or(fused.next()).is_some()
}

//! Memory that stays borrowed for as long as the tape is used, and so never has to be copied.

use super::{Tape, pool};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;
use core::ops::{Deref, Range};

/// Below this many bytes, an inner slice is quicker to compare with its copy than to look up.
const SMALLEST_OF_MANY: usize = 512;
/// So many items of each parameter are searched, since the function may read only a few of them.
const MOST_VISITS: usize = 512;

#[derive(Clone, Default)]
pub struct Frozen {
    first: [Range<usize>; 6],
    count: usize,
    /// By their starts.
    others: Vec<Range<usize>>,
}

impl Frozen {
    #[inline]
    fn add(&mut self, range: Range<usize>) {
        if let Some(free) = self.first.get_mut(self.count) {
            *free = range;
            self.count += 1;
        } else if range.len() >= SMALLEST_OF_MANY {
            self.add_late(range);
        }
    }

    fn add_late(&mut self, range: Range<usize>) {
        if self.others.capacity() == 0 {
            self.others = pool::with_capacity(2 * MOST_VISITS);
        }
        let at = self.others.partition_point(|other| other.start < range.start);
        self.others.insert(at, range);
    }

    /// Whether one of the first few ranges holds these bytes.
    #[inline]
    pub fn covers_early(&self, bytes: Range<usize>) -> bool {
        let mut ranges = self.first.iter().take(self.count);
        ranges.any(|range| range.start <= bytes.start && bytes.end <= range.end)
    }

    #[inline]
    pub fn covers_late(&self, bytes: Range<usize>) -> bool {
        let after = self.others.partition_point(|range| range.start <= bytes.start);
        self.others[..after].last().is_some_and(|range| bytes.end <= range.end)
    }
}

impl Drop for Frozen {
    #[inline]
    fn drop(&mut self) {
        pool::recycle_list(mem::take(&mut self.others));
    }
}

#[cfg(feature = "rayon")]
impl Frozen {
    /// Another tape that need not copy this memory, as for another thread.
    pub fn new_tape(&self) -> Scoped<'_> {
        let mut scoped = Scoped::default();
        scoped.tape.frozen.clone_from(self);
        scoped
    }
}

#[cfg(feature = "rayon")]
impl Tape {
    pub(crate) fn frozen(&self) -> &Frozen {
        &self.frozen
    }
}

/// A tape that cannot be used once `'p` has ended.
#[derive(Default)]
pub struct Scoped<'p> {
    tape: Tape,
    visits: usize,
    borrow: PhantomData<fn(&'p ()) -> &'p ()>,
}

impl<'p> Scoped<'p> {
    #[inline]
    pub fn empty() -> Self {
        Self::default()
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn rewind(&mut self) {
        self.tape.rewind();
    }

    /// A `Copy` type holds no cell or lock, so nothing can write to it behind a `&`.
    #[inline]
    pub fn freeze<T: Copy>(&mut self, items: &'p [T]) {
        let Range { start, end } = items.as_ptr_range();
        self.tape.frozen.add(start.addr()..end.addr());
    }

    #[inline]
    pub(crate) fn start_parameter(&mut self) {
        self.visits = 0;
    }

    /// Whether a slice of numbers that lies in a parameter repays an entry of its own.
    #[inline]
    pub(crate) fn should_freeze<T>(&self, items: &[T]) -> bool {
        let Range { start, end } = items.as_ptr_range();
        size_of_val(items) >= SMALLEST_OF_MANY
            && !self.tape.frozen.covers_early(start.addr()..end.addr())
    }

    /// Those of the items that may still be searched.
    #[inline]
    pub(crate) fn visit<T>(&mut self, items: &'p [T]) -> &'p [T] {
        let searched = &items[..items.len().min(MOST_VISITS - self.visits)];
        self.visits += searched.len();
        searched
    }
}

impl Deref for Scoped<'_> {
    type Target = Tape;

    #[inline(always)]
    fn deref(&self) -> &Tape {
        &self.tape
    }
}

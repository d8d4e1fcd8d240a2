//! Memory that stays borrowed for as long as the tape is used, and so never has to be copied.

use super::Tape;
use core::marker::PhantomData;
use core::ops::{Deref, Range};
use std::collections::BTreeMap;

/// Below this many bytes, a range is not worth an allocation.
const SMALLEST_OF_MANY: usize = 2048;

#[derive(Default)]
pub struct Frozen {
    first: [Range<usize>; 8],
    count: usize,
    /// Ends by starts.
    others: BTreeMap<usize, usize>,
}

impl Frozen {
    #[inline]
    fn add(&mut self, range: Range<usize>) {
        if let Some(free) = self.first.get_mut(self.count) {
            *free = range;
            self.count += 1;
        } else if range.len() >= SMALLEST_OF_MANY {
            self.others.insert(range.start, range.end);
        }
    }

    /// Whether one of the first few ranges holds these bytes.
    #[inline]
    pub fn covers_early(&self, bytes: Range<usize>) -> bool {
        let mut ranges = self.first.iter().take(self.count);
        ranges.any(|range| range.start <= bytes.start && bytes.end <= range.end)
    }

    #[inline]
    pub fn covers_late(&self, bytes: Range<usize>) -> bool {
        let nearest = || self.others.range(..=bytes.start).next_back();
        !self.others.is_empty() && nearest().is_some_and(|(_, &end)| bytes.end <= end)
    }
}

/// A tape that cannot be used once `'p` has ended.
#[derive(Default)]
pub struct Scoped<'p>(Tape, PhantomData<fn(&'p ()) -> &'p ()>);

impl<'p> Scoped<'p> {
    #[inline]
    pub(crate) fn freeze<T>(&mut self, items: &'p [T]) {
        let Range { start, end } = items.as_ptr_range();
        self.0.frozen.add(start.addr()..end.addr());
    }
}

impl Deref for Scoped<'_> {
    type Target = Tape;

    #[inline(always)]
    fn deref(&self) -> &Tape {
        &self.0
    }
}

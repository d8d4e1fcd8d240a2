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

    pub fn covers(&self, bytes: Range<usize>) -> bool {
        let holds = |range: &Range<usize>| range.start <= bytes.start && bytes.end <= range.end;
        let nearest = || self.others.range(..=bytes.start).next_back();
        self.first[..self.count].iter().any(holds)
            || nearest().is_some_and(|(&start, &end)| holds(&(start..end)))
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

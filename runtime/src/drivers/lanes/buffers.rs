//! The memory of a kernel, which each block of turns uses again.

use super::sums::Pooled;
use super::{InRange, Obstacle, Vectors, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};

/// A longer one would take megabytes for each block, and run no faster than the loop does.
const LONGEST: usize = 1 << 16;
/// Room is made before a loop, which may be about to panic.
const MOST_BYTES: u64 = 1 << 28;

#[inline(always)]
pub(super) fn expect_room<T>(count: u64) -> Result<(), Obstacle> {
    require(count <= MOST_BYTES / size_of::<T>().max(1) as u64, Obstacle::Size)
}

/// A record for each run of an inner loop's body or of a branch.
pub struct Stack<T: 'static> {
    records: Pooled<T>,
    unread: usize,
}

impl<T> Default for Stack<T> {
    #[inline(always)]
    fn default() -> Self {
        Stack { records: Pooled::default(), unread: 0 }
    }
}

impl<T: Copy> Stack<T> {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.records.empty();
    }

    /// Comes before a loop. A call inside one, however rare, would keep its vectors in memory.
    #[inline(always)]
    pub fn reserve(&mut self, records: i64) -> Result<(), Obstacle> {
        expect_room::<T>(self.records.len() as u64 + records.max(0) as u64)?;
        self.records.make_room(records.max(0) as usize);
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        self.records.append_in_room(record);
    }

    /// Starts a reverse sweep.
    #[inline(always)]
    pub fn rewind(&mut self) {
        self.unread = self.records.len();
    }

    #[inline(always)]
    pub fn pop(&mut self) -> T {
        self.unread -= 1;
        self.records[self.unread]
    }
}

/// An array or a vector of floats for each lane, with their adjoints.
pub struct Buffer<F: Real, S: Vectors<F>, const R: usize> {
    zero: Lanes<F, S, R>,
    values: Pooled<Lanes<F, S, R>>,
    /// Each is zero again after a reverse sweep, since a turn writes before it reads.
    adjoints: Pooled<Lanes<F, S, R>>,
    /// For one from outside the loop, the lanes that have written each float in this block.
    written: Pooled<Mask>,
    copied: usize,
}

impl<F: Real, S: Vectors<F>, const R: usize> Buffer<F, S, R> {
    #[inline(always)]
    pub fn new(zero: Lanes<F, S, R>) -> Self {
        let (values, adjoints, written) = Default::default();
        Buffer { zero, values, adjoints, written, copied: 0 }
    }

    #[inline(always)]
    pub fn reserve(&mut self, length: i64) -> Result<(), Obstacle> {
        require(length as u64 <= LONGEST as u64, Obstacle::Size)?;
        self.values.reach(length as usize, self.zero);
        self.adjoints.reach(length as usize, self.zero);
        Ok(())
    }

    #[inline(always)]
    pub fn value(&mut self, at: i64) -> Result<&mut Lanes<F, S, R>, Obstacle> {
        self.values.get_mut(at as usize).in_range()
    }

    #[inline(always)]
    pub fn adjoint(&mut self, at: i64) -> Result<&mut Lanes<F, S, R>, Obstacle> {
        self.adjoints.get_mut(at as usize).in_range()
    }

    #[inline(always)]
    pub fn forget_writes(&mut self) {
        self.written.empty();
        self.written.reach(self.values.len(), 0);
    }

    #[inline(always)]
    pub fn note_write(&mut self, at: i64, mask: Mask) -> Result<(), Obstacle> {
        *self.written.get_mut(at as usize).in_range()? |= mask;
        Ok(())
    }

    #[inline(always)]
    pub fn expect_written(&self, at: i64, mask: Mask) -> Result<(), Obstacle> {
        require(self.written.get(at as usize).in_range()? & mask == mask, Obstacle::Carried)
    }
}

impl<F: Real, S: Vectors<F>, const R: usize> Buffer<F, S, R> {
    /// Makes it a copy of the start of each lane's `row`, up to the element `last`. It keeps what it has
    /// copied since it was cleared.
    #[inline(always)]
    pub fn transpose<'a, X: Real>(
        &mut self,
        last: i64,
        row: impl Fn(usize) -> Result<&'a [X], Obstacle>,
    ) -> Result<(), Obstacle> {
        if (last as usize) < self.copied {
            Ok(())
        } else {
            self.copy_more(last.saturating_add(1), row)
        }
    }

    #[inline(never)]
    fn copy_more<'a, X: Real>(
        &mut self,
        length: i64,
        row: impl Fn(usize) -> Result<&'a [X], Obstacle>,
    ) -> Result<(), Obstacle> {
        self.reserve(length)?;
        let new = self.copied..length as usize;
        let values = self.values.get_mut(new.clone()).in_range()?;
        for lane in 0..Lanes::<F, S, R>::COUNT {
            for (value, float) in values.iter_mut().zip(row(lane)?.get(new.clone()).in_range()?) {
                value.floats_mut()[lane] = F::from_widened(float.widened());
            }
        }
        self.copied = new.end;
        Ok(())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.copied = 0;
    }

    /// Those of what it has copied.
    #[inline(always)]
    pub fn adjoints(&mut self) -> &mut [Lanes<F, S, R>] {
        &mut self.adjoints[..self.copied]
    }
}

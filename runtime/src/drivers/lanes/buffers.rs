//! The memory of a kernel, which each block of turns uses again.

use super::sums::Pooled;
use super::{InRange, Obstacle, Vectors, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};

/// A longer one would take megabytes for each block, and run no faster than the loop does.
const LONGEST: usize = 1 << 16;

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

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        self.records.append(record);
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
}

impl<F: Real, S: Vectors<F>, const R: usize> Buffer<F, S, R> {
    #[inline(always)]
    pub fn new(zero: Lanes<F, S, R>) -> Self {
        let (values, adjoints, written) = Default::default();
        Buffer { zero, values, adjoints, written }
    }

    #[inline(always)]
    pub fn reserve(&mut self, length: i64) -> Result<(), Obstacle> {
        require(length as u64 <= LONGEST as u64, Obstacle::Range)?;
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

/// The floats of a row of each lane's own, which are gathered once however often they are read.
pub struct Row<F: Real, S: Vectors<F>, const R: usize> {
    pub floats: Buffer<F, S, R>,
    gathered: Pooled<usize>,
}

impl<F: Real, S: Vectors<F>, const R: usize> Row<F, S, R> {
    #[inline(always)]
    pub fn new(zero: Lanes<F, S, R>) -> Self {
        Row { floats: Buffer::new(zero), gathered: Pooled::default() }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.gathered.iter().for_each(|&at| self.floats.written[at] = 0);
        self.gathered.empty();
    }

    /// The lanes to gather at `at`, if it lacks any of `mask`.
    #[inline(always)]
    pub fn lacks(&mut self, at: i64, mask: Mask) -> Result<Option<Mask>, Obstacle> {
        let had = self.floats.written.get(at as usize).copied().unwrap_or(0);
        if had & mask == mask {
            return Ok(None);
        }
        self.admit(at, had | mask).map(Some)
    }

    #[inline(never)]
    fn admit(&mut self, at: i64, mask: Mask) -> Result<Mask, Obstacle> {
        self.floats.reserve(at.max(0) + 1)?;
        self.floats.written.reach(self.floats.values.len(), 0);
        if core::mem::replace(self.floats.written.get_mut(at as usize).in_range()?, mask) == 0 {
            self.gathered.append(at as usize);
        }
        Ok(mask)
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.gathered.len()
    }

    /// The position of the `nth` that was gathered, its lanes, and its adjoint, which becomes zero.
    #[inline(always)]
    pub fn take(&mut self, nth: usize) -> (i64, Mask, Lanes<F, S, R>) {
        let (at, Buffer { zero, adjoints, written, .. }) = (self.gathered[nth], &mut self.floats);
        (at as i64, written[at], core::mem::replace(&mut adjoints[at], *zero))
    }
}

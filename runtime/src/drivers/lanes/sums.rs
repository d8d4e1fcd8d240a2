//! What a kernel finds.

use crate::tape::aside::aside;
use crate::tape::pool;
use alloc::vec::Vec;
use core::mem;
use core::ops::{Deref, DerefMut};

/// A vector that goes back to the thread's pool.
pub struct Pooled<T: 'static>(Vec<T>);

impl<T> Default for Pooled<T> {
    #[inline(always)]
    fn default() -> Self {
        Pooled(Vec::new())
    }
}

#[cfg_attr(not(feature = "std"), allow(dead_code))]
impl<T: Copy> Pooled<T> {
    /// Lengthens it with `filler`, if it is shorter.
    #[inline(always)]
    pub(super) fn reach(&mut self, length: usize, filler: T) {
        if self.0.len() < length {
            // By value, so that the vector does not escape and can stay in registers.
            let longer = lengthened(mem::take(&mut self.0), length, filler);
            mem::forget(mem::replace(&mut self.0, longer));
        }
    }

    #[inline(always)]
    pub(super) fn append(&mut self, item: T) {
        if self.0.len() == self.0.capacity() {
            let wider = widened(mem::take(&mut self.0), 0);
            mem::forget(mem::replace(&mut self.0, wider));
        }
        // The test spares `push` its own way to grow.
        assert!(self.0.len() != self.0.capacity());
        self.0.push(item);
    }

    #[inline(always)]
    pub(super) fn empty(&mut self) {
        self.0.clear();
    }
}

/// With more room, and at least for `length` items.
#[cold]
#[inline(never)]
fn widened<T: Copy + 'static>(items: Vec<T>, length: usize) -> Vec<T> {
    let mut wider = pool::with_capacity(length.max(2 * items.len()).max(16));
    wider.extend_from_slice(&items);
    pool::recycle_list(items);
    wider
}

#[cold]
#[inline(never)]
fn lengthened<T: Copy + 'static>(items: Vec<T>, length: usize, filler: T) -> Vec<T> {
    let mut items = if items.capacity() < length { widened(items, length) } else { items };
    items.resize(length, filler);
    items
}

impl<T> Deref for Pooled<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Pooled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Drop for Pooled<T> {
    #[inline(always)]
    fn drop(&mut self) {
        let items = mem::take(&mut self.0);
        aside(move || pool::recycle_list(items));
    }
}

/// A sum, and its slope by each float of the kernel's varied inputs.
///
/// An input is one float, one row of them or a list of rows.
#[derive(Default)]
pub struct Sum<F> {
    pub(super) value: F,
    pub(super) slopes: Pooled<f64>,
    /// Where each row starts among the slopes, and where the last ends.
    pub(super) rows: Pooled<usize>,
    /// Where each input starts among the rows, and where the last ends.
    pub(super) inputs: Pooled<usize>,
}

impl<F: Copy> Sum<F> {
    #[inline]
    pub fn total_of_terms(&self) -> F {
        self.value
    }

    #[inline]
    pub fn rows_of_input(&self, input: usize) -> usize {
        self.inputs[input + 1] - self.inputs[input]
    }

    #[inline]
    pub fn slopes_by_row(&self, input: usize, row: usize) -> &[f64] {
        let row = self.inputs[input] + row;
        &self.slopes[self.rows[row]..self.rows[row + 1]]
    }
}

//! What a kernel finds.

use crate::tape::aside::aside;
use crate::tape::pool;
use alloc::vec::Vec;
use core::cell::Cell;
use core::mem;
use core::ops::{Add, Deref, DerefMut};
use num_traits::AsPrimitive;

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
    pub(super) fn make_room(&mut self, more: usize) {
        if self.0.capacity() - self.0.len() < more {
            let length = self.0.len() + more;
            let wider = widened(mem::take(&mut self.0), length);
            mem::forget(mem::replace(&mut self.0, wider));
        }
    }

    #[inline(always)]
    pub(super) fn append_in_room(&mut self, item: T) {
        // This spares `push` its own call to grow.
        assert!(self.0.len() != self.0.capacity());
        self.0.push(item);
    }

    #[inline(always)]
    pub(super) fn append(&mut self, item: T) {
        self.make_room(1);
        self.append_in_room(item);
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

impl<T> AsRef<[T]> for Pooled<T> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for Pooled<T> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        self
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
    /// Those of a map, which has a slope in each turn for each read, and no total.
    pub(super) items: Cell<Vec<F>>,
    /// For each of its reads and then its store, the index in the first turn and the step from there.
    pub(super) positions: Pooled<[i64; 2]>,
}

/// The slope of each item of a map by the float that one of its reads found.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(super) slopes: &'a [f64],
    pub(super) position: [i64; 2],
}

/// A counter after a kernel has found its `increase`.
#[inline]
pub fn counted<T: Add<Output = T> + Copy + 'static>(count: T, increase: f64) -> T
where
    i64: AsPrimitive<T>,
{
    count + (increase as i64).as_()
}

impl<F: Copy> Sum<F> {
    #[inline]
    pub fn total_of_terms(&self) -> F {
        self.value
    }

    #[inline]
    pub fn items_of_map(&self) -> Vec<F> {
        self.items.take()
    }

    #[inline]
    pub fn column_of_read(&self, read: usize) -> Column<'_> {
        Column { slopes: self.slopes_by_row(read, 0), position: self.positions[read] }
    }

    #[inline]
    pub fn start_of_store(&self) -> usize {
        self.positions[self.positions.len() - 1][0] as usize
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

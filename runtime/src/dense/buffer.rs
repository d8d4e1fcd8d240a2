//! Room for a rule's intermediate results.

use crate::data::{Tangent, add_each};
use crate::tape::pool;
use alloc::vec::Vec;
use core::mem;
use core::ops::{Deref, DerefMut};

/// A list that comes from the pool and goes back to it.
pub struct Buffer<A: 'static>(Vec<A>);

impl<A: Copy> Buffer<A> {
    /// As a tangent or a term, it is a lazy zero.
    pub fn empty() -> Self {
        Buffer(Vec::new())
    }

    #[inline]
    pub fn with_capacity(length: usize) -> Self {
        Buffer(pool::with_capacity(length))
    }

    #[inline]
    pub fn filled(length: usize, value: A) -> Self {
        let mut buffer = Self::with_capacity(length);
        buffer.resize(length, value);
        buffer
    }

    #[inline]
    pub fn copy_of(items: &[A]) -> Self {
        let mut buffer = Self::with_capacity(items.len());
        buffer.extend_from_slice(items);
        buffer
    }

    #[inline(always)]
    pub fn collect(items: impl ExactSizeIterator<Item = A>) -> Self {
        let mut buffer = Self::with_capacity(items.len());
        buffer.extend(items);
        buffer
    }
}

impl<F: Tangent + Copy + Default> Buffer<F> {
    /// They may end up in a value, so they are not the lazy zero, which is negative.
    #[inline]
    pub fn zeros(length: usize) -> Self {
        Self::filled(length, F::default())
    }

    /// A copy of a tangent, with zeros for a lazy one.
    pub fn padded(tangent: &[F], length: usize) -> Self {
        if tangent.is_empty() { Self::zeros(length) } else { Self::copy_of(tangent) }
    }

    /// Either may be a lazy zero.
    pub fn plus(mut self, mut term: Self) -> Self {
        add_each(&mut self, &mut term);
        if self.is_empty() { term } else { self }
    }

    /// For a caller that overwrites every element.
    #[inline]
    pub fn scratch(length: usize) -> Self {
        let mut list = pool::reused(length);
        list.resize(length, F::lazy_zero());
        Buffer(list)
    }
}

impl<A> From<Vec<A>> for Buffer<A> {
    fn from(list: Vec<A>) -> Self {
        Buffer(list)
    }
}

impl<A> Deref for Buffer<A> {
    type Target = Vec<A>;

    #[inline]
    fn deref(&self) -> &Vec<A> {
        &self.0
    }
}

impl<A> DerefMut for Buffer<A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<A> {
        &mut self.0
    }
}

impl<A> Drop for Buffer<A> {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            pool::recycle_list(mem::take(&mut self.0));
        }
    }
}

/// Lends `run` so many zeros. A few are on the stack.
#[inline(always)]
pub fn with_zeros<F: Tangent + Copy + Default>(length: usize, run: impl FnOnce(&mut [F])) {
    let (mut few, mut many) = ([F::lazy_zero(); 32], None);
    run(few.get_mut(..length).unwrap_or_else(|| many.insert(Buffer::zeros(length))));
}

//! Buffers that each thread keeps for its next adjoints, so that a repeated gradient allocates
//! nothing. On a large array, fresh pages would also cost more than the arithmetic.

use crate::aside::aside;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;
use core::mem;

/// A bin takes this many buffers even if it has never run out.
const SPARE: usize = 8;

/// Buffers whose capacities have the same logarithm.
struct Bin<T> {
    buffers: Vec<Vec<T>>,
    /// How many were allocated for it. Without this limit, it would hoard those of the user.
    made: usize,
}

type Bins<T> = [Bin<T>; usize::BITS as usize];

thread_local! {
    static POOLS: RefCell<Vec<(TypeId, Box<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// `None` in a thread that is being torn down.
#[inline]
fn with_bins<T: 'static, R>(run: impl FnOnce(&mut Bins<T>) -> Option<R>) -> Option<R> {
    let pick = |pools: &RefCell<Vec<(TypeId, Box<dyn Any>)>>| {
        let pools = &mut *pools.borrow_mut();
        let known = pools.iter().position(|(items, _)| *items == TypeId::of::<T>());
        let at = known.unwrap_or_else(|| add_bins::<T>(pools));
        run(pools[at].1.downcast_mut()?)
    };
    POOLS.try_with(pick).ok()?
}

#[cold]
fn add_bins<T: 'static>(pools: &mut Vec<(TypeId, Box<dyn Any>)>) -> usize {
    let bins: Bins<T> = core::array::from_fn(|_| Bin { buffers: Vec::new(), made: 0 });
    pools.push((TypeId::of::<T>(), Box::new(bins)));
    pools.len() - 1
}

/// It has room for `length` elements, and still holds what it held.
pub fn reused<T: 'static>(length: usize) -> Vec<T> {
    if length == 0 || size_of::<T>() == 0 {
        return Vec::new();
    }
    let room = length.next_power_of_two();
    let found = with_bins(|bins: &mut Bins<T>| {
        let near = &mut bins[length.ilog2() as usize].buffers;
        let fits = near.iter().rev().take(SPARE).position(|buffer| buffer.capacity() >= length);
        if let Some(from_end) = fits {
            return Some(near.swap_remove(near.len() - 1 - from_end));
        }
        let ample = &mut bins[room.ilog2() as usize];
        ample.made += usize::from(ample.buffers.is_empty());
        ample.buffers.pop()
    });
    found.unwrap_or_else(|| Vec::with_capacity(room))
}

pub fn with_capacity<T: 'static>(length: usize) -> Vec<T> {
    let mut buffer = reused(length);
    buffer.clear();
    buffer
}

#[inline]
pub fn recycle_list<T: 'static>(buffer: Vec<T>) {
    fn keep<T: 'static>(mut buffer: Vec<T>) {
        if mem::needs_drop::<T>() {
            buffer.clear();
        }
        with_bins(|bins| {
            let Bin { buffers, made } = &mut bins[buffer.capacity().ilog2() as usize];
            (buffers.len() < SPARE + *made).then(|| buffers.push(mem::take(&mut buffer)))
        });
    }
    if buffer.capacity() > 0 && size_of::<T>() > 0 {
        aside(move || keep(buffer));
    }
}

pub fn release() {
    drop(POOLS.try_with(RefCell::take));
}

//! Buffers that each thread keeps for its next adjoints, so that a repeated gradient allocates
//! nothing. On a large array, fresh pages would also cost more than the arithmetic.

use super::aside::aside;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::{Cell, RefCell};
use core::mem::{self, ManuallyDrop};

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

/// The room of a short list of `f64`s. A function that makes small vectors in a loop has their
/// adjoints come and go so often that a search of the bins would be most of its time.
pub const SHORT: usize = 16;

/// It has no destructor, which each use would have to test for. `KeepsShortLists` empties it.
struct Short {
    lists: [Cell<Vec<f64>>; SPARE],
    count: Cell<usize>,
    /// Zero unless something will empty it.
    room: Cell<usize>,
}

thread_local! {
    static SHORT_LISTS: ManuallyDrop<Short> = const {
        let lists = [const { Cell::new(Vec::new()) }; SPARE];
        ManuallyDrop::new(Short { lists, count: Cell::new(0), room: Cell::new(0) })
    };
}

/// While a thread has one among its pools, it keeps short lists.
struct KeepsShortLists;

impl Drop for KeepsShortLists {
    fn drop(&mut self) {
        let _ = SHORT_LISTS.try_with(|short| {
            short.lists.iter().for_each(|list| drop(list.take()));
            short.count.set(0);
            short.room.set(0);
        });
    }
}

/// Gives a `list` with no room that of a short one, if it is of `f64`s and one is at hand.
#[inline(always)]
#[expect(clippy::ptr_arg, reason = "it is the `Vec` that is downcast")]
pub fn take_short<T: 'static>(list: &mut Vec<T>) -> bool {
    let Some(list) = (list as &mut dyn Any).downcast_mut::<Vec<f64>>() else { return false };
    let take = |short: &ManuallyDrop<Short>| {
        let last = short.count.get().wrapping_sub(1);
        let Some(kept) = short.lists.get(last) else { return false };
        short.count.set(last);
        // It had no room, and so needs no drop.
        mem::forget(mem::replace(list, kept.take()));
        true
    };
    SHORT_LISTS.try_with(take).unwrap_or(false)
}

/// Leaves `list` with no room, if it is such a list and there is a place for it.
#[inline(always)]
#[expect(clippy::ptr_arg, reason = "it is the `Vec` that is downcast")]
fn keep_short<T: 'static>(list: &mut Vec<T>) {
    let Some(list) = (list as &mut dyn Any).downcast_mut::<Vec<f64>>() else { return };
    let _ = SHORT_LISTS.try_with(|short| {
        let count = short.count.get();
        if list.capacity() == SHORT
            && count < short.room.get()
            && let Some(free) = short.lists.get(count)
        {
            list.clear();
            short.count.set(count + 1);
            // What was in that place has no room.
            mem::forget(free.replace(mem::take(list)));
        }
    });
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
    if TypeId::of::<T>() == TypeId::of::<f64>() {
        pools.push((TypeId::of::<KeepsShortLists>(), Box::new(KeepsShortLists)));
        let _ = SHORT_LISTS.try_with(|short| short.room.set(SPARE));
    }
    pools.push((TypeId::of::<T>(), Box::new(bins)));
    pools.len() - 1
}

/// It has room for `length` elements, and still holds what it held.
#[inline]
pub fn reused<T: 'static>(length: usize) -> Vec<T> {
    let mut list = Vec::new();
    let is_short = length <= SHORT && TypeId::of::<T>() == TypeId::of::<f64>();
    if length == 0 || size_of::<T>() == 0 || is_short && take_short(&mut list) {
        return list;
    }
    from_bins(if is_short { SHORT } else { length })
}

fn from_bins<T: 'static>(length: usize) -> Vec<T> {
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

#[inline]
pub fn with_capacity<T: 'static>(length: usize) -> Vec<T> {
    let mut buffer = reused(length);
    buffer.clear();
    buffer
}

#[inline]
pub fn recycle_list<T: 'static>(mut buffer: Vec<T>) {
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
        keep_short(&mut buffer);
        if buffer.capacity() > 0 { aside(move || keep(buffer)) } else { mem::forget(buffer) }
    }
}

pub fn release() {
    drop(POOLS.try_with(RefCell::take));
}

//! The vectors that inlined chains fill.

use crate::tape::aside::rarely;
use alloc::vec::Vec;
use core::mem;

type Hint = (usize, Option<usize>);

/// Before a loop whose iterator has this `size_hint`, and adds an item in each turn.
#[inline(always)]
pub fn expect_items<T>(list: &mut Vec<T>, (least, _): Hint) {
    if list.capacity() == 0 {
        *list = Vec::with_capacity(least);
    } else if list.capacity() - list.len() < least {
        reserve(list, least);
    }
}

/// In that loop. Unless it may have to grow the list, it makes no call, and so can be vectorised.
#[inline(always)]
pub fn add_item<T>(list: &mut Vec<T>, (least, most): Hint, item: T) {
    let length = list.len();
    if length >= list.capacity() {
        assert!(most != Some(least), "an iterator gave more items than its `size_hint` allows");
        reserve(list, 1);
    }
    #[allow(unsafe_code)]
    // SAFETY: there is room for one more, which is written before it is counted.
    unsafe {
        list.as_mut_ptr().add(length).write(item);
        list.set_len(length + 1);
    }
}

/// By value, so that the list does not escape and can stay in registers.
#[inline(always)]
fn reserve<T>(list: &mut Vec<T>, more: usize) {
    let mut full = mem::take(list);
    *list = rarely(move || {
        full.reserve(more);
        full
    });
}

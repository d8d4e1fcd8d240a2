//! How many items the standard library makes, where that depends on a specialisation.
//!
//! `zip` takes one more item from its left side than it pairs, unless it has counted both sides.
//! Which iterators it counts is not public, so it is asked, about *outlines*: chains with the same
//! adaptors and lengths, and closures that do nothing.

use super::steps::Steps;
use super::steps::sources::Passed;
use alloc::vec::{self, Vec};
use core::ops::Deref;

/// Whether a `zip` with `items` in it stops by its count. It makes no item of `items`.
fn is_counted(items: impl Iterator, folds: bool) -> bool {
    let mut counted = true;
    let mut pairs = (0..1).map(|_| counted = false).zip((0..0).zip(items));
    if folds {
        pairs.for_each(drop);
    } else {
        pairs.next();
    }
    counted
}

/// The most items that `left.zip(right)` takes from `left`, if it is asked for `steps` items one at
/// a time and then folded.
#[inline]
pub fn items_zipped(left: impl Iterator, right: impl Iterator, steps: usize) -> usize {
    let pairs = left.zip(right);
    let count = pairs.size_hint().1.unwrap_or(usize::MAX);
    if is_counted(pairs, steps <= count) { count } else { usize::MAX }
}

/// As [`items_zipped`], for `items.take(..)`. Once counted, an empty `skip` makes no item at all.
#[inline]
pub fn items_taken(items: impl Iterator, steps: usize) -> usize {
    let count = items.size_hint().1.unwrap_or(usize::MAX);
    if steps <= count && is_counted(items, false) { count } else { usize::MAX }
}

/// How many items come before those that `take(count)` makes and drops, when asked from the back.
#[inline]
pub fn items_untrimmed_by_take(count: usize) -> usize {
    if count == 0 { usize::MAX } else { count }
}

/// The same for the longer side of `pairs`. A `zip` that has counted no pair makes no item.
#[inline]
pub fn items_untrimmed_by_zip(pairs: impl Iterator) -> usize {
    let count = pairs.size_hint().0;
    if count == 0 && is_counted(pairs, false) { usize::MAX } else { count }
}

/// `left` as the left side of a `zip`, where it has no derivative and so can be asked itself.
#[inline]
pub fn paced<L: IntoIterator>(
    left: L,
    right: impl Iterator,
    steps: usize,
) -> core::iter::Take<L::IntoIter> {
    let mut left = left.into_iter();
    let count = items_zipped(&mut left, right, steps);
    left.take(count)
}

/// What a chain iterates over. A method of its own comes before the one that it derefs to.
pub struct Origin<'a, T>(OtherOrigin<'a, T>);

pub struct OtherOrigin<'a, T>(&'a T);

#[inline]
pub fn to_outline<T>(items: &T) -> Origin<'_, T> {
    Origin(OtherOrigin(items))
}

impl<'a, T> Deref for Origin<'a, T> {
    type Target = OtherOrigin<'a, T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Origin<'_, Vec<T>> {
    #[inline]
    pub fn outline(&self) -> vec::IntoIter<()> {
        alloc::vec![(); self.0.0.len()].into_iter()
    }
}

impl<T, const N: usize> Origin<'_, [T; N]> {
    #[inline]
    pub fn outline(&self) -> core::array::IntoIter<(), N> {
        [(); N].into_iter()
    }
}

macro_rules! indexed {
    ($([$($generics:tt)*] $Items:ty => |$items:ident, $folds:pat_param| $length:expr;)*) => {$(
        impl<$($generics)*> Origin<'_, $Items> {
            #[inline]
            pub fn indexed_length(&self, $folds: bool) -> Option<usize> {
                let $items = self.0.0;
                $length
            }
        }
    )*};
}

indexed! {
    [S: Steps] S => |steps, folds| steps.indexed_length(folds);
    [S: Steps] Passed<S> => |steps, folds| steps.indexed_length(folds);
    [T] Vec<T> => |all, _| Some(all.len());
    [T] &Vec<T> => |all, _| Some(all.len());
    [T] &[T] => |all, _| Some(all.len());
    [T, const N: usize] [T; N] => |all, _| Some(all.len());
}

impl<T> OtherOrigin<'_, T> {
    /// The number of items in what came from another function, if `zip` counts those.
    #[inline]
    pub fn indexed_length(&self, _folds: bool) -> Option<usize> {
        None
    }

    #[inline]
    pub fn outline<Items>(&self) -> Items
    where
        T: Outlined<Items>,
    {
        self.0.copy_items()
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a chain over this, since Rust may or may not call a function for items that are dropped",
    label = "its length may be known in advance",
    note = "`collect` it first, or move the `map` behind the `zip` or the `take`"
)]
pub trait Outlined<Items> {
    fn copy_items(&self) -> Items;
}

#[diagnostic::do_not_recommend]
impl<T: IntoIterator + Clone> Outlined<T::IntoIter> for T {
    #[inline]
    fn copy_items(&self) -> T::IntoIter {
        self.clone().into_iter()
    }
}

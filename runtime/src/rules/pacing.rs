//! How many items the standard library makes, where that depends on a specialisation.
//!
//! `zip` takes one more item from its left side than it pairs, unless it has counted both sides.
//! Which iterators it counts is not public, so it is asked, about *outlines*: chains with the same
//! adaptors and lengths, and closures that do nothing.

use crate::data::Stepper;
use alloc::vec::{self, Vec};
use core::ops::{Range, RangeFrom, RangeInclusive};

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

/// What a chain iterates over, if that has an outline.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate a chain over this, since Rust may or may not call a function for items that are dropped",
    label = "its length may be known in advance",
    note = "`collect` it first, or move the `map` behind the `zip` or the `take`"
)]
pub trait Outlined {
    type Outline: Iterator;
    fn outline(&self) -> Self::Outline;
}

macro_rules! outlines {
    ($([$($generics:tt)*] $Items:ty => $Outline:ty, |$this:ident| $outline:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Outlined for $Items {
            type Outline = $Outline;

            #[inline]
            fn outline(&self) -> $Outline {
                let $this = self;
                $outline
            }
        }
    )*};
}

outlines! {
    [T] Vec<T> => vec::IntoIter<()>, |all| alloc::vec![(); all.len()].into_iter();
    [T, const N: usize] [T; N] => core::array::IntoIter<(), N>, |_all| [(); N].into_iter();
    [T] Option<T> => core::option::IntoIter<()>, |item| item.as_ref().map(drop).into_iter();
}

/// These are their own outlines.
macro_rules! copied_outlines {
    ($([$($generics:tt)*] $Items:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Outlined for $Items where Self: IntoIterator + Clone {
            type Outline = <Self as IntoIterator>::IntoIter;

            #[inline]
            fn outline(&self) -> Self::Outline {
                Clone::clone(self).into_iter()
            }
        }
    )*};
}

copied_outlines! {
    [T: ?Sized] &T;
    [T] Range<T>;
    [T] RangeFrom<T>;
    [T] RangeInclusive<T>;
}

#[inline]
pub fn outline_of<T: Outlined>(items: &T) -> T::Outline {
    items.outline()
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this iterator from the back, through the adaptors that follow it",
    label = "its `next_back` may give other items than its `next`",
    note = "call `rev` on the iterator itself, or `collect` it first"
)]
pub trait Listed {}

#[diagnostic::do_not_recommend]
impl<T> Listed for Stepper<T> {}

#[diagnostic::do_not_recommend]
impl<T> Listed for vec::IntoIter<T> {}

/// Compiles only for an iterator whose items can be collected and then reversed.
#[inline(always)]
pub fn same_from_either_end(_: &impl Listed) {}

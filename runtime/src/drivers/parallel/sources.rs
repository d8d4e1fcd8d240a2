//! The constant items of one block.

use crate::tape::threads::locked;
use core::ops::RangeInclusive;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use std::sync::Mutex;

/// The traits of the chains that the macro writes for ndarray's `par_` methods.
pub mod parallel_traits {
    pub use rayon::iter::{
        IndexedParallelIterator as _, IntoParallelIterator as _, IntoParallelRefIterator as _,
        IntoParallelRefMutIterator as _, ParallelIterator as _,
    };
}

/// The number so many `steps` after `first`, or `last` if that comes earlier.
#[inline]
pub fn step_towards<T: Copy>(first: T, last: T, steps: usize) -> T
where
    RangeInclusive<T>: Iterator<Item = T>,
{
    (first..=last).nth(steps).unwrap_or(last)
}

/// Those items of a range.
#[inline]
pub fn part_of_range<I: Iterator + Clone>(
    range: &I,
    start: usize,
    end: usize,
) -> impl Iterator<Item = I::Item> + use<I> {
    range.clone().skip(start).take(end - start)
}

/// The items of a chain that the macro cannot cut.
pub fn parallel_items<I: IntoParallelIterator>(chain: I) -> Vec<I::Item> {
    chain.into_par_iter().collect()
}

/// Items, each of which one block takes.
pub struct Stock<T>(Mutex<Vec<Option<T>>>);

pub fn stock<T>(items: Vec<T>) -> (usize, Stock<T>) {
    (items.len(), Stock(Mutex::new(items.into_iter().map(Some).collect())))
}

pub fn part_of_stock<T>(stock: &Stock<T>, start: usize, end: usize) -> Vec<T> {
    locked(&stock.0)[start..end].iter_mut().filter_map(Option::take).collect()
}

/// As `zip_eq` demands.
#[track_caller]
pub fn expect_as_many(left: usize, right: usize) {
    assert_eq!(left, right, "iterators must have the same length");
}

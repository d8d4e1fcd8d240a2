//! What the code of a parallel chain calls before its blocks run, and for their constant items.

use crate::linear::adjoint::probe::Probe;
use crate::linear::twins::gate::{Open, Shut};
use crate::tape::threads::locked;
use core::ops::RangeInclusive;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Mutex;

pub use rayon::join as rayon_join;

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

/// A collection that has `par_iter`, and no slices.
pub trait Unsliced {}

macro_rules! unsliced {
    ($([$($generics:tt)*] $ty:ty),*) => { $(impl<$($generics)*> Unsliced for $ty {})* };
}

unsliced! {
    [T] VecDeque<T>, [K, V] BTreeMap<K, V>, [K, V, S] HashMap<K, V, S>, [T] BTreeSet<T>,
    [T, S] HashSet<T, S>, [T: Unsliced + ?Sized] &T, [T: Unsliced + ?Sized] &mut T
}
#[cfg(feature = "ndarray")]
unsliced!([S: ndarray::RawData, D] ndarray::ArrayBase<S, D>, [A, D] ndarray::ArrayRef<A, D>);

impl<T: Unsliced + ?Sized> Probe<T> {
    pub fn slices(self) -> Shut {
        Shut
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a parallel loop over this collection, which was taken for a slice",
    label = "its type is not in sight here",
    note = "borrow it in a `let` with a written type, such as `&Array2<f64>`, or use `iter`"
)]
pub trait Sliced {}

#[diagnostic::do_not_recommend]
impl Sliced for Open {}

#[inline(always)]
pub fn expect_slices(_: impl Sliced) {}

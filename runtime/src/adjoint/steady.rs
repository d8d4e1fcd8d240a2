//! Lets a loop's operand be read again after the loop, if each `Index` on the way is a library's.
//!
//! That of a user's type may have an effect, or give something else each time. Then the place is
//! never evaluated again, and each turn saves what it has read.

use super::probe::Probe;
use crate::rules::gate::{Open, Shut};
use crate::tape::Turns;
use alloc::{boxed::Box, collections::VecDeque, rc::Rc, sync::Arc, vec::Vec};
use core::ops::Index;

pub trait PureIndex {}

macro_rules! pure {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(impl<$($generics)*> PureIndex for $ty {})*};
}

pure! {
    [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>,
    [T: PureIndex + ?Sized] &T, [T: PureIndex + ?Sized] &mut T, [T: PureIndex + ?Sized] Box<T>,
    [T: PureIndex + ?Sized] Rc<T>, [T: PureIndex + ?Sized] Arc<T>,
}
#[cfg(feature = "ndarray")]
pure! {
    [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>, [A, D] ndarray::ArrayRef<A, D>,
    [T] crate::arrays::List<'_, T>,
}
#[cfg(feature = "nalgebra")]
pure! {
    [T, R, C, S] nalgebra::Matrix<T, R, C, S>, [T: nalgebra::Scalar, const D: usize] nalgebra::Point<T, D>,
}

/// The type of a place, which is not evaluated.
#[inline(always)]
pub fn unevaluated<T: ?Sized>(_: impl FnOnce() -> Probe<T>) -> Probe<T> {
    Probe::default()
}

impl<T: PureIndex + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn purity(self) -> Open {
        Open
    }
}

pub trait Impure: Sized {
    #[inline(always)]
    fn purity(self) -> Shut {
        Shut
    }
}

impl<T: ?Sized> Impure for Probe<T> {}

/// What every turn has read.
#[derive(Clone, Copy, Default)]
pub struct Always<S>(S);

impl<S> Index<usize> for Always<S> {
    type Output = S;

    #[inline(always)]
    fn index(&self, _: usize) -> &S {
        &self.0
    }
}

impl Open {
    #[inline(always)]
    pub fn note_element<S>(self, _: &mut Turns<'_, S>, _: S) {}

    #[inline(always)]
    pub fn elements<S>(self, element: impl FnOnce() -> S, _: Turns<'_, S>) -> Always<S> {
        Always(element())
    }

    #[inline(always)]
    pub fn sequence<'a, T: ?Sized>(self, sequence: impl FnOnce() -> &'a T) -> &'a T {
        sequence()
    }
}

impl Shut {
    #[inline(always)]
    pub fn note_element<S: Copy>(self, reads: &mut Turns<'_, S>, value: S) {
        reads.push(value);
    }

    #[inline(always)]
    pub fn elements<'t, S: Copy>(self, _: impl FnOnce() -> S, reads: Turns<'t, S>) -> &'t [S] {
        reads.finish()
    }

    /// What is no sequence has its reads saved one by one.
    #[inline(always)]
    pub fn sequence<'a, T: ?Sized + 'a>(self, _: impl FnOnce() -> &'a T) -> &'a () {
        &()
    }
}

//! Lets a place be read once for a loop, if each `Index` and `Deref` on the way is a library's.
//!
//! That of a user's type may have an effect, or give something else each time. Then the place is
//! evaluated only where it was written, and each turn saves what it has read.

use super::probe::Probe;
use crate::linear::twins::gate::{Open, Shut};
use crate::tape::Turns;
use alloc::{boxed::Box, collections::VecDeque, rc::Rc, sync::Arc, vec::Vec};
use core::ops::{Deref, Index};

pub trait PureIndex {}

macro_rules! pure {
    ($Trait:ident: $([$($generics:tt)*] $ty:ty),* $(,)?) => {
        $(impl<$($generics)*> $Trait for $ty {})*
    };
}

pure! {
    PureIndex: [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>,
    [T: PureIndex + ?Sized] &T, [T: PureIndex + ?Sized] &mut T, [T: PureIndex + ?Sized] Box<T>,
    [T: PureIndex + ?Sized] Rc<T>, [T: PureIndex + ?Sized] Arc<T>,
}
#[cfg(feature = "ndarray")]
pure! {
    PureIndex: [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>, [A, D] ndarray::ArrayRef<A, D>,
}
#[cfg(feature = "nalgebra")]
pure! {
    PureIndex: [T, R, C, S] nalgebra::Matrix<T, R, C, S>,
    [T: nalgebra::Scalar, const D: usize] nalgebra::Point<T, D>,
}

pub trait PureDeref {}

pure! {
    PureDeref: [T: ?Sized] &T, [T: ?Sized] &mut T, [T: ?Sized] Box<T>, [T: ?Sized] Rc<T>,
    [T: ?Sized] Arc<T>, [T] Vec<T>, [T: ?Sized] core::cell::Ref<'_, T>,
    [T: ?Sized] core::cell::RefMut<'_, T>, [T: Clone] alloc::borrow::Cow<'_, T>,
}
#[cfg(feature = "std")]
pure! {
    PureDeref: [T: ?Sized] std::sync::MutexGuard<'_, T>,
    [T: ?Sized] std::sync::RwLockReadGuard<'_, T>, [T: ?Sized] std::sync::RwLockWriteGuard<'_, T>,
}
#[cfg(feature = "nalgebra")]
pure! {
    PureDeref: [T, R, C, S] nalgebra::Matrix<T, R, C, S>,
    [T: nalgebra::Scalar, const D: usize] nalgebra::Point<T, D>,
}

/// A field is never found in one of these, and so is that of the type which dereferences to it.
pub trait Fieldless {}

pure! {
    Fieldless: [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [] f64, [] f32, [] usize, [] str,
}
#[cfg(feature = "ndarray")]
pure!(Fieldless: [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>);

impl<T: PureDeref + Deref + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn past_pointer(self) -> Probe<T::Target> {
        Probe::default()
    }
}

impl<T: Deref<Target: Fieldless> + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn owner_of_fields(self) -> Probe<()> {
        Probe::default()
    }
}

impl<T: Deref + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn directness(self) -> Shut {
        Shut
    }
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

    #[inline(always)]
    fn slices(self) -> Open {
        Open
    }

    #[inline(always)]
    fn past_pointer(self) -> Self {
        self
    }

    #[inline(always)]
    fn owner_of_fields(self) -> Self {
        self
    }

    #[inline(always)]
    fn directness(self) -> Open {
        Open
    }
}

impl<T: ?Sized> Impure for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a loop that reads an index through a `Deref` of yours",
    label = "this would be read once, and not in each turn",
    note = "copy it to a variable before the loop"
)]
pub trait SteadyIndex {}
#[diagnostic::do_not_recommend]
impl SteadyIndex for Open {}

#[inline(always)]
pub fn steady_index(_: impl SteadyIndex) {}

/// An operand that is the same as one which has been saved.
#[derive(Clone, Copy)]
pub struct Repeated;

/// An operand that may differ from it.
#[derive(Clone, Copy)]
pub struct Reread<S>(S);

pub trait OrEarlier<Earlier> {
    type Saved;
    fn or_earlier(self, earlier: Earlier) -> Self::Saved;
}

impl<S> OrEarlier<S> for Repeated {
    type Saved = S;
    #[inline(always)]
    fn or_earlier(self, earlier: S) -> S {
        earlier
    }
}

impl<S, Earlier> OrEarlier<Earlier> for Reread<S> {
    type Saved = S;
    #[inline(always)]
    fn or_earlier(self, _: Earlier) -> S {
        self.0
    }
}

/// A collection and its `iter`, which a chain may call later than Rust does, or again.
pub struct Lister<'a, T: ?Sized, Items>(&'a T, fn(&'a T) -> Items);

#[inline(always)]
pub fn lister<'a, T: ?Sized, Items>(all: &'a T, iter: fn(&'a T) -> Items) -> Lister<'a, T, Items> {
    Lister(all, iter)
}

impl<'s, T: ?Sized, Item> Lister<'_, T, core::slice::Iter<'s, Item>> {
    #[inline(always)]
    pub fn listed_items(self) -> &'s [Item] {
        self.1(self.0).as_slice()
    }
}

pub trait NoSlice<'a, T: ?Sized> {
    fn listed_items(self) -> &'a T;
}

impl<'a, T: ?Sized, Items> NoSlice<'a, T> for Lister<'a, T, Items> {
    #[inline(always)]
    fn listed_items(self) -> &'a T {
        self.0
    }
}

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
    pub fn reread(self, _: impl Sized) -> Repeated {
        Repeated
    }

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
    pub fn reread<S>(self, value: S) -> Reread<S> {
        Reread(value)
    }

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

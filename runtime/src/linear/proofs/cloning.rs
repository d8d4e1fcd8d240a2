//! A proof that what is differentiated as a copy runs no `Clone` that was written by hand.

use crate::linear::adjoint::probe::Probe;
use alloc::{boxed::Box, collections::BTreeMap, collections::VecDeque, vec::Vec};
use core::marker::PhantomData;

/// The derive has seen that its `Clone`, if it has one, is not derived. Or it holds such a type.
pub trait WrittenClone {}

/// Its `impl Clone` has the attribute.
pub trait AnnotatedClone {}

/// A type that is `Copy` has promised that its `clone` is one.
pub trait HoldsCopies {}

macro_rules! holders {
    ($([$($generics:tt)*] $holder:ty),* $(,)?) => {$(
        impl<T: WrittenClone, $($generics)*> WrittenClone for $holder {}
        impl<T: Copy, $($generics)*> HoldsCopies for $holder {}
    )*};
}

holders!([] [T], [const N: usize] [T; N], [] Vec<T>, [] VecDeque<T>, [] Option<T>, [K] BTreeMap<K, T>);
#[cfg(feature = "std")]
holders!([K, S] std::collections::HashMap<K, T, S>);
#[cfg(feature = "ndarray")]
holders!([D] ndarray::Array<T, D>, [D] ndarray::ArrayRef<T, D>);
impl<T: WrittenClone + ?Sized> WrittenClone for Box<T> {}
impl<T: WrittenClone + ?Sized> WrittenClone for &mut T {}
impl<T: HoldsCopies + ?Sized> HoldsCopies for &mut T {}
impl<I: Iterator<Item: core::ops::Deref<Target: Copy>>> HoldsCopies for core::iter::Cloned<I> {}
impl<'a, T: WrittenClone + 'a, I: Iterator<Item = &'a T>> WrittenClone for core::iter::Cloned<I> {}

impl<T: Copy> Probe<T> {
    pub const IS_COPY: bool = true;
}

pub trait MaybeCopy {
    const IS_COPY: bool = false;
}

impl<T: ?Sized> MaybeCopy for Probe<T> {}

/// Method lookup takes this by value, by `&` and by `&mut` in turn.
pub struct Clones<T: ?Sized, const IS_DIRECT: bool>(PhantomData<fn() -> *const T>);

/// `IS_DIRECT` if the call is of the type's own `clone`.
pub fn clones<const IS_DIRECT: bool, T: ?Sized>() -> Clones<T, IS_DIRECT> {
    Clones(PhantomData)
}

impl<T: ?Sized, const D: bool> Clones<T, D> {
    pub fn place<'a>(&self, place: &'a T) -> (&'a T,) {
        (place,)
    }

    pub fn value(&self, value: T) -> (T,)
    where
        T: Sized,
    {
        (value,)
    }
}

pub struct Copies;

pub struct Computes;

impl<T: AnnotatedClone> Clones<T, true> {
    pub fn cloning(self) -> Copies {
        Copies
    }
}

impl<T: HoldsCopies + ?Sized, const D: bool> Clones<T, D> {
    pub fn unless_copies(self) -> Clones<(), D> {
        Clones(PhantomData)
    }
}

macro_rules! tiers {
    ($($Tier:ident: [$($bounds:tt)*] $this:ty => $Answer:ident;)*) => {
        pub mod cloning_tiers {
            pub trait Unknown: Sized {
                fn unless_copies(self) -> Self {
                    self
                }
            }
            impl<T: ?Sized, const D: bool> Unknown for super::Clones<T, D> {}
        $(
            pub trait $Tier: Sized {
                fn cloning(self: $this) -> super::$Answer {
                    super::$Answer
                }
            }
            impl<T: ?Sized + $($bounds)*, const D: bool> $Tier for super::Clones<T, D> {}
        )*}
    };
}

tiers! {
    Bitwise: [Copy] Self => Copies;
    Written: [super::WrittenClone] &Self => Computes;
    Derived: [] &mut Self => Copies;
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this as a copy: it runs a `Clone` that is not derived",
    label = "that `clone` may compute its floats anew",
    note = "derive `Clone`, or put `#[differentiable]` on its `impl` and call `.clone()` on each \
            value, as in `.iter().map(|value| value.clone())`"
)]
pub trait OnlyCopies {}
#[diagnostic::do_not_recommend]
impl OnlyCopies for Copies {}

pub fn only_copies(_: impl OnlyCopies) {}

//! Types with no float in them, whose tangent is `()`.

use super::keys::Key;
use super::part::{Field, Part};
use super::slot::{ConstantParameter, NoDerivative, Opaque, Refused};
use super::{Differentiable, Perturb, Shape, Tangent};
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::num::NonZero;
use core::ops::{Range, RangeInclusive};
#[cfg(feature = "std")]
use std::collections::HashSet;

/// What is saved of an operand that has no derivative.
#[derive(Clone, Copy, Default)]
pub struct Whole;

macro_rules! inert {
    ($($primitive:ty),*) => {$(inert!(@one [] $primitive);)*};
    (@one [$($generics:tt)*] $primitive:ty) => {
        impl<$($generics)*> Differentiable for $primitive {
            type Tangent = ();
            type Slot = ();
            type Saved = Whole;
            #[inline]
            fn saved_operand(&self) -> Whole {
                Whole
            }
            #[inline]
            fn slot_extent(&self) {}
            #[inline]
            fn filled_tangent(&self, _: f64) {}
            #[inline]
            fn fits_tangent(&self, (): &()) -> bool {
                true
            }
            fn shape_of_floats(&self) -> Shape {
                Shape::Tuple(Vec::new())
            }
            fn visit_floats(&self, _: &mut impl FnMut(f64, f64)) {}
        }

        impl<$($generics)*> Perturb for $primitive {
            fn perturb_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
            #[inline]
            fn step_floats(&mut self, _: f64, (): &()) {}
        }
    };
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        inert!($integer, NonZero<$integer>, Range<$integer>, RangeInclusive<$integer>);
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
inert!((), bool, char, str, String, core::cmp::Ordering, core::convert::Infallible);
inert!(core::time::Duration);
#[cfg(feature = "std")]
inert!(std::path::Path, std::path::PathBuf);
inert!(@one [T: ?Sized] PhantomData<T>);
#[cfg(feature = "nalgebra")]
inert!(nalgebra::Dyn);
#[cfg(feature = "nalgebra")]
inert!(@one [const N: usize] nalgebra::Const<N>);
#[cfg(feature = "std")]
inert!(@one [K: Key, S] HashSet<K, S>);
inert!(@one [K: Key] BTreeSet<K>);

impl Tangent for () {
    #[inline]
    fn lazy_zero() {}
    #[inline]
    fn add_adjoint(&mut self, (): ()) {}
}

/// The ends of a range.
impl<const AT: u64, const VARIANT: u64> Part<Field<AT, VARIANT>> for () {
    type Part = ();
    #[inline]
    fn part(&mut self, _: Field<AT, VARIANT>) -> &mut () {
        self
    }
}

/// An adjoint with no float in it.
pub trait Inert {}

impl Inert for () {}
impl Inert for Opaque {}
impl Inert for ConstantParameter {}
impl Inert for NoDerivative {}
impl<Reason> Inert for Refused<Reason> {}
impl<A: Inert> Inert for [A] {}
impl<A: Inert, const N: usize> Inert for [A; N] {}
impl<A: Inert> Inert for Vec<A> {}
impl<A: Inert> Inert for Option<A> {}

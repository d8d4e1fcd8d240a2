//! `map[key]`. Every map has the one impl of `Index`, whether it has a derivative or not, so the
//! index brings along the way to copy it to the tape.

use super::indexing::DifferentiableIndex;
use crate::data::Tangent;
use crate::data::keys::{Key, OwnedKey};
use crate::data::maps::Table;
use crate::data::part::Span;
use crate::data::slot::Opaque;
use crate::linear::adjoint::lens::Hook;
use crate::linear::adjoint::probe::Probe;
use crate::scalar::operators::MayBeBuiltIn;
use crate::tape::Tape;
use alloc::collections::BTreeMap;
use core::any::Any;
use core::ops::Index;
#[cfg(feature = "std")]
use std::collections::HashMap;

/// The key that a map was indexed by, if it is of a type that tangents have.
#[derive(Clone, Copy, Default)]
pub struct Keyed<'t>(Option<&'t dyn Any>);

pub type Keeper<I> = for<'t> fn(&I, &'t Tape) -> Keyed<'t>;

/// Integers have it too, since a probe takes it for granted of a type that is still open.
pub trait Lookup {
    #[inline(always)]
    fn keep<'t>(&self, _: &'t Tape) -> Keyed<'t> {
        Keyed(None)
    }
}

impl<Q: Key + ?Sized> Lookup for &Q {
    #[inline]
    fn keep<'t>(&self, tape: &'t Tape) -> Keyed<'t> {
        Keyed(Some(tape.own(Q::owned_key(self))))
    }
}

macro_rules! integers {
    ($($integer:ty),*) => { $(impl Lookup for $integer {})* };
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl<I: Lookup> Probe<I> {
    #[inline(always)]
    pub fn keeper(self) -> Keeper<I> {
        I::keep
    }
}

pub trait NoLookup<I>: Sized {
    #[inline(always)]
    fn keeper(self) -> Keeper<I> {
        |_, _| Keyed(None)
    }
}

impl<I> NoLookup<I> for Probe<I> {}

impl MayBeBuiltIn for Keyed<'_> {
    const BUILT_IN: bool = false;
}

impl<Step> Hook<Opaque, Step> for Keyed<'_> {
    type Part = Opaque;
    #[inline]
    fn follow(self, whole: Option<&mut Opaque>, _: Step) -> Option<&mut Opaque> {
        whole
    }
}

macro_rules! maps {
    ($($Map:ident $($S:ident)?;)*) => {$(
        impl<'t, I, K, V $(, $S)?> Index<DifferentiableIndex<'_, 't, I, Keyed<'t>>> for $Map<K, V $(, $S)?>
        where
            Self: Index<I>,
        {
            type Output = <Self as Index<I>>::Output;
            #[inline]
            #[track_caller]
            fn index(&self, at: DifferentiableIndex<'_, 't, I, Keyed<'t>>) -> &Self::Output {
                *at.lens = (at.keeper)(&at.index, at.call.tape);
                <Self as Index<I>>::index(self, at.index)
            }
        }

        maps!(@hooks $Map: Opaque, usize);

        // Only a loop that is reversed over slices asks for this, and under a key none is.
        impl<K, A> Hook<$Map<K, A>, Span> for Keyed<'_> {
            type Part = [A];
            fn follow(self, _: Option<&mut $Map<K, A>>, _: Span) -> Option<&mut [A]> {
                unreachable!("a map has no slices")
            }
        }
    )*};
    (@hooks $Map:ident: $($Step:ty),*) => {$(
        impl<K: OwnedKey, A: Tangent> Hook<$Map<K, A>, $Step> for Keyed<'_> {
            type Part = A;
            #[inline]
            fn follow(self, whole: Option<&mut $Map<K, A>>, _: $Step) -> Option<&mut A> {
                Some(whole?.at(self.0.and_then(<dyn Any>::downcast_ref).expect(
                    "cannot differentiate a map that is indexed by another form of its key; use `get`",
                )))
            }
        }
    )*};
}

#[cfg(feature = "std")]
maps!(HashMap S;);
maps!(BTreeMap;);

//! Elements of a value that the macro does not know to be a sequence, since a user's type may have
//! an index or a `get` of its own.

use super::conversions::{Copied, CopyOf};
use super::map_index::Keeper;
use crate::data::part::{Part, Span, part};
use crate::data::slot::{Opaque, Slot};
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::lens::{Hook, Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::copy;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{delegate, supports};
use crate::linear::twins::call::{Call, Writes};
use crate::scalar::operators::MayBeBuiltIn;
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// An index that lets a user's impl leave a lens. It keeps a place a place, as a call would not.
pub struct DifferentiableIndex<'a, 't, I, L> {
    pub index: I,
    pub keeper: Keeper<I>,
    pub call: Call<'t>,
    pub lens: &'a mut L,
}

/// The hook of an index of several numbers: the place of its element in the adjoint's list.
#[derive(Clone, Copy, Default)]
#[allow(dead_code)] // Only arrays and matrices have such indices.
pub struct Flat(pub(crate) usize);

impl MayBeBuiltIn for Flat {
    const BUILT_IN: bool = false;
}

macro_rules! whatever_the_key {
    ($($Key:ty),*) => {$(
        impl<A: Part<usize> + ?Sized> Hook<A, $Key> for Flat {
            type Part = A::Part;

            #[inline(always)]
            fn follow(self, whole: Option<&mut A>, _: $Key) -> Option<&mut A::Part> {
                part(whole, self.0)
            }
        }
    )*};
}
whatever_the_key!(Opaque, usize);

impl<A: Part<usize, Part: Sized> + ?Sized> Hook<A, Span> for Flat {
    type Part = [A::Part];

    fn follow(self, _: Option<&mut A>, _: Span) -> Option<&mut [A::Part]> {
        unreachable!("a loop that records its elements' numbers is not reversed over slices")
    }
}

macro_rules! built_in {
    ($([$($generics:tt)*] $whole:ty),*) => {$(
        impl<I, $($generics)*> Index<DifferentiableIndex<'_, '_, I, ()>> for $whole where Self: Index<I> {
            type Output = <Self as Index<I>>::Output;
            #[inline(always)]
            #[track_caller]
            fn index(&self, at: DifferentiableIndex<I, ()>) -> &Self::Output {
                <Self as Index<I>>::index(self, at.index)
            }
        }

        impl<I, $($generics)*> IndexMut<DifferentiableIndex<'_, '_, I, ()>> for $whole where Self: IndexMut<I> {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, at: DifferentiableIndex<I, ()>) -> &mut Self::Output {
                <Self as IndexMut<I>>::index_mut(self, at.index)
            }
        }
    )*};
}

built_in!([T] [T], [T] Vec<T>, [T] VecDeque<T>, [] str, [] String);
#[cfg(feature = "smallvec")]
built_in!([A: smallvec::Array] smallvec::SmallVec<A>);

pullback! {
    /// For a method that gave `Some` of element `at`.
    Element<S: ?Sized, A>(at: Option<usize>) where [S: Slot + Part<usize, Part = A>, A: Tangent]
    |seed: Option<A>, all: S| {
        if let (Some(at), Some(seed)) = (at, seed) {
            carry(part(all.open(at + 1), at), seed);
        }
    } forwards {
        at.map(|at| copy(part(all.open(at + 1), at)))
    } moves(path) {
        path.note(at.as_slice());
    }
}

/// A pullback for a method that also takes an index.
#[derive(Clone, Copy)]
pub struct Indexed<P>(P);

supports!([P] Indexed<P>, as P);
delegate!(['a, G, S: Slot + ?Sized, P] Indexed<P>: G, (Sink<'a, S>, Sink<'a, ()>) => P: G, (Sink<'a, S>,);
    |this, seed, (all, _)| this.0, seed, (all,); |tangent| tangent);

pullback! {
    /// For a method that gives no float, or gives a `&mut`.
    Nothing<S: ?Sized>() where [S: Slot] |(): (), _: S| {} forwards {}
}

fn lens<S: Slot + Part<usize> + ?Sized>(
    at: usize,
    call: Call<'_, Writes>,
) -> Lens<'_, S, S::Part, true> {
    Lens::new(call.tape, move |all| part(all.open(at.wrapping_add(1)), at))
}

macro_rules! elements {
    ($Rules:ident for $Whole:ty, $Slot:ty: $($twin:ident $twin_mut:ident |$length:pat_param| $at:expr),*) => {
        extension! {
            $Rules<T: Differentiable> for $Whole {
                fn differentiable_len(&self, _: Call) -> (usize, Nothing<$Slot>) {
                    (self.len(), Nothing::new())
                }
                fn differentiable_get(&self, at: usize, _: Call) -> (Option<&T>, Indexed<Element<$Slot, T::Tangent>>) {
                    (self.get(at), Indexed(Element::new((at < self.len()).then_some(at))))
                }
                fn differentiable_get_mut['t](&mut self, at: usize, call: Call<'t, Writes>)
                    -> (Option<&mut T>, Lent<Indexed<Nothing<$Slot>>, Lens<'t, $Slot, T::Tangent, true>>)
                {
                    (self.get_mut(at), Lent(Indexed(Nothing::new()), lens(at, call)))
                }
                $(
                    fn $twin(&self, call: Call) -> (Option<&T>, Element<$Slot, T::Tangent>) {
                        let $length = self.len();
                        let (element, Indexed(back)) = $Rules::differentiable_get(self, $at, call);
                        (element, back)
                    }
                    fn $twin_mut['t](&mut self, call: Call<'t, Writes>)
                        -> (Option<&mut T>, Lent<Nothing<$Slot>, Lens<'t, $Slot, T::Tangent, true>>)
                    {
                        let $length = self.len();
                        (self.get_mut($at), Lent(Nothing::new(), lens($at, call)))
                    }
                )*
            }
        }
    };
}

extension! {
    WholeSlice<T: Differentiable> for [T] {
        fn differentiable_as_slice(&self, _: Call) -> (&[T], CopyOf<[T]>) {
            (self, Copied::new(self.len()))
        }
        fn differentiable_as_mut_slice['t](&mut self, call: Call<'t, Writes>)
            -> (&mut [T], Lent<Nothing<[T::Tangent]>, Lens<'t, [T::Tangent], [T::Tangent], false>>)
        {
            let length = self.len();
            (self, Lent(Nothing::new(), Lens::new(call.tape, move |all| all.open(length))))
        }
    }
}

elements!(SliceElements for [T], [T::Tangent]:
    differentiable_first differentiable_first_mut |_| 0,
    differentiable_last differentiable_last_mut |length| length.wrapping_sub(1)
);

elements!(QueueElements for VecDeque<T>, VecDeque<T::Tangent>:
    differentiable_front differentiable_front_mut |_| 0,
    differentiable_back differentiable_back_mut |length| length.wrapping_sub(1)
);

//! Methods that change the length of a `Vec`, or of another list that has a `Vec` for its tangent.

use super::clones::Original;
#[cfg(feature = "smallvec")]
use super::conversions::{Copied, CopyOf};
use super::slices::resolve;
use super::vectors::*;
use crate::data::Differentiable;
use crate::linear::twins::call::{Call, Writes};
use crate::tape::Turns;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::{Range, RangeBounds};

/// The methods of every list, and then those that follow.
macro_rules! list {
    ($Rules:ident $generics:tt for $List:ty { $($more:tt)* }) => { extension! { $Rules<T: Differentiable> $generics for $List {
        fn differentiable_push(&mut self, value: T, _: Call<Writes>) -> ((), Push<T::Tangent>) {
            let at = self.len();
            (self.push(value), Push::new(at))
        }

        fn differentiable_pop(&mut self, _: Call<Writes>) -> (Option<T>, Pop<T::Tangent>) {
            (self.pop(), Pop::new(self.len()))
        }

        fn differentiable_insert(&mut self, at: usize, value: T, _: Call<Writes>)
            -> ((), Insert<T::Tangent>)
        {
            (self.insert(at, value), Insert::new(at))
        }

        fn differentiable_remove(&mut self, at: usize, _: Call<Writes>) -> (T, Remove<T::Tangent>) {
            (self.remove(at), Remove::new(at))
        }

        fn differentiable_swap_remove(&mut self, at: usize, _: Call<Writes>)
            -> (T, SwapRemove<T::Tangent>)
        {
            (self.swap_remove(at), SwapRemove::new(at, self.len()))
        }

        fn differentiable_clear(&mut self, _: Call<Writes>) -> ((), Clear<T::Tangent>) {
            (self.clear(), Clear::new(0))
        }

        fn differentiable_truncate(&mut self, length: usize, _: Call<Writes>)
            -> ((), Truncate<T::Tangent>)
        {
            (self.truncate(length), Truncate::new(length))
        }

        fn differentiable_extend[I: IntoIterator<Item: Borrow<T>>](&mut self, more: I, _: Call<Writes>)
            -> ((), Extend<T::Tangent>)
        where [Self: core::iter::Extend<I::Item>] {
            let before = self.len();
            self.extend(more);
            ((), Extend::new(before, self.len() - before))
        }

        // The elements come out at once, in a type that has an adjoint.
        fn differentiable_drain[R: RangeBounds<usize>](&mut self, range: R, _: Call<Writes>)
            -> (Vec<T>, Drain<T::Tangent>)
        {
            let Range { start, end } = resolve(&range, self.len());
            (self.drain(range).collect(), Drain::new(start, end))
        }

        fn differentiable_retain['t](&mut self, keeps: impl FnMut(&T) -> bool, call: Call<'t, Writes>)
            -> ((), Retain<T::Tangent, &'t [usize]>)
        {
            let (mut keeps, mut sources, mut at) = (keeps, Turns::new(call.tape, self.len()), 0);
            self.retain(|item| {
                at += 1;
                keeps(&*item).then(|| sources.push(at - 1)).is_some()
            });
            ((), Retain::new(sources.finish()))
        }

        $($more)*
    } } };
}

/// The same for a list that can grow.
macro_rules! growing_list {
    ($Rules:ident $generics:tt for $List:ty { $($more:tt)* }) => { list! { $Rules $generics for $List {
        fn differentiable_shrink_to_fit(&mut self, _: Call<Writes>) -> ((), Clear<T::Tangent>) {
            (self.shrink_to_fit(), Clear::new(self.len()))
        }

        fn differentiable_reserve(&mut self, more: usize, _: Call<Writes>) -> ((), Truncate<T::Tangent>) {
            (self.reserve(more), Truncate::new(self.len()))
        }

        fn differentiable_reserve_exact(&mut self, more: usize, _: Call<Writes>)
            -> ((), Truncate<T::Tangent>)
        {
            (self.reserve_exact(more), Truncate::new(self.len()))
        }

        fn differentiable_resize(&mut self, length: usize, value: T, _: Call<Writes>)
            -> ((), Resize<T::Tangent>)
        where [T: Clone] {
            let before = self.len();
            let original = Original::of(&value);
            self.resize(length, value);
            (original.expect_each(&self[before.min(length)..]), Resize::new(before, length))
        }

        $($more)*
    } } };
}

growing_list! {
    VecRules[] for Vec<T> {
        fn differentiable_split_off(&mut self, at: usize, _: Call<Writes>)
            -> (Vec<T>, SplitOff<T::Tangent>)
        {
            (self.split_off(at), SplitOff::new(at))
        }

        fn differentiable_append(&mut self, other: &mut Vec<T>, _: Call<Writes>)
            -> ((), Append<T::Tangent>)
        {
            let before = self.len();
            (self.append(other), Append::new(before))
        }

        fn differentiable_extend_from_slice(&mut self, more: &[T], _: Call<Writes>)
            -> ((), Extend<T::Tangent>)
        where [T: Clone] {
            let before = self.len();
            self.extend_from_slice(more);
            (Original::of(more).expect(&self[before..]), Extend::new(before, more.len()))
        }

        fn differentiable_extend_from_within[R: RangeBounds<usize>](&mut self, from: R, _: Call<Writes>)
            -> ((), ExtendWithin<T::Tangent>)
        where [T: Clone] {
            let (before, Range { start, end }) = (self.len(), resolve(&from, self.len()));
            self.extend_from_within(from);
            (Original::of(&self[start..end]).expect(&self[before..]), ExtendWithin::new(before, start, end))
        }
    }
}

#[cfg(feature = "smallvec")]
growing_list! {
    SmallVecRules[A: smallvec::Array<Item = T>] for smallvec::SmallVec<A> {
        fn differentiable_append[B: smallvec::Array<Item = T>](&mut self, other: &mut smallvec::SmallVec<B>, _: Call<Writes>)
            -> ((), Append<T::Tangent>)
        {
            let before = self.len();
            (self.append(other), Append::new(before))
        }

        fn differentiable_extend_from_slice(&mut self, more: &[T], _: Call<Writes>)
            -> ((), Extend<T::Tangent>)
        where [T: Copy] {
            let before = self.len();
            (self.extend_from_slice(more), Extend::new(before, more.len()))
        }

        fn differentiable_into_vec(self, _: Call) -> (Vec<T>, CopyOf<Vec<T>>) {
            (self.into_vec(), Copied::new(()))
        }
    }
}

#[cfg(feature = "arrayvec")]
list!(ArrayVecRules[const N: usize] for arrayvec::ArrayVec<T, N> {});

/// Without their names, which would hide the user's.
pub mod all {
    #[cfg(feature = "arrayvec")]
    pub use super::ArrayVecRules as _;
    #[cfg(feature = "smallvec")]
    pub use super::SmallVecRules as _;
    pub use super::VecRules as _;
}

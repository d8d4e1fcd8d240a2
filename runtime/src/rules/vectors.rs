//! Methods that change the length of a `Vec`.
//!
//! An adjoint may be shorter than its vector, so each pullback allows for a missing tail.

use super::clones::Original;
use super::slices::resolve;
use super::{Call, Writes};
use crate::adjoint::slot::{NoDerivative, Sink, Slot};
use crate::adjoint::transfer::{Carry, carry, take, total};
use crate::data::{Differentiable, Tangent};
use crate::tape::Turns;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::{Range, RangeBounds};

extension! {
    VecRules<T: Differentiable> for Vec<T> {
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

        fn differentiable_shrink_to_fit(&mut self, _: Call<Writes>) -> ((), Clear<T::Tangent>) {
            (self.shrink_to_fit(), Clear::new(self.len()))
        }

        fn differentiable_truncate(&mut self, length: usize, _: Call<Writes>)
            -> ((), Truncate<T::Tangent>)
        {
            (self.truncate(length), Truncate::new(length))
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

        fn differentiable_extend[I: IntoIterator<Item: Borrow<T>>](&mut self, more: I, _: Call<Writes>)
            -> ((), Extend<T::Tangent>)
        where [Vec<T>: core::iter::Extend<I::Item>] {
            let before = self.len();
            self.extend(more);
            ((), Extend::new(before, self.len() - before))
        }

        fn differentiable_extend_from_within[R: RangeBounds<usize>](&mut self, from: R, _: Call<Writes>)
            -> ((), ExtendWithin<T::Tangent>)
        where [T: Clone] {
            let (before, Range { start, end }) = (self.len(), resolve(&from, self.len()));
            self.extend_from_within(from);
            (Original::of(&self[start..end]).expect(&self[before..]), ExtendWithin::new(before, start, end))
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
                keeps(item).then(|| sources.push(at - 1)).is_some()
            });
            ((), Retain::new(sources.finish()))
        }
    }
}

/// Removes the adjoints of the elements from `at` on.
fn tail<A>(all: Option<&mut Vec<A>>, at: usize) -> impl Iterator<Item = A> {
    all.map(|all| all.drain(at.min(all.len())..)).into_iter().flatten()
}

/// Gives the adjoint exactly `length` elements, so that others can follow them.
#[inline]
pub(super) fn full<A: Tangent>(all: Sink<'_, Vec<A>>, length: usize) -> Option<&mut Vec<A>> {
    let all = all.open(())?;
    <[A]>::fit(all, length);
    Some(all)
}

pullback! {
    Push<A>(at: usize) where [A: Tangent] |(): (), all: Vec<A>, value: A| {
        // Items that were collected after it have left zeros.
        let mut all = all.open(()).filter(|all| all.len() > at);
        all.iter_mut().for_each(|all| all.truncate(at + 1));
        if let Some(last) = all.and_then(Vec::pop) {
            carry(value.open(()), last);
        }
    } forwards {
        full(all, at).into_iter().for_each(|all| all.push(value.copied()));
    }
}

pullback! {
    Pop<A>(left: usize) where [A: Tangent] |seed: Option<A>, all: Vec<A>| {
        if let (Some(last), Some(all)) = (seed, full(all, left)) {
            all.push(last);
        }
    } forwards {
        all.open(()).filter(|all| all.len() > left).and_then(Vec::pop)
    }
}

pullback! {
    Insert<A>(at: usize) where [A: Tangent] |(): (), all: Vec<A>, _: (), value: A| {
        if let Some(all) = all.open(()).filter(|all| all.len() > at) {
            carry(value.open(()), all.remove(at));
        }
    } forwards {
        full(all, at).into_iter().for_each(|all| all.insert(at, value.copied()));
    }
}

pullback! {
    Remove<A>(at: usize) where [A: Tangent] |seed: A, all: Vec<A>, _: ()| {
        if let Some(all) = full(all, at) {
            all.insert(at, seed);
        }
    } forwards {
        all.open(()).filter(|all| all.len() > at).map_or(seed, |all| all.remove(at))
    }
}

pullback! {
    SwapRemove<A>(at: usize, left: usize) where [A: Tangent] |seed: A, all: Vec<A>, _: ()| {
        if let Some(all) = full(all, left) {
            all.push(seed);
            all.swap(at, left);
        }
    } forwards {
        full(all, left + 1).map_or(seed, |all| all.swap_remove(at))
    }
}

// What these two drop has a zero adjoint, which is what a missing tail means.
pullback! {
    Clear<A>(left: usize) where [A: Tangent] |(): (), all: Vec<A>| {} forwards {
        drop(tail(all.open(()), left));
    }
}

pullback! {
    Truncate<A>(left: usize) where [A: Tangent] |(): (), all: Vec<A>, _: ()| {} forwards {
        drop(tail(all.open(()), left));
    }
}

pullback! {
    Resize<A>(before: usize, after: usize) where [A: Tangent] |(): (), all: Vec<A>, _: (), value: A| {
        carry(value.open(()), total(tail(all.open(()), before)));
    } forwards {
        full(all, before.min(after)).into_iter().for_each(|all| all.resize(after, value.copied()));
    }
}

pullback! {
    SplitOff<A>(at: usize) where [A: Tangent] |seed: Vec<A>, all: Vec<A>, _: ()| {
        if let Some(all) = full(all, at) {
            all.extend(seed);
        }
    } forwards {
        tail(all.open(()), at).collect()
    }
}

pullback! {
    Drain<A>(start: usize, end: usize) where [A: Tangent]
    |seed: Vec<A>, all: Vec<A>, _: NoDerivative| {
        if let Some(all) = full(all, start) {
            let drained = seed.into_iter().chain(core::iter::repeat_with(A::lazy_zero));
            all.splice(start..start, drained.take(end - start));
        }
    } forwards {
        full(all, end).map_or(seed, |all| all.drain(start..end).collect())
    }
}

pullback! {
    Append<A>(before: usize) where [A: Tangent] |(): (), all: Vec<A>, other: Vec<A>| {
        carry(other.open(()), tail(all.open(()), before).collect::<Vec<A>>());
    } forwards {
        let added = take(other.open(()));
        if let Some(all) = full(all, before) {
            all.extend(added);
        }
    }
}

pullback! {
    Extend<A>(before: usize, count: usize) where [A: Tangent] |(): (), all: Vec<A>, more: [A]| {
        let added = tail(all.open(()), before);
        for (sum, term) in more.open(count).into_iter().flatten().zip(added) {
            sum.add_adjoint(term);
        }
    } forwards {
        if let (Some(all), Some(more)) = (full(all, before), more.open(count)) {
            all.extend_from_slice(more);
        }
    }
}

pullback! {
    ExtendWithin<A>(before: usize, start: usize, end: usize) where [A: Tangent]
    |(): (), all: Vec<A>, _: NoDerivative| {
        if let Some(all) = all.open(()) {
            let added: Vec<A> = tail(Some(&mut *all), before).collect();
            <[A]>::fit(all, end)[start..].carry(added);
        }
    } forwards {
        full(all, before).into_iter().for_each(|all| all.extend_from_within(start..end));
    }
}

pullback! {
    Retain<A, Sources>(sources: Sources) where [A: Tangent, Sources: AsRef<[usize]> + Copy]
    |(): (), all: Vec<A>, _: NoDerivative| {
        if let Some(all) = all.open(()) {
            for (adjoint, &at) in core::mem::take(all).into_iter().zip(sources.as_ref()) {
                all.resize_with(at, A::lazy_zero);
                all.push(adjoint);
            }
        }
    } forwards {
        if let Some(all) = all.open(()) {
            *all = sources.as_ref().iter().map_while(|&at| all.get_mut(at).map(Slot::take)).collect();
        }
    }
}

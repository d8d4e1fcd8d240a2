//! Methods of slices that copy or move elements. The macro itself follows those that only borrow
//! a part, such as `split_at_mut` and `last`.

use super::clones::Original;
use super::conversions::{Copied, CopyOf};
use crate::data::cascade::total;
use crate::data::part::{Part, part};
use crate::data::slot::{NoDerivative, Slot};
use crate::data::{Differentiable, Sequence, Tangent};
use crate::linear::adjoint::chunks::Flattened;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::{fetch, put};
use crate::linear::adjoint::transfer::{Carry, carry, take};
use crate::linear::adjoint::window::gathered;
use crate::linear::sweep::{delegate, supports};
use crate::linear::twins::call::{Call, Takes, Writes};
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::ManuallyDrop;
use core::ops::{Bound, Range, RangeBounds};

type Item<S> = <<S as Sequence>::Item as Differentiable>::Tangent;
type Sorted<'t, T> = Sort<<T as Differentiable>::Tangent, &'t [usize]>;
type Joined<'t, S> = Concat<<S as Differentiable>::Tangent, Item<S>, &'t [usize]>;

/// The indices that `range` covers in a sequence of `length` elements.
pub(super) fn resolve(range: &impl RangeBounds<usize>, length: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.wrapping_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.wrapping_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => length,
    };
    start..end
}

/// The index of an item, in a type with the item's size and auto traits. The standard library
/// chooses its way to sort by those, and with it the order of comparisons and of equal items.
union Proxy<T> {
    index: [u8; size_of::<usize>()],
    _item: ManuallyDrop<T>,
}

impl<T: Copy> Clone for Proxy<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy> Copy for Proxy<T> {}

impl<T> Proxy<T> {
    #[inline(always)]
    fn of(index: usize) -> Self {
        Proxy { index: index.to_ne_bytes() }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn index(&self) -> usize {
        // SAFETY: no other field is ever written.
        usize::from_ne_bytes(unsafe { self.index })
    }
}

/// Moves the items as `sort` moves their proxies.
fn sorted<'t, T: Differentiable>(
    items: &mut [T],
    call: Call<'t, Writes>,
    sort: impl FnOnce(&mut [Proxy<T>], &[T]),
) -> ((), Sorted<'t, T>) {
    let mut proxies = Vec::from_iter((0..items.len()).map(Proxy::of));
    sort(&mut proxies, items);
    // Each proxy becomes the place that its own is swapped with. An item is followed once through the
    // swaps that have moved it, so this takes linear time.
    for at in 0..items.len() {
        let mut from = proxies[at].index();
        while from < at {
            from = proxies[from].index();
        }
        items.swap(at, from);
        proxies[at] = Proxy::of(from);
    }
    ((), Sort::new(gathered(proxies.iter().map(Proxy::index), call.tape)))
}

extension! {
    SliceRules<T: Differentiable> for [T] {
        fn differentiable_to_vec(&self, _: Call) -> (Vec<T>, CopyOf<[T]>)
        where [T: Clone] {
            let copy = self.to_vec();
            Original::of(self).expect(&copy);
            (copy, Copied::new(self.len()))
        }

        fn differentiable_repeat(&self, times: usize, _: Call) -> (Vec<T>, Repeat<T::Tangent>)
        where [T: Copy] {
            (self.repeat(times), Repeat::new(self.len(), times))
        }

        fn differentiable_concat['t](&self, call: Call<'t>) -> (Vec<T::Item>, Joined<'t, T>)
        where [T: Sequence<Item: Clone>] {
            let parts: Vec<&[T::Item]> = self.iter().map(T::items).collect();
            let joined = parts.concat();
            let originals = parts.iter().flat_map(|part| *part);
            originals.zip(&joined).for_each(|(original, copy)| Original::of(original).expect(copy));
            (joined, Concat::new(gathered(parts.iter().map(|part| part.len()), call.tape)))
        }

        fn differentiable_swap(&mut self, a: usize, b: usize, _: Call<Writes>) -> ((), Swap<T::Tangent>) {
            (self.swap(a, b), Swap::new(a, b))
        }

        fn differentiable_reverse(&mut self, _: Call<Writes>) -> ((), Reverse<T::Tangent>) {
            (self.reverse(), Reverse::new(self.len()))
        }

        fn differentiable_rotate_left(&mut self, by: usize, _: Call<Writes>) -> ((), Rotate<T::Tangent>) {
            (self.rotate_left(by), Rotate::new(self.len(), by))
        }

        fn differentiable_rotate_right(&mut self, by: usize, _: Call<Writes>) -> ((), Rotate<T::Tangent>) {
            (self.rotate_right(by), Rotate::new(self.len(), self.len() - by))
        }

        fn differentiable_sort_by['t](
            &mut self, compare: impl FnMut(&T, &T) -> Ordering, call: Call<'t, Writes>
        ) -> ((), Sorted<'t, T>) {
            let mut compare = compare;
            sorted(self, call, |order, all| order.sort_by(|a, b| compare(&all[a.index()], &all[b.index()])))
        }

        fn differentiable_sort_unstable_by['t](
            &mut self, compare: impl FnMut(&T, &T) -> Ordering, call: Call<'t, Writes>
        ) -> ((), Sorted<'t, T>) {
            let mut compare = compare;
            sorted(self, call, |order, all| order.sort_unstable_by(|a, b| compare(&all[a.index()], &all[b.index()])))
        }

        fn differentiable_sort_by_key['t, K: Ord](
            &mut self, key: impl FnMut(&T) -> K, call: Call<'t, Writes>
        ) -> ((), Sorted<'t, T>) {
            let mut key = key;
            sorted(self, call, |order, all| order.sort_by_key(|at| key(&all[at.index()])))
        }

        fn differentiable_sort_unstable_by_key['t, K: Ord](
            &mut self, key: impl FnMut(&T) -> K, call: Call<'t, Writes>
        ) -> ((), Sorted<'t, T>) {
            let mut key = key;
            sorted(self, call, |order, all| order.sort_unstable_by_key(|at| key(&all[at.index()])))
        }

        fn differentiable_sort_by_cached_key['t, K: Ord](
            &mut self, key: impl FnMut(&T) -> K, call: Call<'t, Writes>
        ) -> ((), Sorted<'t, T>) {
            let mut key = key;
            sorted(self, call, |order, all| order.sort_by_cached_key(|at| key(&all[at.index()])))
        }

        // Only a statement calls these two. The macro takes their results from the slice afterwards.
        fn differentiable_select_nth_unstable_by['t](
            &mut self, nth: usize, compare: impl FnMut(&T, &T) -> Ordering, call: Call<'t, Writes>
        ) -> ((), Selected<Sorted<'t, T>>) {
            let mut compare = compare;
            let ((), back) = sorted(self, call, |order, all| _ = order.select_nth_unstable_by(nth, |a, b| compare(&all[a.index()], &all[b.index()])));
            ((), Selected(back))
        }

        fn differentiable_select_nth_unstable_by_key['t, K: Ord](
            &mut self, nth: usize, key: impl FnMut(&T) -> K, call: Call<'t, Writes>
        ) -> ((), Selected<Sorted<'t, T>>) {
            let mut key = key;
            let ((), back) = sorted(self, call, |order, all| _ = order.select_nth_unstable_by_key(nth, |at| key(&all[at.index()])));
            ((), Selected(back))
        }

        fn differentiable_fill(&mut self, value: T, _: Call<Writes>) -> ((), Fill<T::Tangent>)
        where [T: Clone] {
            let original = Original::of(&value);
            self.fill(value);
            (original.expect_each(self), Fill::new(self.len()))
        }

        fn differentiable_copy_from_slice(&mut self, from: &[T], _: Call<Writes>)
            -> ((), Overwrite<T::Tangent>)
        where [T: Copy] {
            (self.copy_from_slice(from), Overwrite::new(self.len()))
        }

        fn differentiable_clone_from_slice(&mut self, from: &[T], _: Call<Writes>)
            -> ((), Overwrite<T::Tangent>)
        where [T: Clone] {
            self.clone_from_slice(from);
            (Original::of(from).expect(self), Overwrite::new(self.len()))
        }

        fn differentiable_swap_with_slice(&mut self, other: &mut [T], _: Call<Writes>)
            -> ((), SwapAll<T::Tangent>)
        {
            (self.swap_with_slice(other), SwapAll::new(self.len()))
        }

        fn differentiable_copy_within[R: RangeBounds<usize>](&mut self, from: R, to: usize, _: Call<Writes>)
            -> ((), CopyWithin<T::Tangent>)
        where [T: Copy] {
            let Range { start, end } = resolve(&from, self.len());
            (self.copy_within(from, to), CopyWithin::new(start, end, to))
        }
    }
}

pub trait FlattenRule<T: Differentiable, const N: usize> {
    fn differentiable_into_flattened(
        self,
        _: Call<Takes>,
    ) -> (Vec<T>, Flatten<[T::Tangent; N], T::Tangent>);
}

impl<T: Differentiable, const N: usize> FlattenRule<T, N> for Vec<[T; N]> {
    #[inline]
    fn differentiable_into_flattened(
        self,
        _: Call<Takes>,
    ) -> (Vec<T>, Flatten<[T::Tangent; N], T::Tangent>) {
        let back = Flatten::new(self.len());
        (self.into_flattened(), back)
    }
}

pullback! {
    Flatten<Row, A>(count: usize) where [A: Tangent, Row: Tangent, [Row]: Part<Flattened, Part = [A]>]
    |seed: Vec<A>, rows: [Row]| {
        carry(part(rows.open(count), Flattened), seed);
    } forwards {
        fetch(part(rows.open(count), Flattened), seed)
    } moves(path) {
        path.note(&[count]);
    }
}

pullback! {
    Repeat<A>(length: usize, times: usize) where [A: Tangent] |seed: Vec<A>, source: [A], _: ()| {
        if let Some(source) = source.open(length) {
            (0..length).cycle().zip(seed).for_each(|(at, term)| source[at].add_adjoint(term));
        }
    } forwards {
        source.open(length).map_or(seed, |source| source.iter().cycle().take(length * times).cloned().collect())
    } moves(path) {
        path.note(&[length, times]);
    }
}

pullback! {
    Concat<Part, A, Lengths>(lengths: Lengths)
    where [A: Tangent, Part: Tangent + Carry<Vec<A>>, Lengths: AsRef<[usize]> + Copy]
    |seed: Vec<A>, parts: [Part]| {
        let (lengths, mut seed) = (lengths.as_ref(), seed.into_iter());
        for (part, &length) in parts.open(lengths.len()).into_iter().flatten().zip(lengths) {
            part.carry(seed.by_ref().take(length).collect());
        }
    } forwards {
        let (lengths, mut all) = (lengths.as_ref(), seed);
        for (part, &length) in parts.open(lengths.len()).into_iter().flatten().zip(lengths) {
            let end = all.len() + length;
            all.extend(part.fetch(Vec::new()));
            all.resize_with(end, A::lazy_zero);
        }
        all
    } moves(path) {
        path.note(lengths.as_ref());
    }
}

pullback! {
    /// Each place in turn was swapped with the one that `swaps` has for it.
    Sort<A, Swaps>(swaps: Swaps) where [A: Tangent, Swaps: AsRef<[usize]> + Copy]
    |(): (), all: [A], _: NoDerivative| {
        if let Some(all) = all.open(swaps.as_ref().len()) {
            swaps.as_ref().iter().enumerate().rev().for_each(|(at, &from)| all.swap(at, from));
        }
    } forwards {
        if let Some(all) = all.open(swaps.as_ref().len()) {
            swaps.as_ref().iter().enumerate().for_each(|(at, &from)| all.swap(at, from));
        }
    } moves(path) {
        path.note(swaps.as_ref());
    }
}

/// The pullback of a sort, for a method that takes an index before its criterion.
#[derive(Clone, Copy)]
pub struct Selected<P>(P);

supports!([P] Selected<P>, as P);
delegate!(['a, A: Tangent, P] Selected<P>: (), (Sink<'a, [A]>, Sink<'a, ()>, Sink<'a, NoDerivative>)
    => P: (), (Sink<'a, [A]>, Sink<'a, NoDerivative>);
    |this, (), (all, _, criterion)| this.0, (), (all, criterion); |()| ());

pullback! {
    Swap<A>(a: usize, b: usize) where [A: Tangent] |(): (), all: [A], _: (), _: ()| {
        if let Some(all) = all.open(a.max(b) + 1) {
            all.swap(a, b);
        }
    } forwards {
        all.open(a.max(b) + 1).into_iter().for_each(|all| all.swap(a, b));
    } moves(path) {
        path.note(&[a, b]);
    }
}

pullback! {
    Reverse<A>(length: usize) where [A: Tangent] |(): (), all: [A]| {
        all.open(length).into_iter().for_each(<[A]>::reverse);
    } forwards {
        all.open(length).into_iter().for_each(<[A]>::reverse);
    } moves(path) {
        path.note(&[length]);
    }
}

pullback! {
    Rotate<A>(length: usize, left: usize) where [A: Tangent] |(): (), all: [A], _: ()| {
        all.open(length).into_iter().for_each(|all| all.rotate_right(left));
    } forwards {
        all.open(length).into_iter().for_each(|all| all.rotate_left(left));
    } moves(path) {
        path.note(&[length, left]);
    }
}

pullback! {
    Fill<A>(length: usize) where [A: Tangent] |(): (), all: [A], value: A| {
        carry(value.open(()), total(all.open(length).into_iter().flatten().map(Slot::take)));
    } forwards {
        all.open(length).into_iter().for_each(|all| all.fill(value.copied()));
    } moves(path) {
        path.note(&[length]);
    }
}

pullback! {
    Overwrite<A>(length: usize) where [A: Tangent] |(): (), target: [A], source: [A]| {
        match (target.open(length), source.open(length)) {
            (Some(target), Some(source)) => {
                source.iter_mut().zip(target).for_each(|(sum, term)| sum.add_adjoint(term.take()));
            }
            (Some(target), None) => target.fill_with(A::lazy_zero),
            (None, _) => {}
        }
    } forwards {
        match (target.open(length), source.open(length)) {
            (Some(target), Some(source)) => target.clone_from_slice(source),
            (target, _) => put(target, Vec::new()),
        }
    } moves(path) {
        path.note(&[length]);
    }
}

pullback! {
    SwapAll<A>(length: usize) where [A: Tangent] |(): (), a: [A], b: [A]| {
        match (a.open(length), b.open(length)) {
            (Some(a), Some(b)) => a.swap_with_slice(b),
            (a, b) => drop((take(a), take(b))),
        }
    } forwards {
        SwapAll::new(length).pull((), (a, b));
    } moves(path) {
        path.note(&[length]);
    }
}

pullback! {
    CopyWithin<A>(start: usize, end: usize, to: usize) where [A: Tangent]
    |(): (), all: [A], _: NoDerivative, _: ()| {
        let written = to..to + end - start;
        if let Some(all) = all.open(end.max(written.end)) {
            let moved = all[written].take();
            carry(Some(&mut all[start..end]), moved);
        }
    } forwards {
        let written = to..to + end - start;
        if let Some(all) = all.open(end.max(written.end)) {
            let moved = all[start..end].to_vec();
            all[written].put(moved);
        }
    } moves(path) {
        path.note(&[start, end, to]);
    }
}

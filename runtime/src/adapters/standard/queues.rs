//! Methods and conversions of `VecDeque`. The macro itself follows `front`, `back` and `get`.

use crate::data::queues::fit;
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, Cast, carry};
use crate::linear::twins::call::{Call, Writes};
use crate::linear::twins::position::Measure;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

extension! {
    QueueRules<T: Differentiable> for VecDeque<T> {
        fn differentiable_push_back(&mut self, value: T, _: Call<Writes>) -> ((), PushBack<T::Tangent>) {
            let at = self.len();
            (self.push_back(value), PushBack::new(at))
        }

        fn differentiable_push_front(&mut self, value: T, _: Call<Writes>) -> ((), PushFront<T::Tangent>) {
            (self.push_front(value), PushFront::new())
        }

        fn differentiable_pop_back(&mut self, _: Call<Writes>) -> (Option<T>, PopBack<T::Tangent>) {
            (self.pop_back(), PopBack::new(self.len()))
        }

        fn differentiable_pop_front(&mut self, _: Call<Writes>) -> (Option<T>, PopFront<T::Tangent>) {
            let pullback = PopFront::new(!self.is_empty());
            (self.pop_front(), pullback)
        }

        fn differentiable_clear(&mut self, _: Call<Writes>) -> ((), Clear<T::Tangent>) {
            (self.clear(), Clear::new())
        }

        fn differentiable_truncate(&mut self, length: usize, _: Call<Writes>)
            -> ((), Truncate<T::Tangent>)
        {
            (self.truncate(length), Truncate::new(length))
        }

        fn differentiable_reserve(&mut self, more: usize, _: Call<Writes>) -> ((), Truncate<T::Tangent>) {
            (self.reserve(more), Truncate::new(self.len()))
        }
    }
}

pullback! {
    PushBack<A>(at: usize) where [A: Tangent] |(): (), all: VecDeque<A>, value: A| {
        if let Some(last) = all.open(()).filter(|all| all.len() > at).and_then(VecDeque::pop_back) {
            carry(value.open(()), last);
        }
    } forwards {
        all.open(()).into_iter().for_each(|all| fit(all, at).push_back(value.copied()));
    }
}

pullback! {
    PushFront<A>() where [A: Tangent] |(): (), all: VecDeque<A>, value: A| {
        if let Some(first) = all.open(()).and_then(VecDeque::pop_front) {
            carry(value.open(()), first);
        }
    } forwards {
        all.open(()).into_iter().for_each(|all| all.push_front(value.copied()));
    }
}

pullback! {
    PopBack<A>(left: usize) where [A: Tangent] |seed: Option<A>, all: VecDeque<A>| {
        if let (Some(last), Some(all)) = (seed, all.open(())) {
            fit(all, left).push_back(last);
        }
    } forwards {
        all.open(()).filter(|all| all.len() > left).and_then(VecDeque::pop_back)
    }
}

pullback! {
    PopFront<A>(popped: bool) where [A: Tangent] |seed: Option<A>, all: VecDeque<A>| {
        if let Some(all) = all.open(()).filter(|_| popped) {
            all.push_front(seed.unwrap_or_else(A::lazy_zero));
        }
    } forwards {
        all.open(()).and_then(VecDeque::pop_front)
    }
}

// What these two drop has a zero adjoint, which is what a missing tail means.
pullback! {
    Clear<A>() where [A: Tangent] |(): (), all: VecDeque<A>| {} forwards {
        all.open(()).into_iter().for_each(VecDeque::clear);
    }
}

pullback! {
    Truncate<A>(left: usize) where [A: Tangent] |(): (), all: VecDeque<A>, _: ()| {} forwards {
        all.open(()).into_iter().for_each(|all| all.truncate(left));
    }
}

macro_rules! casts {
    ($([$($generics:tt)*] $seed:ty => $source:ty, as $carried:ty),*) => {$(
        impl<A: Tangent, $($generics)*> Cast<$seed> for $source {
            #[inline]
            fn cast(&mut self, adjoint: $seed) {
                self.carry(<$carried>::from(adjoint));
            }
            #[inline]
            fn cast_forwards(&mut self, _: $seed) -> $seed {
                self.iter().cloned().collect()
            }
        }
    )*};
}
casts!(
    [] VecDeque<A> => VecDeque<A>, as VecDeque<A>,
    [] Vec<A> => VecDeque<A>, as VecDeque<A>,
    [] VecDeque<A> => Vec<A>, as Vec<A>,
    [const N: usize] VecDeque<A> => [A; N], as Vec<A>
);

impl<T> Index<Measure<'_>> for VecDeque<T> {
    type Output = Self;
    #[inline(always)]
    fn index(&self, Measure(length): Measure) -> &Self {
        *length = self.len();
        self
    }
}

impl<T> IndexMut<Measure<'_>> for VecDeque<T> {
    #[inline(always)]
    fn index_mut(&mut self, Measure(length): Measure) -> &mut Self {
        *length = self.len();
        self
    }
}

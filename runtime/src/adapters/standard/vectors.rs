//! The pullbacks of methods that change the length of a `Vec`.
//!
//! An adjoint may be shorter than its vector, so each allows for a missing tail.

use crate::data::Tangent;
use crate::data::cascade::total;
use crate::data::slot::{NoDerivative, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, carry, take};
use alloc::vec::Vec;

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

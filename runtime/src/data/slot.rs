//! Where adjoints are added up.

use super::cascade::{DEPTH, have_at_most};
use super::{Tangent, add_each};
use crate::tape::aside::{aside, rarely};
use crate::tape::pool;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;
use core::mem;

/// A place for an adjoint: a tangent, a slice of tangents, or a marker for none at all.
pub trait Slot: 'static {
    type Owned: Slot<Owned = Self::Owned>;
    type Extent: Extent;
    /// `()` if it holds a derivative, and else the marker that says why not.
    type Policy;
    const IS_CHEAP_TO_TAKE: bool = false;
    fn zero() -> Self::Owned;
    /// Hands the adjoint over, and leaves zero.
    fn take(&mut self) -> Self::Owned;
    fn copy(&self) -> Self::Owned;
    /// Replaces a tangent.
    fn put(&mut self, tangent: Self::Owned);
    fn fit(owned: &mut Self::Owned, length: usize) -> &mut Self;
    fn view(owned: &Self::Owned) -> &Self;
    fn view_mut(owned: &mut Self::Owned) -> &mut Self;

    #[inline]
    fn discard(_owned: Self::Owned) {}

    /// What [`Self::fit`] takes, to give a slot of this size.
    fn length(&self) -> usize;

    #[inline(always)]
    fn is_longer_than(&self, _floats: usize) -> bool {
        false
    }

    /// Adds a stand-in for itself, and leaves that zero.
    #[inline(always)]
    fn drain(&mut self, stand_in: &mut Self::Owned) {
        self.absorb(stand_in.take());
    }

    /// Itself, if it owns memory and can be moved.
    #[inline(always)]
    fn as_container(&mut self) -> Option<&mut dyn Any> {
        None
    }

    /// These three are for a `Cascade`, which leaves a slot alone unless it has them.
    #[inline]
    fn epsilon() -> f64 {
        0.0
    }
    fn is_within(&self, _floats: usize) -> bool {
        false
    }
    fn absorb(&mut self, _term: Self::Owned) {}
}

/// The length of a slice, or nothing, which takes no room on the tape.
pub trait Extent: Copy + 'static {
    fn length(self) -> usize;
}

impl Extent for () {
    #[inline(always)]
    fn length(self) -> usize {
        0
    }
}

impl Extent for usize {
    #[inline(always)]
    fn length(self) -> usize {
        self
    }
}

macro_rules! sized_slot {
    ($zero:expr) => {
        type Owned = Self;
        type Extent = ();
        #[inline(always)]
        fn length(&self) -> usize {
            0
        }
        #[inline(always)]
        fn zero() -> Self {
            $zero
        }
        #[inline(always)]
        fn take(&mut self) -> Self {
            mem::replace(self, $zero)
        }
        #[inline]
        fn copy(&self) -> Self {
            self.clone()
        }
        #[inline]
        fn put(&mut self, tangent: Self) {
            Self::discard(mem::replace(self, tangent));
        }
        #[inline(always)]
        fn fit(owned: &mut Self, _: usize) -> &mut Self {
            owned
        }
        #[inline]
        fn view(owned: &Self) -> &Self {
            owned
        }
        #[inline]
        fn view_mut(owned: &mut Self) -> &mut Self {
            owned
        }
    };
}

impl<A: Tangent> Slot for A {
    type Policy = ();
    const IS_CHEAP_TO_TAKE: bool = mem::needs_drop::<A>();
    sized_slot!(A::lazy_zero());

    #[inline(always)]
    fn as_container(&mut self) -> Option<&mut dyn Any> {
        if Self::IS_CHEAP_TO_TAKE { Some(self) } else { None }
    }
    #[inline(always)]
    fn is_longer_than(&self, floats: usize) -> bool {
        !self.has_at_most(floats)
    }
    #[inline]
    fn epsilon() -> f64 {
        A::coarsest_epsilon(DEPTH)
    }
    #[inline]
    fn is_within(&self, floats: usize) -> bool {
        self.has_at_most(floats)
    }
    #[inline]
    fn absorb(&mut self, term: Self::Owned) {
        self.add_adjoint(term);
    }
    #[inline]
    fn discard(owned: A) {
        owned.discard_adjoint();
    }
}

impl<A: Tangent> Slot for [A] {
    type Owned = Vec<A>;
    type Extent = usize;
    type Policy = ();
    #[inline(always)]
    fn zero() -> Vec<A> {
        Vec::new()
    }
    #[inline(always)]
    fn length(&self) -> usize {
        self.len()
    }
    #[inline(always)]
    fn is_longer_than(&self, floats: usize) -> bool {
        !self.is_within(floats)
    }
    #[inline(always)]
    fn drain(&mut self, stand_in: &mut Vec<A>) {
        let (terms, mut at) = (stand_in.as_mut_slice(), 0);
        let count = self.len().min(terms.len());
        while at < count {
            self[at].add_adjoint(terms[at].take());
            at += 1;
        }
    }
    #[inline]
    fn epsilon() -> f64 {
        A::coarsest_epsilon(DEPTH)
    }
    #[inline]
    fn is_within(&self, floats: usize) -> bool {
        have_at_most(self.iter(), floats)
    }
    #[inline]
    fn absorb(&mut self, mut term: Self::Owned) {
        add_each(self, &mut term);
        term.discard_adjoint();
    }
    fn take(&mut self) -> Vec<A> {
        let mut taken = pool::with_capacity(self.len());
        taken.extend(self.iter_mut().map(Slot::take));
        taken
    }
    fn copy(&self) -> Vec<A> {
        let mut copy = pool::with_capacity(self.len());
        copy.extend_from_slice(self);
        copy
    }
    fn put(&mut self, tangent: Vec<A>) {
        let mut tangent = tangent.into_iter();
        self.fill_with(|| tangent.next().unwrap_or_else(A::lazy_zero));
    }
    #[inline]
    fn fit(owned: &mut Vec<A>, length: usize) -> &mut [A] {
        if owned.len() < length {
            // By value, so that the vector does not escape and can stay in registers.
            let short = mem::take(owned);
            *owned = rarely(move || grown(short, length));
        }
        // Unless it is told, the optimiser tests `Some` of this slice in each turn of a loop.
        #[allow(unsafe_code)]
        // SAFETY: a vector's pointer is never null.
        unsafe {
            core::hint::assert_unchecked(owned.as_ptr().addr() != 0)
        };
        &mut owned[..length]
    }
    #[inline]
    fn discard(owned: Vec<A>) {
        owned.discard_adjoint();
    }
    #[inline]
    fn view(owned: &Vec<A>) -> &[A] {
        owned
    }
    #[inline]
    fn view_mut(owned: &mut Vec<A>) -> &mut [A] {
        owned
    }
}

/// Has at least `length` elements. The quick way makes no ordinary call, for which `aside` would have
/// to save registers.
#[inline(always)]
pub(crate) fn grown<A: Tangent>(mut adjoint: Vec<A>, length: usize) -> Vec<A> {
    if length <= pool::SHORT && adjoint.capacity() == 0 {
        pool::take_short(&mut adjoint);
    }
    let missing = length.saturating_sub(adjoint.len());
    // The quick way writes `SHORT` elements, which large ones can afford only at the start.
    let most = if size_of::<A>() <= size_of::<f64>() { missing } else { length };
    if length > adjoint.capacity() || most > pool::SHORT {
        return aside(move || long_grown(adjoint, length));
    }
    let room = adjoint.spare_capacity_mut();
    // A loop of a fixed length, which is a few stores.
    match room.first_chunk_mut::<{ pool::SHORT }>().filter(|_| !mem::needs_drop::<A>()) {
        Some(room) => room.iter_mut().for_each(|slot| _ = slot.write(A::lazy_zero())),
        None => room.iter_mut().take(missing).for_each(|slot| _ = slot.write(A::lazy_zero())),
    }
    #[allow(unsafe_code)]
    // SAFETY: it has room for `length` elements, and those that were missing have been written.
    unsafe {
        adjoint.set_len(adjoint.len() + missing)
    };
    adjoint
}

fn long_grown<A: Tangent>(mut adjoint: Vec<A>, length: usize) -> Vec<A> {
    if adjoint.capacity() < length {
        // A short one often grows an element at a time.
        let least = pool::SHORT * size_of::<f64>() / size_of::<A>().max(1);
        let mut short = mem::replace(&mut adjoint, pool::with_capacity(length.max(least)));
        if short.capacity() > 0 {
            adjoint.append(&mut short);
            pool::recycle_list(short);
        }
    }
    adjoint.resize_with(length, A::lazy_zero);
    adjoint
}

/// The adjoint of a type that is not `Differentiable`. No derivative can be stored in such a
/// value, so whatever is read from it is a constant.
#[derive(Clone, Copy, Debug)]
pub struct Opaque;

impl Slot for Opaque {
    type Policy = Self;
    sized_slot!(Opaque);
}

/// Stands for the adjoint of a parameter that `wrt` or `skip` left out.
#[derive(Clone)]
pub struct ConstantParameter;

impl Slot for ConstantParameter {
    type Policy = Self;
    sized_slot!(ConstantParameter);
}

/// Stands for the adjoint of a parameter of a function that has no derivative.
#[derive(Clone)]
pub struct NoDerivative;

impl Slot for NoDerivative {
    type Policy = Self;
    sized_slot!(NoDerivative);
}

/// As [`NoDerivative`], for a function that was refused for this `Reason`.
pub struct Refused<Reason>(PhantomData<Reason>);

impl<Reason> Clone for Refused<Reason> {
    fn clone(&self) -> Self {
        Refused(PhantomData)
    }
}

impl<Reason: 'static> Slot for Refused<Reason> {
    type Policy = Self;
    sized_slot!(Refused(PhantomData));
}

/// The type of an adjoint, which the forward sweep infers for the reverse sweep.
pub struct Kind<A>(PhantomData<fn() -> A>);

#[inline(always)]
pub fn is_of_kind<A>(_: Kind<A>, _: A) {}

impl<A> Clone for Kind<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Kind<A> {}

#[inline(always)]
pub const fn kind<A>() -> Kind<A> {
    Kind(PhantomData)
}

#[inline(always)]
pub fn zero<A: Slot<Owned = A>>(_: Kind<A>) -> A {
    A::zero()
}

/// A zero whose type follows from the pullback that it will seed.
#[inline(always)]
pub fn fresh<A: Slot<Owned = A>>() -> A {
    A::zero()
}

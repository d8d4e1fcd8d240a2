//! Lets a closure add to the adjoint of what it has captured, where that lies.
//!
//! The closure's own adjoint passes through a function that cannot name a borrow in it. So for the
//! time of that call the thread keeps a list of such borrows, each under the address of the
//! closure's adjoint. A sweep that is given another adjoint, as a solver's trial is, finds none.

use super::probe::Probe;
use crate::data::part::Part;
use crate::data::slot::{Kind, Opaque, Slot, kind};
use crate::data::{Captures, Differentiable};
use crate::linear::twins::closures::Captured;
use crate::tape::aside::rarely;
use core::any::TypeId;
use core::cell::Cell;
use core::marker::PhantomData;
use core::ptr::{self, NonNull};

/// A closure's adjoint, by its address, and the number of a variable that it has captured.
type Key = (usize, usize);

struct Loan {
    key: Key,
    /// A `Lent<A>`, and the id of that `A`. A `dyn Any` would cost each call of the closure another.
    place: *const (),
    kind: TypeId,
    /// Whether the place is known to have at most so many floats.
    #[cfg(feature = "rayon")]
    has_at_most: fn(&Loan, usize) -> bool,
    earlier: *const Loan,
}

/// `None` for a constant.
type Place<A> = Option<NonNull<A>>;

/// It is empty while it is borrowed.
type Lent<A> = Cell<Option<Place<A>>>;

thread_local! {
    static LATEST: Cell<*const Loan> = const { Cell::new(ptr::null()) };
}

/// Runs a function when its scope ends, also by a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0();
    }
}

#[inline(always)]
pub fn loan_key(closure: &Captures, at: usize) -> Key {
    (ptr::from_ref(closure).addr(), at)
}

/// Has `place` stand for the captured variable of `key` while `pull` runs.
#[inline(always)]
pub fn lending<A: Slot + ?Sized>(key: Key, place: Option<&mut A>, pull: impl FnOnce()) {
    let lent: Lent<A> = Cell::new(Some(place.map(NonNull::from)));
    let earlier = LATEST.try_with(Cell::get).unwrap_or(ptr::null());
    let loan = Loan {
        key,
        place: ptr::from_ref(&lent).cast(),
        kind: TypeId::of::<A>(),
        #[cfg(feature = "rayon")]
        has_at_most: |loan, floats| {
            Taken::<A>::from(loan)
                .is_none_or(|mut taken| taken.place().is_none_or(|it| !it.is_longer_than(floats)))
        },
        earlier,
    };
    let _ending = Finally(|| _ = LATEST.try_with(|latest| latest.set(earlier)));
    let _ = LATEST.try_with(|latest| latest.set(&raw const loan));
    pull();
}

/// Whether each adjoint that is lent to `closure` has at most about so many floats.
#[cfg(feature = "rayon")]
pub(crate) fn loans_have_at_most(closure: &Captures, floats: usize) -> bool {
    let latest = LATEST.try_with(Cell::get).unwrap_or(ptr::null());
    // SAFETY: as in `borrowing`.
    let follow = |next: *const Loan| unsafe { next.as_ref() };
    let loans = core::iter::successors(follow(latest), |loan| follow(loan.earlier));
    // They were made last, just around the call.
    let mut own = loans.take_while(|loan| loan.key.0 == loan_key(closure, 0).0);
    own.all(|loan| (loan.has_at_most)(loan, floats))
}

/// How a closure opens the adjoint of a variable that it only reads.
pub struct Opener<S: Slot + ?Sized>(usize, PhantomData<fn(&S)>);

impl<S: Slot + ?Sized> Clone for Opener<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Slot + ?Sized> Copy for Opener<S> {}

#[cfg(feature = "rayon")]
impl<S: Slot + ?Sized> Opener<S> {
    pub(crate) fn of(length: usize) -> Self {
        Opener(length, PhantomData)
    }
}

/// For a variable that is no reference.
#[inline(always)]
pub fn opener<A: Slot>(_: Kind<A>) -> Opener<A> {
    Opener(0, PhantomData)
}

impl<T: Differentiable + ?Sized> Probe<T> {
    #[inline(always)]
    pub fn opener(self, value: &T) -> Opener<T::Slot> {
        Opener(crate::data::slot::Extent::length(value.slot_extent()), PhantomData)
    }
}

pub trait NothingToOpen<T: ?Sized>: Sized {
    #[inline(always)]
    fn opener(self, _: &T) -> Opener<Opaque> {
        Opener(0, PhantomData)
    }
}

impl<T: ?Sized> NothingToOpen<T> for Probe<T> {}

/// Gives `sweep` the adjoint of the captured variable `at`: the lent one, or else that in `closure`.
#[inline(always)]
pub fn borrowing<S: Slot + ?Sized, R>(
    closure: &mut Captures,
    at: usize,
    Opener(length, _): Opener<S>,
    sweep: impl FnOnce(&mut Captures, Option<&mut S>) -> R,
) -> R
where
    Captures: Part<Captured<S::Owned>, Part = S::Owned>,
{
    let mut next = LATEST.try_with(Cell::get).unwrap_or(ptr::null());
    // SAFETY: a loan is on this thread's list only while the `lending` that owns it is running. That
    // call is further up the stack, and so ends after this one.
    while let Some(loan) = unsafe { next.as_ref() }
        && loan.key != loan_key(closure, at)
    {
        next = loan.earlier;
    }
    // SAFETY: as above.
    let lent = unsafe { next.as_ref() };
    let (mut exact, mut lazy, mut own) = (None, None, None);
    let place = match lent {
        Some(loan) if let Some(taken) = Taken::<S>::from(loan) => exact.insert(taken).place(),
        Some(loan) if let Some(taken) = Taken::<S::Owned>::from(loan) => {
            lazy.insert(taken).place().map(|place| S::fit(place, length))
        }
        _ => {
            let taken = rarely(|| closure.part(Captured(at, kind())).take());
            Some(S::fit(own.insert(taken), length))
        }
    };
    let result = sweep(closure, place);
    if let Some(own) = own {
        rarely(move || *closure.part(Captured(at, kind())) = own);
    }
    result
}

/// The place of a loan, which goes back to it when this is dropped.
struct Taken<'l, A: ?Sized>(&'l Lent<A>, Place<A>);

impl<'l, A: ?Sized + 'static> Taken<'l, A> {
    /// `None` if the loan is of another type, or is borrowed.
    #[inline(always)]
    fn from(loan: &'l Loan) -> Option<Self> {
        if loan.kind != TypeId::of::<A>() {
            return None;
        }
        // SAFETY: `lending` made the loan from a `Lent` of this type, which it keeps for as long.
        let lent = unsafe { &*loan.place.cast::<Lent<A>>() };
        if let Some(place) = lent.replace(None) { Some(Taken(lent, place)) } else { None }
    }

    #[inline(always)]
    fn place(&mut self) -> Option<&mut A> {
        // SAFETY: `lending` holds the borrow that the pointer stands for, and does not use it. Nothing
        // else can, since the loan is empty for as long as `self` lasts.
        if let Some(place) = &mut self.1 { Some(unsafe { place.as_mut() }) } else { None }
    }
}

impl<A: ?Sized> Drop for Taken<'_, A> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.set(Some(self.1));
    }
}

//! Asks rustc whether a type is differentiable, and carries on either way.
//!
//! Method lookup prefers an inherent item if its bounds hold, and else finds the trait's.

use super::hold::Hold;
use super::window::{WindowSource, Windows, window};
use crate::data::part::Span;
use crate::data::slot::{Kind, Opaque, Slot};
use crate::data::{Differentiable, Perturb, Sequence, Source, perturbed};
use crate::linear::twins::position::{NoGrid, Position};
use crate::tape::{Scoped, Tape, Turns};
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use core::marker::PhantomData;

pub struct Probe<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Probe<T> {}

impl<T: ?Sized> Default for Probe<T> {
    #[inline(always)]
    fn default() -> Self {
        Probe(PhantomData)
    }
}

#[inline(always)]
pub fn probe<T: ?Sized>(_: &T) -> Probe<T> {
    Probe(PhantomData)
}

/// Gives `check` a probe of the value's type. One that was declared earlier would keep the value's
/// borrows alive in the next turn of a loop, and a block would end its temporaries.
#[inline(always)]
pub fn observed<T>(value: T, check: impl FnOnce(Probe<T>)) -> T {
    check(Probe(PhantomData));
    value
}

impl<T: Differentiable + ?Sized> Probe<T> {
    pub const DIFFERENTIABLE: bool = true;

    #[inline(always)]
    pub fn bind(self, _: Kind<T::Tangent>) {
        self.shared_kind();
    }

    /// The part of a type through which something else could be written. Data has none.
    #[inline(always)]
    pub fn shared_kind(self) {
        const {
            assert!(
                !T::IS_MUTABLE_VIEW,
                "cannot differentiate through this mutable view, since it is not clear what it \
                 points at; take it from the array where it is used, and write `ArrayViewMut` in \
                 signatures in place of an alias"
            );
        }
    }

    #[inline]
    pub fn freeze_arrays<'p>(self, value: &'p T, tape: &mut Scoped<'p>) {
        tape.start_parameter();
        value.freeze_arrays(tape);
    }

    #[inline]
    pub fn bind_pointee(self, _: Kind<Opaque>) {}

    #[inline(always)]
    pub fn saved(self, value: &T) -> T::Saved {
        value.saved_operand()
    }

    #[inline(always)]
    pub fn extent(self, value: &T) -> <T::Slot as Slot>::Extent {
        value.slot_extent()
    }

    #[inline]
    pub fn filled(self, value: &T, entry: f64) -> T::Tangent {
        value.filled_tangent(entry)
    }

    #[inline(always)]
    pub fn primal(self, value: &T) -> &T {
        value
    }
}

/// The answers for a `&mut`. They come second, so that a type which is still open is not made one.
pub trait PointeeProbe<T: Differentiable + ?Sized>: Sized {
    #[inline]
    fn bind_pointee(self, _: Kind<T::Tangent>) {}

    #[inline(always)]
    fn extent(self, value: &&mut T) -> <T::Slot as Slot>::Extent {
        T::slot_extent(value)
    }
}

impl<T: Differentiable + ?Sized> PointeeProbe<T> for Probe<&mut T> {}

impl<T> Probe<Option<T>> {
    #[inline(always)]
    pub fn holds_value(self, value: &Option<T>) -> bool {
        value.is_some()
    }
}

impl<P: Position + ?Sized> Probe<P> {
    #[inline(always)]
    pub fn key(self, position: &P) -> P::Key {
        position.key()
    }
}

impl<T: Sequence + ?Sized> Probe<T> {
    #[inline]
    pub fn note_read(
        self,
        sequence: &T,
        hold: &mut Hold<'_, <T::Item as Differentiable>::Saved>,
        value: <T::Item as Differentiable>::Saved,
    ) {
        hold.note_element(sequence.items(), value);
    }

    #[inline(always)]
    pub fn note_in_window<S>(self, _: &mut Turns<'_, S>, _: S) {}

    #[inline]
    pub fn windows<'t>(self, sequence: &T) -> Windows<'_, 't, T::Item> {
        Windows::new(sequence.items())
    }

    #[inline(always)]
    pub fn window<'t>(
        self,
        sequence: &T,
        Span(start, end): Span,
        _reads: Turns<'t, <T::Item as Differentiable>::Saved>,
        source: &mut impl WindowSource<'t, T::Item>,
        tape: &'t Tape,
    ) -> &'t [<T::Item as Differentiable>::Saved] {
        window(&sequence.items()[start..end], source, tape)
    }
}

impl<T: Sequence<Item: Copy> + ?Sized> Probe<T> {
    #[inline]
    pub fn freeze<'p>(self, sequence: &'p T, tape: &mut Scoped<'p>) {
        tape.freeze(sequence.items());
    }
}

impl<T: ToOwned + ?Sized> Probe<T> {
    pub fn copied(self, value: &T) -> Box<T::Owned> {
        Box::new(value.to_owned())
    }
}

impl<T: ToOwned<Owned: Perturb> + ?Sized> Probe<T> {
    pub const PERTURBABLE: bool = true;

    pub fn perturbed(self, value: &T, source: &mut Source) -> Box<T::Owned> {
        Box::new(perturbed(value, source))
    }
}

pub trait Otherwise<T: ?Sized>: Sized {
    const DIFFERENTIABLE: bool = false;
    const PERTURBABLE: bool = false;

    #[inline]
    // By reference, so that the probes for closures and for `&mut` come first.
    fn bind(&self, _: Kind<Opaque>) {}

    #[inline(always)]
    fn shared_kind(self) -> PhantomData<T> {
        PhantomData
    }

    #[inline]
    fn without_lens<P>(self, pullback: P) -> P {
        pullback
    }
    #[inline]
    fn expect_repeated(self, _: &T) {}
    #[inline]
    fn holds_value(self, _: &T) -> bool {
        true
    }
    #[inline]
    fn key(self, _: &T) -> Opaque {
        Opaque
    }
    #[inline]
    fn bind_pointee(&self, _: Kind<Opaque>) {}

    #[inline(always)]
    fn saved(self, _: &T) {}

    #[inline(always)]
    fn extent(&self, _: &T) {}

    #[inline]
    fn filled(self, _: &T, _: f64) -> Opaque {
        Opaque
    }

    #[inline]
    fn primal(self, _: &T) -> &'static Opaque {
        &Opaque
    }

    #[inline]
    fn note_read<S: Copy>(self, _: &T, hold: &mut Hold<'_, S>, value: S) {
        hold.note(value);
    }

    #[inline]
    fn freeze(self, _: &T, _: &mut Scoped) {}

    #[inline]
    fn freeze_arrays(self, _: &T, _: &mut Scoped) {}

    #[inline]
    fn windows(self, _: &T) {}

    #[inline]
    fn grid<const RANK: usize>(self, _: &T) -> NoGrid {
        NoGrid
    }

    #[inline]
    fn note_in_window<S: Copy>(self, reads: &mut Turns<'_, S>, value: S) {
        reads.push(value);
    }

    #[inline]
    fn window<'t, S: Copy>(
        self,
        _: &T,
        _: impl Sized,
        reads: Turns<'t, S>,
        _: &mut impl Sized,
        _: &'t Tape,
    ) -> &'t [S] {
        reads.finish()
    }

    // These two make `check` compile for any function, and are reached only if it is called.
    fn copied(self, _: &T) -> Box<T> {
        panic!(
            "`check` repeats the call, so `{}` must implement `Clone`",
            core::any::type_name::<T>()
        )
    }

    fn perturbed(self, _: &T, _: &mut Source) -> Box<T> {
        panic!("`check` cannot vary a `{}`", core::any::type_name::<T>())
    }
}

impl<T: ?Sized> Otherwise<T> for Probe<T> {}

/// A probe's answer in a signature, where `DIFFERENTIABLE` is evaluated as a constant.
pub type Owned<S> = <S as Slot>::Owned;

/// `Static<fn(&()) -> *const T>` is `T` with `'static` for every lifetime that it leaves out.
pub type Static<F> = <F as Pointee>::Type;

pub trait Pointee {
    type Type: ?Sized;
}

impl<T: ?Sized, F: FnOnce(&'static ()) -> *const T> Pointee for F {
    type Type = T;
}

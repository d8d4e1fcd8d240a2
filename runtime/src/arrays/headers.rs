//! A view as a place in an adjoint. A place is a `&mut`, and that to a strided view points at a
//! header, for which each lens has room on the tape.

use super::adjoint::open;
use super::walk::Walk;
use super::{ArraySink, Rank};
use crate::adjoint::lens::Lens;
use crate::adjoint::slot::Sink;
use crate::data::Tangent;
use crate::tape::Tape;
use core::cell::UnsafeCell;
use core::ops::DerefMut;
use ndarray::{ArrayRef, ArrayViewMut, Dimension, Ix1};

/// Its lifetime is erased. It must be kept only in a header, and used only through the borrow
/// that the header is lent for.
pub type Erased<G, D> = ArrayViewMut<'static, G, D>;

pub(super) fn erased<G, D: Dimension>(view: &mut ArrayRef<G, D>) -> Erased<G, D> {
    // SAFETY: the elements are valid, and the rule on `Erased` keeps them from being used later.
    unsafe { view.raw_view_mut().deref_into_view_mut() }
}

struct Header<G: 'static, D, T> {
    /// What `part` was selected from. While that stays the same, so does `part`.
    whole: ndarray::RawArrayViewMut<G, D>,
    part: T,
}

/// `select` takes from the adjoint of an array of `shape` what the view took from the array. For a
/// mutable view, `memory` is the order of the array's elements in memory.
pub(super) fn lens<'t, G: Tangent, D: Rank, T: DerefMut + 'static, const OPTIONAL: bool>(
    tape: &'t Tape,
    shape: &'t D,
    memory: Option<&'t Walk<D>>,
    select: impl Fn(Erased<G, D>) -> T + Copy + 't,
) -> Lens<'t, ArrayRef<G, D>, T::Target, OPTIONAL> {
    let room = tape.own(UnsafeCell::new(None::<Header<G, D, T>>));
    Lens::new(tape, move |mut sink: ArraySink<'_, G, D>| {
        // A mutable view with no gaps may go on to be a slice or be reshaped. So may its adjoint, if
        // that is laid out alike.
        if let (Sink::Lazy(owned) | Sink::Spent(owned), Some(memory)) = (&mut sink, memory) {
            memory.lay_out(owned);
        }
        let mut whole = open(sink, shape)?;
        // SAFETY: only this lens reaches the room. What it lent last borrowed the adjoint that it
        // is given again now, so that loan has ended.
        let header = unsafe { &mut *room.get() };
        header.take_if(|it| {
            it.whole.as_ptr() != whole.as_ptr() || it.whole.strides() != whole.strides()
        });
        let select = || Header { whole: whole.raw_view_mut(), part: select(erased(&mut whole)) };
        Some(&mut *header.get_or_insert_with(select).part)
    })
}

/// As [`lens`], into the adjoint of a slice.
pub(super) fn lens_of_slice<'t, G: Tangent, D: Rank, const OPTIONAL: bool>(
    tape: &'t Tape,
    length: usize,
    select: impl Fn(Erased<G, Ix1>) -> Erased<G, D> + Copy + 't,
) -> Lens<'t, [G], ArrayRef<G, D>, OPTIONAL> {
    let room = tape.own(UnsafeCell::new(None::<Erased<G, D>>));
    Lens::new(tape, move |sink: Sink<'_, [G]>| {
        let whole = erased(&mut ndarray::aview_mut1(sink.open(length)?));
        // SAFETY: as in `lens`.
        Some(&mut **unsafe { &mut *room.get() }.insert(select(whole)))
    })
}

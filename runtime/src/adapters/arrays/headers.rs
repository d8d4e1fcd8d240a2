//! A view as a place in an adjoint. A place is a `&mut`, and that to a strided view points at a
//! header, for which each lens has room on the tape.

use super::adjoint::open;
use super::walk::Walk;
use super::{ArraySink, Rank};
use crate::data::Tangent;
use crate::linear::adjoint::lens::{Finds, Lens};
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;
use crate::tape::aside::rarely;
use core::cell::UnsafeCell;
use core::ops::DerefMut;
use ndarray::{ArrayRef, ArrayViewMut, Axis, Dimension, Ix1, RawArrayViewMut, ShapeBuilder};

/// Its lifetime is erased. It must be kept only in a header, and used only through the borrow
/// that the header is lent for.
pub type Erased<G, D> = ArrayViewMut<'static, G, D>;

pub(super) fn erased<G, D: Dimension>(view: &mut ArrayRef<G, D>) -> Erased<G, D> {
    // SAFETY: the elements are valid, and the rule on `Erased` keeps them from being used later.
    unsafe { view.raw_view_mut().deref_into_view_mut() }
}

/// Puts in `room` the part of `whole` that starts at the index `start`, and whose axes lie along
/// `axes` of that. It is made in place, since a copy would wait for the stores of its fields.
#[inline(always)]
pub(super) fn select_block<G, D: Dimension, E: Dimension>(
    room: &mut Option<Erased<G, E>>,
    whole: &mut ArrayRef<G, D>,
    start: D,
    size: &D,
    axes: &E,
) {
    let (lengths, steps, has_elements) = (whole.shape(), whole.strides(), !whole.is_empty());
    let (mut shape, mut strides, mut offset) = (axes.clone(), axes.clone(), 0);
    for axis in 0..start.ndim() {
        assert!(start[axis] < lengths[axis].max(1), "a block starts inside its array");
        offset += start[axis].cast_signed() * steps[axis];
    }
    for at in 0..axes.ndim() {
        let axis = axes[at];
        assert!(at == 0 || axes[at - 1] < axis, "a block has each axis once");
        // An array with no axes has one lane, of one element.
        let (length, step) = match axis < start.ndim() {
            true => (size[axis].min(lengths[axis] - start[axis]), steps[axis]),
            false => (1, 1),
        };
        (shape[at], strides[at]) = (length, if has_elements { step.unsigned_abs() } else { 0 });
        // A view is made from its lowest address.
        offset += step.min(0) * length.saturating_sub(1).cast_signed();
    }
    assert!(has_elements || shape.size() == 0, "a block of no elements has none");
    let first = whole.as_mut_ptr().wrapping_offset(if has_elements { offset } else { 0 });
    // SAFETY: each index of the block is another of `whole`, and the rule on `Erased` holds.
    let block = room.insert(unsafe { ArrayViewMut::from_shape_ptr(shape.strides(strides), first) });
    for at in 0..axes.ndim() {
        if whole.strides().get(axes[at]).is_some_and(|&step| step < 0) {
            rarely(|| block.invert_axis(Axis(at)));
        }
    }
}

/// A list in standard layout, with this shape.
#[inline(always)]
pub(super) fn reshaped<'a, G, D: Dimension>(
    list: &'a mut ArrayRef<G, D>,
    shape: &D,
) -> ArrayViewMut<'a, G, D> {
    let list = list
        .as_slice_mut()
        .filter(|list| list.len() == shape.size())
        .expect("it is a list of that size");
    // SAFETY: it has one element for each index, and `shape` is that of an array.
    unsafe { ArrayViewMut::from_shape_ptr(shape.clone(), list.as_mut_ptr()) }
}

/// Takes from an adjoint what a view took from its array.
pub trait Select<G, D, T>: Copy {
    fn select(self, whole: Erased<G, D>) -> T;
}

impl<G: 'static, D, T, F: Fn(Erased<G, D>) -> T + Copy> Select<G, D, T> for F {
    #[inline(always)]
    fn select(self, whole: Erased<G, D>) -> T {
        self(whole)
    }
}

struct Header<G: 'static, D, T> {
    /// What `part` was selected from. While that stays the same, so does `part`.
    whole: RawArrayViewMut<G, D>,
    part: T,
}

struct Room<G: 'static, D, T> {
    shape: D,
    header: UnsafeCell<Option<Header<G, D, T>>>,
}

/// Finds the header `T` of a view in the adjoint of its array.
pub struct Selection<'t, G: 'static, D, T, S> {
    room: &'t Room<G, D, T>,
    /// For a mutable view, the order of the array's elements in memory.
    memory: Option<&'t Walk<D>>,
    select: S,
}

impl<G, D, T, S: Copy> Clone for Selection<'_, G, D, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, D, T, S: Copy> Copy for Selection<'_, G, D, T, S> {}

impl<'t, G: Tangent, D: Rank, T: 'static, S: Select<G, D, T>> Selection<'t, G, D, T, S> {
    #[inline(always)]
    pub(super) fn new(tape: &'t Tape, shape: D, memory: Option<&'t Walk<D>>, select: S) -> Self {
        Selection { room: tape.own(Room { shape, header: UnsafeCell::new(None) }), memory, select }
    }

    #[inline]
    fn header(self, mut sink: ArraySink<'_, G, D>) -> Option<Header<G, D, T>> {
        // A mutable view with no gaps may go on to be a slice or be reshaped. So may its adjoint, if
        // that is laid out alike.
        if let (Sink::Lazy(owned) | Sink::Spent(owned), Some(memory)) = (&mut sink, self.memory) {
            memory.lay_out(owned);
        }
        let adjoint = sink.open(self.room.shape.size())?;
        let whole = adjoint.raw_view_mut();
        let mut shaped = open(Sink::Exact(adjoint), &self.room.shape)?;
        Some(Header { whole, part: self.select.select(erased(&mut shaped)) })
    }
}

impl<G: Tangent, D: Rank, T: DerefMut + 'static, S: Select<G, D, T>>
    Finds<ArrayRef<G, D>, T::Target> for Selection<'_, G, D, T, S>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'a>(self, sink: ArraySink<'a, G, D>) -> Option<&'a mut T::Target> {
        let adjoint: &ArrayRef<G, D> = match &sink {
            Sink::None => return None,
            Sink::Exact(adjoint) => adjoint,
            Sink::Lazy(adjoint) | Sink::Spent(adjoint) => adjoint,
        };
        // SAFETY: only this lens reaches the room. What it lent last borrowed the adjoint that it
        // is given again now, so that loan has ended.
        let header = unsafe { &mut *self.room.header.get() };
        let is_known = header.as_ref().is_some_and(|Header { whole, .. }| {
            let is_same = |axis: usize| {
                (whole.shape()[axis] == adjoint.shape()[axis])
                    & (whole.strides()[axis] == adjoint.strides()[axis])
            };
            whole.as_ptr() == adjoint.as_ptr()
                && whole.ndim() == adjoint.ndim()
                && (0..whole.ndim()).all(is_same)
        });
        if !is_known {
            *header = self.header(sink);
        }
        header.as_mut().map(|header| &mut *header.part)
    }
}

/// A [`Selection`] whose type has no name.
pub(super) fn lens<'t, G: Tangent, D: Rank, T: DerefMut + 'static, const OPTIONAL: bool>(
    tape: &'t Tape,
    shape: D,
    memory: Option<&'t Walk<D>>,
    select: impl Fn(Erased<G, D>) -> T + Copy + 't,
) -> Lens<'t, ArrayRef<G, D>, T::Target, OPTIONAL> {
    let selection = Selection::new(tape, shape, memory, select);
    Lens::new(tape, move |sink| selection.find(sink))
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
        // SAFETY: as in `Selection::find`.
        Some(&mut **unsafe { &mut *room.get() }.insert(select(whole)))
    })
}

//! Operands that the reverse sweep reads: left where they are, moved to the tape, or copied there.

use super::{Rank, Tensor, pool};
use crate::data::Tangent;
use crate::linear::adjoint::probe::{Probe, probe};
use crate::tape::Tape;
use core::mem;
use core::ops::Range;
use ndarray::{Array, ArrayRef, ArrayView, RawArrayView, ShapeBuilder};

/// An array that lasts as long as the tape, with its layout if that has no gaps.
pub struct Kept<'t, A, D>(&'t RawArrayView<A, D>);

impl<A, D> Clone for Kept<'_, A, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, D> Copy for Kept<'_, A, D> {}

/// Goes back to the pool with the tape.
struct Pooled<A: 'static>(Vec<A>);

impl<A> Drop for Pooled<A> {
    fn drop(&mut self) {
        pool::recycle_list(mem::take(&mut self.0));
    }
}

impl<'t, A: Tangent<Saved = A>, D: Rank> Kept<'t, A, D> {
    #[inline]
    pub fn of(array: impl Tensor<Elem = A, Dim = D>, tape: &'t Tape) -> Self {
        match array.try_owned() {
            Ok(owned) => Self::moved(owned, tape),
            Err(borrowed) => Self::borrowed(borrowed.as_array(), tape),
        }
    }

    fn moved(array: Array<A, D>, tape: &'t Tape) -> Self {
        let view = array.raw_view();
        tape.own(Pooled(array.into_raw_vec_and_offset().0));
        Kept(tape.own(view))
    }

    #[inline]
    fn borrowed(array: &ArrayRef<A, D>, tape: &'t Tape) -> Self {
        match !array.is_empty() && tape.is_frozen(addresses(array)) {
            true => Kept(tape.own(array.raw_view())),
            false => Self::copied(array, tape),
        }
    }

    fn copied(array: &ArrayRef<A, D>, tape: &'t Tape) -> Self {
        let memory = array.as_slice_memory_order().filter(|memory| !memory.is_empty());
        let Some(copy) = memory.and_then(|memory| A::snapshot_items(memory, tape)) else {
            return Self::moved(pool::copy(array), tape);
        };
        let mut strides = array.raw_dim();
        (0..array.ndim()).for_each(|axis| strides[axis] = array.strides()[axis].cast_unsigned());
        let copy = ArrayView::from_shape(array.raw_dim().strides(strides), copy);
        Kept(tape.own(copy.expect("the copy has the layout of the array").raw_view()))
    }

    #[inline]
    pub fn view(self) -> ArrayView<'t, A, D> {
        // SAFETY: the elements are frozen, owned by the tape or on it, so they last as long as it
        // does and are never written.
        unsafe { self.0.clone().deref_into_view() }
    }
}

/// From the lowest byte of an array that is not empty, to past its highest.
fn addresses<A, D: Rank>(array: &ArrayRef<A, D>) -> Range<usize> {
    let (mut low, mut high) = (array.as_ptr(), array.as_ptr().wrapping_add(1));
    for (&length, &stride) in array.shape().iter().zip(array.strides()) {
        let end = if stride < 0 { &mut low } else { &mut high };
        *end = end.wrapping_offset((length - 1).cast_signed() * stride);
    }
    low.addr()..high.addr()
}

/// For a view that an entry point takes by value. Only the caller can ask what its elements are.
pub fn freeze_view<'p, A, D: Rank>(
    view: &ArrayView<'p, A, D>,
    freeze: impl FnOnce(Probe<[A]>, &'p [A]),
) {
    if let Some(memory) = view.to_slice_memory_order() {
        freeze(probe(memory), memory);
    }
}

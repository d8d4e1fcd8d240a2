//! Arrays in buffers from the pool.

use crate::data::Tangent;
use crate::tape::pool::reused;
pub use crate::tape::pool::{recycle_list, with_capacity};
use ndarray::{Array, ArrayRef, Dimension};

#[inline]
pub fn recycle<G: 'static, D: Dimension>(array: Array<G, D>) {
    recycle_list(array.into_raw_vec_and_offset().0);
}

/// In standard layout.
#[inline]
#[allow(unsafe_code)]
pub fn shaped<A, D: Dimension>(shape: D, elements: Vec<A>) -> Array<A, D> {
    // ndarray's own checks allow for any strides, and show on small arrays.
    let span = shape.slice().iter().try_fold(1, |span, &n| usize::checked_mul(span, n.max(1)));
    let fits = span.is_some_and(|span| isize::try_from(span).is_ok());
    assert!(fits && shape.size() == elements.len(), "there is one element for each index");
    // SAFETY: the strides are standard, the lengths other than 0 have a product that fits in an
    // `isize`, and there is an element for each index.
    unsafe { Array::from_shape_vec_unchecked(shape, elements) }
}

/// An array in standard layout, whose elements are left over from some other.
pub fn scratch<G: Tangent, D: Dimension>(shape: D) -> Array<G, D> {
    let mut buffer = reused(shape.size());
    buffer.resize_with(shape.size(), G::lazy_zero);
    shaped(shape, buffer)
}

pub fn filled<G: Tangent, D: Dimension>(shape: D, value: G) -> Array<G, D> {
    let mut buffer = with_capacity(shape.size());
    buffer.resize(shape.size(), value);
    shaped(shape, buffer)
}

/// The elements in row-major order.
pub fn list<G: Tangent, D: Dimension>(source: &ArrayRef<G, D>) -> Vec<G> {
    copy(source).into_raw_vec_and_offset().0
}

/// In standard layout.
pub fn copy<G: Tangent, D: Dimension>(source: &ArrayRef<G, D>) -> Array<G, D> {
    let mut copy = scratch(source.raw_dim());
    match (copy.as_slice_mut(), source.as_slice()) {
        (Some(copy), Some(source)) => copy.clone_from_slice(source),
        _ => copy.assign(source),
    }
    copy
}

//! Buffers that each thread keeps for reuse. On a large array, fresh pages cost more than the
//! arithmetic.

use crate::data::Tangent;
use core::any::Any;
use core::cell::RefCell;
use core::mem;
use ndarray::{Array, ArrayRef, Dimension};

const MOST_OF_A_SIZE: usize = 8;

/// Buffers by the logarithm of their capacity.
#[derive(Default)]
struct Bins<G>(Vec<Vec<Vec<G>>>);

thread_local! {
    static POOLS: RefCell<(Bins<f32>, Bins<f64>)> = RefCell::default();
}

/// `None` unless `G` is a float.
#[inline]
fn with_bins<G: 'static, R>(run: impl FnOnce(&mut Vec<Vec<Vec<G>>>) -> Option<R>) -> Option<R> {
    let pick = |pools: &RefCell<(Bins<f32>, Bins<f64>)>| {
        let (single, double) = &mut *pools.borrow_mut();
        let both: [&mut dyn Any; 2] = [single, double];
        run(&mut both.into_iter().find_map(<dyn Any>::downcast_mut::<Bins<G>>)?.0)
    };
    POOLS.try_with(pick).ok()?
}

/// It has room for `length` elements, and still holds what it held.
fn reused<G: 'static>(length: usize) -> Vec<G> {
    let found = with_bins(|bins: &mut Vec<Vec<Vec<G>>>| {
        bins.iter_mut().skip(length.checked_ilog2()? as usize).take(2).find_map(|bin| {
            let at = bin.iter().rposition(|buffer| buffer.capacity() >= length)?;
            Some(bin.swap_remove(at))
        })
    });
    found.unwrap_or_else(|| Vec::with_capacity(length))
}

pub fn with_capacity<G: 'static>(length: usize) -> Vec<G> {
    let mut buffer = reused(length);
    buffer.clear();
    buffer
}

pub fn recycle_list<G: 'static>(mut buffer: Vec<G>) {
    with_bins(|bins| {
        let size = buffer.capacity().checked_ilog2()? as usize;
        bins.resize_with(bins.len().max(size + 1), Vec::new);
        (bins[size].len() < MOST_OF_A_SIZE).then(|| bins[size].push(mem::take(&mut buffer)))
    });
}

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

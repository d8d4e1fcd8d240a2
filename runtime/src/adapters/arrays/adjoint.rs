//! How a rule reads its seed and adds to its sinks.

use super::headers::reshaped;
use super::{ArraySink, Rank, pool};
use crate::data::slot::Slot;
use crate::data::{Tangent, spent};
use crate::dense::sums::{Broadcast, total};
use crate::linear::adjoint::sink::Sink;
use ndarray::{Array, ArrayRef, ArrayViewMut, Dimension, Zip};

/// The elements in row-major order, in the array's own memory if they lie so.
pub fn into_list<G: Tangent, D: Dimension>(array: Array<G, D>) -> Vec<G> {
    if !array.is_standard_layout() {
        let list = pool::list(&array);
        pool::recycle(array);
        return list;
    }
    let length = array.len();
    let (mut list, offset) = array.into_raw_vec_and_offset();
    list.drain(..offset.unwrap_or(0));
    list.truncate(length);
    list
}

/// An adjoint whose shape is not known.
#[inline]
pub fn from_list<G: Tangent, D: Dimension>(mut list: Vec<G>) -> Array<G, D> {
    let mut shape = D::zeros(D::NDIM.unwrap_or(1));
    match shape.ndim().checked_sub(1) {
        Some(last) => (0..=last).for_each(|at| shape[at] = if at == last { list.len() } else { 1 }),
        None => list.resize_with(1, G::lazy_zero),
    }
    pool::shaped(shape, list)
}

/// As [`into_list`], with zeros for what is missing of `length` elements.
pub fn padded<G: Tangent, D: Dimension>(adjoint: Array<G, D>, length: usize) -> Vec<G> {
    let mut list =
        if adjoint.is_empty() { pool::with_capacity(length) } else { into_list(adjoint) };
    assert!(list.len() <= length, "an adjoint is never longer than its array");
    list.resize_with(length, G::lazy_zero);
    list
}

/// `seed` with the shape of its value, in any layout. `None` if it is a lazy zero, or empty.
#[inline]
pub fn shaped<G: Tangent, D: Dimension>(seed: Array<G, D>, shape: &D) -> Option<Array<G, D>> {
    (!seed.is_empty()).then(|| full(seed, shape))
}

/// As [`shaped`], with zeros in place of `None`.
#[inline]
pub fn full<G: Tangent, D: Dimension>(seed: Array<G, D>, shape: &D) -> Array<G, D> {
    match seed.raw_dim() == *shape {
        true => seed,
        false => pool::shaped(shape.clone(), padded(seed, shape.size())),
    }
}

/// The adjoint of an argument of this shape, to add to. `None` for a constant.
#[inline]
pub fn open<'a, G: Tangent, D: Rank>(
    sink: ArraySink<'a, G, D>,
    shape: &D,
) -> Option<ArrayViewMut<'a, G, D>> {
    let adjoint = sink.open(shape.size())?;
    Some(if adjoint.raw_dim() == *shape { adjoint.view_mut() } else { reshaped(adjoint, shape) })
}

/// The adjoint of an array that was written, unless it is a lazy zero.
#[inline]
pub fn open_unless_zero<'a, G: Tangent, D: Rank>(
    sink: ArraySink<'a, G, D>,
    shape: &D,
) -> Option<ArrayViewMut<'a, G, D>> {
    if matches!(&sink, Sink::Lazy(adjoint) if adjoint.is_empty()) {
        None
    } else {
        open(sink, shape)
    }
}

/// The adjoint of an array that was overwritten, which leaves zero.
pub fn taken<G: Tangent, D: Rank>(sink: ArraySink<'_, G, D>, shape: &D) -> Option<Array<G, D>> {
    match sink {
        Sink::None => None,
        Sink::Lazy(adjoint) | Sink::Spent(adjoint) => shaped(adjoint.take(), shape),
        Sink::Exact(adjoint) => shaped(adjoint.take(), shape),
    }
}

/// As [`open`], and says whether it has to be added to. If not, it has to be overwritten, which
/// spares filling it with zeros.
#[inline]
pub fn target<'a, G: Tangent, D: Rank>(
    sink: ArraySink<'a, G, D>,
    shape: &D,
) -> Option<(ArrayViewMut<'a, G, D>, bool)> {
    match sink {
        Sink::Lazy(adjoint) if adjoint.is_empty() => {
            *adjoint = pool::scratch(shape.clone());
            Some((adjoint.view_mut(), false))
        }
        sink => Some((open(sink, shape)?, true)),
    }
}

#[inline]
pub fn is_wanted<A: Slot + ?Sized>(sink: &Sink<'_, A>) -> bool {
    !matches!(sink, Sink::None)
}

/// Adds `term`, which is moved if there is nothing to add it to. It may be a list.
#[inline]
pub fn give<G: Tangent, D: Rank>(sink: ArraySink<'_, G, D>, term: Array<G, D>) {
    match sink {
        Sink::None => pool::recycle(term),
        Sink::Lazy(adjoint) | Sink::Spent(adjoint) => adjoint.add_adjoint(term),
        Sink::Exact(adjoint) => add(adjoint, term),
    }
}

/// Adds an adjoint that is no longer than `sum`.
#[inline]
pub fn add<G: Tangent, D: Dimension>(sum: &mut ArrayRef<G, D>, mut term: Array<G, D>) {
    match sum.as_slice_mut().zip(term.as_slice_mut()) {
        Some((sum, term)) => {
            sum.iter_mut().zip(term).for_each(|(sum, term)| sum.add_adjoint(spent(term)))
        }
        None => add_strided(sum, &mut term),
    }
    pool::recycle(term);
}

fn add_strided<G: Tangent, D: Dimension>(sum: &mut ArrayRef<G, D>, term: &mut ArrayRef<G, D>) {
    /// From this length, rows are added as slices. A `Zip` is not vectorised along them.
    const LONG_ROW: usize = 8;
    let add = |(sum, term): (&mut G, &mut G)| sum.add_adjoint(spent(term));
    if sum.shape() == term.shape()
        && sum.strides().last() == Some(&1)
        && let (Some(&width @ LONG_ROW..), Some(terms)) = (sum.shape().last(), term.as_slice_mut())
    {
        for (mut row, terms) in sum.rows_mut().into_iter().zip(terms.chunks_exact_mut(width)) {
            row.as_slice_mut().expect("its stride is 1").iter_mut().zip(terms).for_each(add);
        }
    } else if sum.shape() == term.shape() {
        Zip::from(sum).and(term).for_each(|sum, term| add((sum, term)));
    } else {
        sum.iter_mut().zip(term).for_each(add);
    }
}

/// As [`give`], for an argument of `shape` that was broadcast to the shape of `term`.
pub fn give_summed<G: Tangent, D: Rank, E: Dimension>(
    sink: ArraySink<'_, G, D>,
    shape: &D,
    term: Array<G, E>,
) {
    if term.len() != shape.size() {
        add_summed(sink, shape, &term);
        return pool::recycle(term);
    }
    match term.ndim() == shape.ndim() {
        true => give(sink, term.into_dimensionality().expect("the ranks are equal")),
        false => give(sink, from_list(into_list(term))),
    }
}

/// As [`give_summed`], for a term that is needed again.
pub fn add_summed<G: Tangent, D: Rank, E: Dimension>(
    sink: ArraySink<'_, G, D>,
    shape: &D,
    term: &ArrayRef<G, E>,
) {
    let Some(mut sum) = open(sink, shape).filter(|_| !term.is_empty()) else { return };
    if sum.shape() == term.shape() {
        return sum.zip_mut_with(term, |sum, term| sum.add_adjoint(term.clone()));
    }
    let copy = (!term.is_standard_layout()).then(|| pool::copy(term));
    let terms = copy.as_deref().unwrap_or(term).as_slice().expect("its layout is standard");
    let broadcast = Broadcast { small: shape.slice(), large: term.shape() };
    if let Some(sum) = sum.as_slice_mut() {
        broadcast.add_sums(terms, sum);
    } else {
        let mut sums = pool::filled(shape.clone(), G::lazy_zero());
        broadcast.add_sums(terms, sums.as_slice_mut().expect("its layout is standard"));
        add(&mut sum, sums);
    }
    copy.into_iter().for_each(pool::recycle);
}

/// The transpose of [`add_summed`], for an argument of `shape`.
#[inline]
pub fn add_spread<G: Tangent, D: Rank, E: Dimension>(
    sink: ArraySink<'_, G, D>,
    shape: &D,
    term: &ArrayRef<G, E>,
) {
    let Some((mut sum, adds)) = target(sink, shape) else { return };
    let broadcast = Broadcast { small: term.shape(), large: shape.slice() };
    match sum.as_slice_mut().zip(term.as_slice()) {
        Some((sum, term)) => broadcast.give_spread(term, sum, adds),
        None if adds => sum.zip_mut_with(term, |sum, term| sum.add_adjoint(term.clone())),
        None => sum.assign(term),
    }
}

/// The sum of an adjoint's elements.
pub fn total_of<G: Tangent, D: Dimension>(terms: &ArrayRef<G, D>) -> G {
    match terms.as_slice_memory_order() {
        Some(terms) => total(terms),
        None => crate::data::cascade::total(terms.iter().cloned()),
    }
}

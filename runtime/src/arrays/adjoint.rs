//! How a rule reads its seed and adds to its sinks.

use super::{ArraySink, Rank, pool};
use crate::adjoint::cascade::{Cascade, add_pairwise, longest_run_of};
use crate::adjoint::slot::{Sink, Slot};
use crate::data::{Tangent, spent};
use ndarray::iter::Windows;
use ndarray::{Array, ArrayRef, ArrayViewMut, Axis, Dimension, Zip};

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
    let adjoint = sink.open(shape.size())?.view_mut();
    Some(match adjoint.raw_dim() == *shape {
        true => adjoint,
        false => adjoint.into_shape_with_order(shape.clone()).expect("it is a list of that size"),
    })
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
pub fn add<G: Tangent, D: Dimension>(sum: &mut ArrayRef<G, D>, mut term: Array<G, D>) {
    /// From this length, rows are added as slices. A `Zip` is not vectorised along them.
    const LONG_ROW: usize = 8;
    let add = |(sum, term): (&mut G, &mut G)| sum.add_adjoint(spent(term));
    if let (Some(sum), Some(term)) = (sum.as_slice_mut(), term.as_slice_mut()) {
        sum.iter_mut().zip(term).for_each(add);
    } else if sum.shape() == term.shape()
        && sum.strides().last() == Some(&1)
        && let (Some(&width @ LONG_ROW..), Some(terms)) = (sum.shape().last(), term.as_slice_mut())
    {
        for (mut row, terms) in sum.rows_mut().into_iter().zip(terms.chunks_exact_mut(width)) {
            row.as_slice_mut().expect("its stride is 1").iter_mut().zip(terms).for_each(add);
        }
    } else if sum.shape() == term.shape() {
        Zip::from(sum).and(&mut term).for_each(|sum, term| add((sum, term)));
    } else {
        sum.iter_mut().zip(&mut term).for_each(add);
    }
    pool::recycle(term);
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
    let add = |sum: &mut G, term: &G| sum.add_adjoint(term.clone());
    // A bias for rows, columns or channels spans neighbouring axes, and repeats on either side.
    let own = sum.shape().iter().rev().copied().chain(core::iter::repeat(1));
    let pairs = || term.shape().iter().rev().copied().zip(own.clone());
    let repeats = |&(_, own): &(usize, usize)| own == 1;
    let run: usize = pairs().take_while(repeats).map(|(all, _)| all).product();
    let mut outer = pairs().skip_while(repeats).skip_while(|(all, own)| all == own);
    let is_bias = outer.all(|pair| repeats(&pair));
    match (sum.as_slice_mut(), term.as_slice()) {
        (Some(sum), Some(term)) if is_bias && run > 1 => {
            let mut blocks = term.chunks_exact(sum.len() * run);
            add_pairwise(sum, blocks.len(), sum.len(), |_, sum| {
                let runs = blocks.next().unwrap_or_default().chunks_exact(run);
                sum.iter_mut().zip(runs).for_each(|(sum, run)| sum.add_adjoint(total(run)));
            });
        }
        (Some(sum), Some(term)) if is_bias => {
            let mut rows = term.chunks_exact(sum.len());
            add_pairwise(sum, rows.len(), sum.len(), |_, sum| {
                sum.iter_mut()
                    .zip(rows.next().unwrap_or_default())
                    .for_each(|(sum, term)| add(sum, term));
            });
        }
        _ => {
            let mut sum = sum.into_dyn();
            while sum.ndim() < term.ndim() {
                sum.insert_axis_inplace(Axis(0));
            }
            let (term, count) = (term.view().into_dyn(), term.len() / sum.len());
            let mut cascade = Cascade::with_width(count, sum.len());
            for (turn, part) in (0..count).rev().zip(blocks(&term, sum.raw_dim())) {
                sum.zip_mut_with(&part, add);
                cascade.end_turn(turn, Some(&mut *sum));
            }
        }
    }
}

/// As `exact_chunks`, which overflows on a negative stride.
pub fn blocks<G, D: Dimension>(array: &ArrayRef<G, D>, size: D) -> Windows<'_, G, D> {
    array.windows_with_stride(size.clone(), size)
}

/// Summed in lanes, so that one addition need not wait for the last, and in halves, so that a long
/// sum keeps its digits.
pub fn total<G: Tangent>(terms: &[G]) -> G {
    if terms.len() > 8 * longest_run_of::<G>().min(128) {
        let (left, right) = terms.split_at(terms.len() / 2);
        let mut sum = total(left);
        sum.add_adjoint(total(right));
        return sum;
    }
    let (groups, rest) = terms.as_chunks::<8>();
    let mut lanes = <[G; 8]>::lazy_zero();
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(sum, term)| sum.add_adjoint(term.clone()));
    }
    crate::adjoint::transfer::total(lanes.into_iter().chain(rest.iter().cloned()))
}

/// The sum of an adjoint's elements.
pub fn total_of<G: Tangent, D: Dimension>(terms: &ArrayRef<G, D>) -> G {
    match terms.as_slice_memory_order() {
        Some(terms) => total(terms),
        None => crate::adjoint::transfer::total(terms.iter().cloned()),
    }
}

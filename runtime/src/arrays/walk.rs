//! The order in which ndarray visits elements, which is the order of a closure's effects and the
//! layout of its results.

use super::adjoint::{into_list, shaped};
use super::views::axes_of;
use super::{Rank, pool};
use crate::data::Tangent;
use core::cmp::Reverse;
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, Axis, Data, Dimension, IntoDimension, ShapeBuilder,
    StrideShape,
};

/// Row-major order, once some axes have been inverted and all have been permuted.
#[derive(Clone)]
pub struct Walk<D> {
    pub(super) shape: D,
    /// The permutation, and 1 for each inverted axis. `None` if there is neither.
    turns: Option<(D, D)>,
}

impl<D: Rank> Walk<D> {
    pub fn row_major(self) -> Self {
        Walk { turns: None, ..self }
    }

    /// That of `map`: through memory, if that has no gaps.
    pub fn of_map<A>(array: &ArrayRef<A, D>) -> Self {
        let (shape, strides) = (array.raw_dim(), array.strides());
        if array.is_standard_layout() || array.as_slice_memory_order().is_none() {
            return Walk { shape, turns: None };
        }
        let mut axes = Vec::from_iter(0..shape.ndim());
        axes.sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs()));
        let inverted = axes_of(&shape, |axis| usize::from(strides[axis] < 0));
        Walk { turns: Some((axes_of(&shape, |at| axes[at]), inverted)), shape }
    }

    /// That of `fold` and `map_inplace`, which otherwise go along the shortest stride.
    pub fn of_fold<A>(array: &ArrayRef<A, D>) -> Self {
        let long = (0..array.ndim()).rev().filter(|&axis| array.shape()[axis] > 1);
        let stride = |axis: &usize| array.strides()[*axis].unsigned_abs();
        let shortest =
            if array.ndim() == 2 { long.min_by_key(stride) } else { long.rev().min_by_key(stride) };
        let (shape, last) = (array.raw_dim(), array.ndim().saturating_sub(1));
        match shortest.filter(|&axis| axis != last && array.as_slice_memory_order().is_none()) {
            Some(axis) => {
                let mut axes = axes_of(&shape, |at| at);
                (axes[axis], axes[last]) = (last, axis);
                Walk { turns: Some((axes, D::zeros(shape.ndim()))), shape }
            }
            None => Walk::of_map(array),
        }
    }

    /// That of the constructors.
    pub fn of_shape(shape: impl ShapeBuilder<Dim = D>) -> Self {
        Walk::of_map(&Array::from_elem(shape, ()))
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.shape.size()
    }

    /// `array`, turned so that this order is its row-major one.
    #[inline]
    pub(super) fn arrange<S: Data>(&self, mut array: ArrayBase<S, D>) -> ArrayBase<S, D> {
        let Some((axes, inverted)) = &self.turns else { return array };
        invert(&mut array, inverted);
        array.permuted_axes(axes.clone())
    }

    /// The array whose elements, in this order, are `list`.
    #[inline]
    pub(super) fn restore<A>(&self, list: Vec<A>) -> Array<A, D> {
        let Some((axes, inverted)) = &self.turns else {
            return pool::shaped(self.shape.clone(), list);
        };
        let mut inverse = axes.clone();
        (0..axes.ndim()).for_each(|at| inverse[axes[at]] = at);
        let mut array = pool::shaped(self.arranged_shape(), list).permuted_axes(inverse);
        invert(&mut array, inverted);
        array
    }

    /// The elements of a seed in this order. There are none if it is zero.
    #[inline]
    pub(super) fn list<G: Tangent>(&self, seed: Array<G, D>) -> Vec<G> {
        shaped(seed, &self.shape).map_or_else(Vec::new, |seed| into_list(self.arrange(seed)))
    }

    fn arranged_shape(&self) -> D {
        let length = |at: usize| self.shape[self.turns.as_ref().map_or(at, |(axes, _)| axes[at])];
        axes_of(&self.shape, length)
    }

    /// Only for an order that inverts no axis.
    #[inline]
    pub fn indices(&self) -> impl Iterator<Item = D::Pattern> {
        ndarray::indices(self.arranged_shape()).into_iter().map(|seen| {
            let Some((axes, _)) = &self.turns else { return seen };
            let (seen, mut index) = (seen.into_dimension(), axes.clone());
            (0..axes.ndim()).for_each(|at| index[axes[at]] = seen[at]);
            index.into_pattern()
        })
    }
}

fn invert<S: Data, D: Dimension>(array: &mut ArrayBase<S, D>, inverted: &D) {
    let axes = (0..inverted.ndim()).filter(|&axis| inverted[axis] == 1);
    axes.for_each(|axis| array.invert_axis(Axis(axis)));
}

/// An array with this shape and these strides, and nothing in it. A `Zip` of outlines checks the
/// shapes and chooses the order, as that of the arrays would.
pub(super) fn outline<A, D: Rank>(array: &ArrayRef<A, D>) -> ArrayView<'static, (), D> {
    let shape = array.raw_dim();
    let strides = axes_of(&shape, |axis| array.strides()[axis].cast_unsigned());
    outline_of(shape.strides(strides))
}

pub(super) fn outline_of<D: Dimension>(
    layout: impl Into<StrideShape<D>>,
) -> ArrayView<'static, (), D> {
    ArrayView::from_shape(layout, &[(); isize::MAX.cast_unsigned()])
        .expect("an array has that layout")
}

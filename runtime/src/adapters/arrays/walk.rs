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
    /// Those of a result, if they are given. The order says nothing of an axis of length 1, whose
    /// stride decides the layout of a product.
    strides: Option<D>,
}

impl<D: Rank> Walk<D> {
    #[inline]
    pub(super) fn row_major(shape: D) -> Self {
        Walk { shape, turns: None, strides: None }
    }

    pub(super) fn permuted(axes: D, shape: D) -> Self {
        Walk { turns: Some((axes, D::zeros(shape.ndim()))), shape, strides: None }
    }

    /// From the lowest address to the highest.
    #[inline]
    pub(super) fn of_memory<A>(array: &ArrayRef<A, D>) -> Self {
        let (shape, strides) = (array.raw_dim(), array.strides());
        if array.is_standard_layout() {
            return Walk::row_major(shape);
        }
        let mut axes = axes_of(&shape, |at| at);
        axes.slice_mut().sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs()));
        let inverted = axes_of(&shape, |axis| usize::from(strides[axis] < 0));
        Walk { turns: Some((axes, inverted)), shape, strides: None }
    }

    /// That of `map`: through memory, if that has no gaps.
    pub fn of_map<A>(array: &ArrayRef<A, D>) -> Self {
        if has_default_strides(array) || array.is_empty() || array.as_slice_memory_order().is_none()
        {
            return Walk::row_major(array.raw_dim());
        }
        Walk { strides: Some(strides_of(array)), ..Walk::of_memory(array) }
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
                Walk::permuted(axes, shape)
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

    #[inline]
    pub(super) fn is_turned(&self) -> bool {
        self.turns.is_some()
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

    /// As `restore`, with the very strides that ndarray gives its results.
    #[inline]
    pub(super) fn results<A>(&self, list: Vec<A>) -> Array<A, D> {
        let Some(strides) = self.strides.clone() else { return self.restore(list) };
        Array::from_shape_vec(self.shape.clone().strides(strides), list)
            .expect("an array has that layout")
    }

    /// Makes this the order of an adjoint's elements in memory.
    #[inline]
    pub(super) fn lay_out<G: Tangent>(&self, adjoint: &mut Array<G, D>) {
        let is_laid_out = match self.turns {
            None => adjoint.is_standard_layout(),
            _ => {
                adjoint.raw_dim() == self.shape && self.arrange(adjoint.view()).is_standard_layout()
            }
        };
        if !is_laid_out {
            let mut list = self.list(core::mem::replace(adjoint, Array::lazy_zero()));
            list.resize_with(self.count(), G::lazy_zero);
            *adjoint = self.restore(list);
        }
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

    /// One of [`Self::indices`].
    #[inline]
    pub fn index_at(&self, mut turn: usize) -> D::Pattern {
        let mut index = self.shape.clone();
        for at in (0..index.ndim()).rev() {
            let axis = self.turns.as_ref().map_or(at, |(axes, _)| axes[at]);
            (index[axis], turn) = (turn % self.shape[axis], turn / self.shape[axis]);
        }
        index.into_pattern()
    }

    /// The positions of each two neighbours along `axis`. Only for an order that inverts no axis.
    pub fn neighbours(&self, axis: Axis) -> impl Iterator<Item = (usize, usize)> + use<D> {
        let layout = self.restore(vec![(); self.count()]);
        let step = layout.stride_of(axis).unsigned_abs().max(1);
        let block = (step * layout.len_of(axis)).max(1);
        let later = (0..self.count()).step_by(block).flat_map(move |at| at + step..at + block);
        later.map(move |at| (at - step, at))
    }
}

fn invert<S: Data, D: Dimension>(array: &mut ArrayBase<S, D>, inverted: &D) {
    let axes = (0..inverted.ndim()).filter(|&axis| inverted[axis] == 1);
    axes.for_each(|axis| array.invert_axis(Axis(axis)));
}

/// Whether it is row-major, also by the strides of its axes of length 1.
#[inline]
pub(super) fn has_default_strides<A, D: Dimension>(array: &ArrayRef<A, D>) -> bool {
    let next = |size: usize, (&length, &stride): (&usize, &isize)| {
        (stride.cast_unsigned() == size).then_some(size * length)
    };
    array.shape().iter().zip(array.strides()).rev().try_fold(1, next).is_some()
}

pub(super) fn strides_of<A, D: Dimension>(array: &ArrayRef<A, D>) -> D {
    axes_of(&array.raw_dim(), |axis| array.strides()[axis].cast_unsigned())
}

/// An array with a shape and strides, and nothing in it.
pub type Outline<D> = ArrayView<'static, (), D>;

pub(super) fn outline<A, D: Dimension>(array: &ArrayRef<A, D>) -> Outline<D> {
    outline_of(array.raw_dim().strides(strides_of(array)))
}

pub(super) fn outline_of<D: Dimension>(layout: impl Into<StrideShape<D>>) -> Outline<D> {
    ArrayView::from_shape(layout, &[(); isize::MAX.cast_unsigned()])
        .expect("an array has that layout")
}

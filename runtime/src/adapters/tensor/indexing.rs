//! Reading and adding by index.

use super::arguments::{AxisIndex, Indices, checked, resolve};
use super::flat::{Buffer, Flat, dim};
use super::index_map::IndexMap;
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::data::cascade::Cascade;
use ndarray::{Array, ArrayViewD, ArrayViewMutD, Axis, DimAdd, Dimension, IxDyn};

primitive! {
    /// The slices of `x` at `indices` along `axis`, which the axes of `indices` replace.
    ///
    /// Repeated indices add their gradients. With `grad_into`, the time does not depend on the
    /// length of that axis, since only the gathered slices are touched.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let table = array![[0.0, 0.5], [1.0, 1.5], [2.0, 2.5]];
    /// assert_eq!(pullback::tensor::gather(&table, 0, [2, 0]), array![[2.0, 2.5], [0.0, 0.5]]);
    /// ```
    pub fn gather<F: Real, D, E, O>(
        x: impl Tensor<Elem = F, Dim = D>,
        axis: impl AxisIndex,
        indices: impl Indices<Dim = E>,
    ) -> Array<F, O> where [D::Smaller: DimAdd<E, Output = O>] {
        value(y) {
            let (x, indices) = (x.as_array().view().into_dyn(), indices.as_indices());
            let axis = resolve(axis.number(), x.shape());
            let list = checked(&indices, x.shape()[axis], "slices along the axis").into_owned();
            let shape = [&x.shape()[..axis], indices.shape(), &x.shape()[axis + 1..]].concat();
            let slices = Slices { map: IndexMap::along(x.shape(), axis, list.clone()), axis, list };
            let y = slices.read(x).shaped(dim(&shape));
        }
        save(call) { let slices = call.tape.own(slices); }
        pullback(seed => dx, (), ()) {
            if let Some(dx) = dx.view() {
                slices.add(seed, dx);
            }
        }
        push(tx, (), ()) { slices.map.gather(tx, F::zero()) }
    }
}

/// A table in some other layout is visited in place, since a copy would touch all of it.
struct Slices {
    map: IndexMap,
    axis: usize,
    list: Vec<usize>,
}

impl Slices {
    fn read<F: Real>(&self, x: ArrayViewD<F>) -> Buffer<F> {
        if let Some(x) = x.as_slice() {
            return self.map.gather(x, F::zero());
        }
        let (axis, shape) = (Axis(self.axis), IxDyn(&self.map.shape));
        let mut y = Buffer::scratch(shape.size()).shaped(shape);
        for (mut slice, &at) in y.axis_iter_mut(axis).zip(&self.list) {
            slice.assign(&x.index_axis(axis, at));
        }
        Flat::of(y).into_buffer()
    }

    fn add<F: Real>(&self, y: Buffer<F>, mut x: ArrayViewMutD<F>) {
        if let Some(x) = x.as_slice_mut() {
            return self.map.scatter(&y, x);
        }
        let (axis, y) = (Axis(self.axis), y.shaped(IxDyn(&self.map.shape)));
        let mut cascade = Cascade::with_width(self.list.len(), y.len() / self.list.len().max(1));
        for (turn, (slice, &at)) in y.axis_iter(axis).zip(&self.list).enumerate().rev() {
            x.index_axis_mut(axis, at).zip_mut_with(&slice, |sum, &term| *sum += term);
            cascade.end_turn(turn, Some(&mut *x));
        }
    }
}

primitive! {
    /// Row `k` of the result, which has `count` rows, is the sum of the rows of `x` whose entry in
    /// `segments` is `k`. Those need not be sorted.
    pub fn segment_sum<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        segments: impl Indices,
        count: usize,
    ) -> Array<F, D> {
        value(y) {
            let (x, segments) = (Flat::of(x), segments.as_indices());
            assert!(
                segments.ndim() == 1 && x.shape().starts_with(segments.shape()),
                "segments of shape {:?} do not fit the rows of shape {:?}",
                segments.shape(),
                x.shape()
            );
            let mut shape = x.dim();
            shape[0] = count;
            let rows = checked(&segments, count, "segments").into_owned();
            let map = IndexMap::along(shape.slice(), 0, rows);
            let y = map.scattered(&x).shaped(shape);
        }
        save(call) { let map = call.tape.own(map); }
        pullback(seed => dx, (), ()) { dx.give(|| map.gather(&seed, F::zero())) }
        push(tx, (), ()) { map.scattered(tx) }
    }
}

/// Adds a last axis of length `classes`, which has 1 at the index and 0 elsewhere.
#[track_caller]
pub fn one_hot<F: Real, D: Dimension>(
    indices: impl Indices<Dim = D>,
    classes: usize,
) -> Array<F, D::Larger> {
    let indices = indices.as_indices();
    let mut y = Buffer::zeros(indices.len() * classes);
    for (row, class) in checked(&indices, classes, "classes").iter().enumerate() {
        y[row * classes + class] = F::one();
    }
    y.shaped(dim(&[indices.shape(), &[classes]].concat()))
}

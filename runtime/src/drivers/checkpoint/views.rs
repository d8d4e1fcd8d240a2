//! A copy of a view that ndarray walks as it does the view: its axes have the same order and
//! directions, and there is a gap, if only of one element, wherever the view has one.

use super::copies::Repeatable;
use core::panic::RefUnwindSafe;
use ndarray::{ArrayRef, ArrayView, ArrayViewMut, Dimension, ShapeBuilder, Slice};

pub struct KeptView<A, D> {
    elements: Vec<A>,
    shape: D,
    strides: D,
}

const FITS: &str = "there is an element for each stride";

/// The least strides of that kind, and the number of elements that they span.
fn closed_up<A, D: Dimension>(view: &ArrayRef<A, D>) -> (D, usize) {
    let mut axes = Vec::from_iter(view.axes());
    axes.sort_by_key(|axis| axis.stride.unsigned_abs());
    // The stride of an axis that follows with no gap, in the view and in the copy.
    let (mut strides, mut next, mut next_here, mut span) = (view.raw_dim(), 1, 1, 1);
    for axis in axes {
        let stride = axis.stride.unsigned_abs();
        let moves = axis.len > 1 && stride > 0;
        let here = match stride {
            _ if stride == next => next_here,
            _ if stride < next && !moves => stride.min(next_here),
            _ => next_here + 1,
        };
        strides[axis.axis.index()] = if axis.stride < 0 { here.wrapping_neg() } else { here };
        if moves {
            (next, next_here) = (stride * axis.len, here * axis.len);
            span += here * (axis.len - 1);
        }
    }
    (strides, span)
}

#[diagnostic::do_not_recommend]
impl<A: Clone + RefUnwindSafe, D: Dimension> Repeatable for ArrayRef<A, D> {
    type Kept = KeptView<A, D>;
    type Shared<'a>
        = ArrayView<'a, A, D>
    where
        Self: 'a;
    type Mutable<'a>
        = ArrayViewMut<'a, A, D>
    where
        Self: 'a;

    fn kept_copy(&self) -> KeptView<A, D> {
        let shape = self.raw_dim();
        let Some(first) = self.first() else {
            return KeptView { elements: Vec::new(), strides: D::zeros(shape.ndim()), shape };
        };
        let (strides, span) = closed_up(self);
        let mut elements = vec![first.clone(); span];
        // A broadcast axis has one element to write.
        let distinct = self.slice_each_axis(|it| match it.stride {
            0 => Slice::from(..1),
            _ => Slice::from(..),
        });
        let layout = distinct.raw_dim().strides(strides.clone());
        ArrayViewMut::from_shape(layout, &mut elements).expect(FITS).assign(&distinct);
        KeptView { elements, shape, strides }
    }

    fn lend_kept(kept: &KeptView<A, D>) -> ArrayView<'_, A, D> {
        let layout = kept.shape.clone().strides(kept.strides.clone());
        ArrayView::from_shape(layout, &kept.elements).expect(FITS)
    }

    fn lend_kept_mut(kept: &mut KeptView<A, D>) -> ArrayViewMut<'_, A, D> {
        let layout = kept.shape.clone().strides(kept.strides.clone());
        ArrayViewMut::from_shape(layout, &mut kept.elements).expect(FITS)
    }
}

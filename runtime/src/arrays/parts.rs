//! Rows, lanes, windows and chunks: sequences of views that lie on a grid.

use super::Rank;
use super::backs::{Of, Seed};
use super::data::unravel;
use super::headers::{Erased, erased};
use super::views::{Itself, Loan, Viewed, axes_of, lent, viewed};
use super::walk::Walk;
use crate::adjoint::part::Part;
use crate::adjoint::probe::Probe;
use crate::adjoint::transfer::Carry;
use crate::data::{Differentiable, Shape, Tangent, TangentOf, fits, not_a_number};
use crate::rules::call::{Call, Reads, Writes};
use crate::rules::iterators::Advances;
use ndarray::iter::{
    AxisChunksIter, AxisChunksIterMut, AxisIter, AxisIterMut, AxisWindows, ExactChunks,
    ExactChunksMut, Lanes, LanesMut, Windows,
};
use ndarray::{Array, ArrayRef, Axis, IntoDimension, Ix1, RemoveAxis, Slice};

/// Blocks of `size` at every `step`, in row-major order. The array may cut the last ones short.
#[derive(Clone)]
struct Grid<D> {
    size: D,
    step: D,
    counts: D,
}

impl<D: Rank> Grid<D> {
    /// Only whole blocks.
    fn of(shape: &D, size: D, step: D) -> Self {
        let count = |at: usize| {
            shape[at].checked_sub(size[at]).map_or(0, |rest| rest / step[at].max(1) + 1)
        };
        Grid { counts: axes_of(shape, count), size, step }
    }

    /// Its blocks are whole in every axis but one.
    fn along(shape: &D, axis: Axis, size: usize, step: usize) -> Self {
        let only = |value: usize| axes_of(shape, |at| if at == axis.0 { value } else { shape[at] });
        Grid::of(shape, only(size), only(step))
    }

    /// The last may be short.
    fn chunks(shape: &D, axis: Axis, size: usize) -> Self {
        let mut grid = Grid::along(shape, axis, size, size);
        grid.counts[axis.0] = shape[axis.0].div_ceil(size);
        grid
    }

    fn lanes(shape: &D, axis: Axis) -> Self {
        let size = axes_of(shape, |at| if at == axis.0 { shape[at] } else { 1 });
        Grid::of(shape, size.clone(), size)
    }
}

/// The adjoint of such a sequence. An item is selected when it is asked for.
pub struct Parts<G: 'static, D, E> {
    whole: Erased<G, D>,
    grid: Grid<D>,
    axis: Axis,
    /// Takes out the axes that an item lacks.
    finish: fn(Erased<G, D>, Axis) -> Erased<G, E>,
    item: Option<(usize, Erased<G, E>)>,
}

impl<G, D: Rank, E: Rank> Part<usize> for Parts<G, D, E> {
    type Part = ArrayRef<G, E>;

    #[inline]
    fn part(&mut self, at: usize) -> &mut ArrayRef<G, E> {
        self.item.take_if(|(known, _)| *known != at);
        let select = || {
            let Grid { size, step, counts } = &self.grid;
            let (index, mut block) = (unravel(at, counts.clone()), erased(&mut self.whole));
            block.slice_each_axis_inplace(|it| {
                let start = index[it.axis.0] * step[it.axis.0];
                Slice::from(start..it.len.min(start.saturating_add(size[it.axis.0])))
            });
            (at, (self.finish)(block, self.axis))
        };
        &mut self.item.get_or_insert_with(select).1
    }
}

impl<G: Tangent, D: Rank, E: Rank> Carry<Vec<Array<G, E>>> for Parts<G, D, E> {
    fn carry(&mut self, items: Vec<Array<G, E>>) {
        items.into_iter().enumerate().for_each(|(at, item)| self.part(at).carry(item));
    }

    fn fetch(&mut self, _: Vec<Array<G, E>>) -> Vec<Array<G, E>> {
        (0..self.grid.counts.size()).map(|at| super::pool::copy(self.part(at))).collect()
    }
}

fn block<G, D>(block: Erased<G, D>, _: Axis) -> Erased<G, D> {
    block
}

fn section<G, D: RemoveAxis>(block: Erased<G, D>, axis: Axis) -> Erased<G, D::Smaller> {
    block.index_axis_move(axis, 0)
}

fn lane<G, D: Rank>(mut block: Erased<G, D>, axis: Axis) -> Erased<G, Ix1> {
    erased(&mut block.lanes_mut(axis).into_iter().next().expect("the block is one lane"))
}

type Items<'t, A, D, E> = Viewed<'t, Vec<Seed<A, E>>, Of<A, D>, Parts<TangentOf<A>, D, E>>;
type ItemsMut<'t, A, D, E> = Loan<'t, Of<A, D>, Parts<TangentOf<A>, D, E>>;

fn last<D: Rank>(shape: &D) -> Axis {
    Axis(shape.ndim().saturating_sub(1))
}

/// Each entry ends with the grid of its items, the way to finish one, and the axis for that.
macro_rules! producers {
    ($Rules:ident<$This:ty, $Mode:ty> -> $Back:ident by $record:ident($whole:expr) {$(
        $twin:ident = $method:ident($($argument:ident: $Argument:ty $(=> $convert:ident)?),*)
            -> $Producer:ty, of $E:ty, where [$($bounds:tt)*]
            |$shape:ident| $grid:expr, $finish:ident, $axis:expr;
    )*}) => {
        extension! {
            $Rules<A: Differentiable, D: Rank> for ArrayRef<A, D> {$(
                fn $twin['t](self: $This, $($argument: $Argument,)* call: Call<'t, $Mode>)
                    -> ($Producer, $Back<'t, A, D, $E>) where [$($bounds)*]
                {
                    $($(let $argument = $argument.$convert();)?)*
                    let ($shape, whole) = (&self.raw_dim(), $whole(&*self));
                    let items = self.$method($(Clone::clone(&$argument)),*);
                    let (axis, grid) = ($axis, call.tape.own($grid));
                    let parts = move |whole| {
                        Itself(Parts { whole, grid: grid.clone(), axis, finish: $finish, item: None })
                    };
                    (items, $record(whole, call.tape, parts))
                }
            )*}
        }
    };
}

producers!(Producers<&Self, Reads> -> Items by viewed(|it: &ArrayRef<A, D>| it.raw_dim()) {
    differentiable_rows = rows() -> Lanes<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, last(shape)), lane, last(shape);
    differentiable_columns = columns() -> Lanes<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, Axis(0)), lane, Axis(0);
    differentiable_lanes = lanes(axis: Axis) -> Lanes<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, axis), lane, axis;
    differentiable_outer_iter = outer_iter() -> AxisIter<'_, A, D::Smaller>, of D::Smaller, where [D: RemoveAxis]
        |shape| Grid::along(shape, Axis(0), 1, 1), section, Axis(0);
    differentiable_axis_iter = axis_iter(axis: Axis) -> AxisIter<'_, A, D::Smaller>, of D::Smaller, where [D: RemoveAxis]
        |shape| Grid::along(shape, axis, 1, 1), section, axis;
    differentiable_axis_chunks_iter = axis_chunks_iter(axis: Axis, size: usize) -> AxisChunksIter<'_, A, D>, of D, where []
        |shape| Grid::chunks(shape, axis, size), block, axis;
    differentiable_exact_chunks = exact_chunks(size: impl IntoDimension<Dim = D> => into_dimension)
        -> ExactChunks<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size.clone(), size), block, Axis(0);
    differentiable_windows = windows(size: impl IntoDimension<Dim = D> => into_dimension)
        -> Windows<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size, axes_of(shape, |_| 1)), block, Axis(0);
    differentiable_windows_with_stride = windows_with_stride(
        size: impl IntoDimension<Dim = D> => into_dimension,
        step: impl IntoDimension<Dim = D> => into_dimension
    ) -> Windows<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size, step), block, Axis(0);
    differentiable_axis_windows = axis_windows(axis: Axis, size: usize) -> AxisWindows<'_, A, D>, of D, where []
        |shape| Grid::along(shape, axis, size, 1), block, axis;
    differentiable_axis_windows_with_stride = axis_windows_with_stride(axis: Axis, size: usize, step: usize)
        -> AxisWindows<'_, A, D>, of D, where []
        |shape| Grid::along(shape, axis, size, step), block, axis;
});

producers!(MutableProducers<&mut Self, Writes> -> ItemsMut by lent(Walk::of_memory) {
    differentiable_rows_mut = rows_mut() -> LanesMut<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, last(shape)), lane, last(shape);
    differentiable_columns_mut = columns_mut() -> LanesMut<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, Axis(0)), lane, Axis(0);
    differentiable_lanes_mut = lanes_mut(axis: Axis) -> LanesMut<'_, A, D::Smaller>, of Ix1, where []
        |shape| Grid::lanes(shape, axis), lane, axis;
    differentiable_outer_iter_mut = outer_iter_mut() -> AxisIterMut<'_, A, D::Smaller>, of D::Smaller, where [D: RemoveAxis]
        |shape| Grid::along(shape, Axis(0), 1, 1), section, Axis(0);
    differentiable_axis_iter_mut = axis_iter_mut(axis: Axis) -> AxisIterMut<'_, A, D::Smaller>, of D::Smaller, where [D: RemoveAxis]
        |shape| Grid::along(shape, axis, 1, 1), section, axis;
    differentiable_axis_chunks_iter_mut = axis_chunks_iter_mut(axis: Axis, size: usize) -> AxisChunksIterMut<'_, A, D>, of D, where []
        |shape| Grid::chunks(shape, axis, size), block, axis;
    differentiable_exact_chunks_mut = exact_chunks_mut(size: impl IntoDimension<Dim = D> => into_dimension)
        -> ExactChunksMut<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size.clone(), size), block, Axis(0);
});

/// Where a sequence of shared views cannot be a place, it is a list of arrays.
macro_rules! as_values {
    ($($Producer:ident of $E:ty),*) => {$(
        impl<A: Differentiable, D: Rank> Differentiable for $Producer<'_, A, D> {
            type Tangent = Vec<Seed<A, $E>>;
            not_a_number!();

            fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                self.clone().into_iter().map(|item| item.filled_tangent(entry)).collect()
            }

            fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
                fits(&Vec::from_iter(self.clone()), tangent)
            }

            fn shape_of_floats(&self) -> Shape {
                Vec::from_iter(self.clone()).shape_of_floats()
            }

            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                self.clone().into_iter().for_each(|item| item.visit_floats(visitor));
            }
        }
    )*};
}

as_values!(Lanes of Ix1, AxisIter of D, AxisChunksIter of D, ExactChunks of D, Windows of D);

/// These are iterators, whose items would be misnumbered after a `&mut` had advanced them.
macro_rules! advancing {
    ($($Iterator:ident),*) => {$(
        impl<A, D> Probe<$Iterator<'_, A, D>> {
            pub fn traversal(self) -> Advances {
                Advances
            }
        }
    )*};
}

advancing!(AxisIter, AxisIterMut, AxisChunksIter, AxisChunksIterMut);

//! Rows, lanes, windows and chunks: sequences of views that lie on a grid.

use super::Rank;
use super::backs::Seed;
use super::data::unravel;
use super::headers::{Erased, Select, select_block};
use super::selections::Itself;
use super::views::{Borrowed, Selected, axes_of, borrowed, viewed};
use super::walk::Walk;
use crate::adapters::standard::iterators::Advances;
use crate::data::part::Part;
use crate::data::{Differentiable, Shape, Tangent, TangentOf, fits, not_a_number};
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::transfer::Carry;
use crate::linear::twins::call::{Call, Reads, Writes};
use ndarray::iter::{
    AxisChunksIter, AxisChunksIterMut, AxisIter, AxisIterMut, AxisWindows, ExactChunks,
    ExactChunksMut, Lanes, LanesMut, Windows,
};
use ndarray::{Array, ArrayRef, Axis, IntoDimension, Ix1, RemoveAxis};

/// Blocks of `size` at every `step`, in row-major order. The array may cut the last ones short.
#[derive(Clone)]
pub struct Grid<D> {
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

/// Selects the blocks of a grid. Each keeps these of its axes.
pub struct Blocks<'t, D, E>(&'t (Grid<D>, E));

impl<D, E> Clone for Blocks<'_, D, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, E> Copy for Blocks<'_, D, E> {}

impl<G, D: Rank, E: Rank> Select<G, D, Itself<Parts<G, D, E>>> for Blocks<'_, D, E> {
    fn select(self, whole: Erased<G, D>) -> Itself<Parts<G, D, E>> {
        let (grid, axes) = self.0.clone();
        Itself(Parts { whole, grid, axes, item: None, at: usize::MAX })
    }
}

/// The adjoint of such a sequence. An item is selected when it is asked for.
pub struct Parts<G: 'static, D, E> {
    whole: Erased<G, D>,
    grid: Grid<D>,
    axes: E,
    /// The latest to be asked for, and its number.
    item: Option<Erased<G, E>>,
    at: usize,
}

impl<G, D: Rank, E: Rank> Parts<G, D, E> {
    #[inline]
    fn select(&mut self, at: usize) {
        let Grid { size, step, counts } = &self.grid;
        let mut start = unravel(at, counts.clone());
        (0..start.ndim()).for_each(|axis| start[axis] *= step[axis]);
        select_block(&mut self.item, &mut self.whole, start, size, &self.axes);
        self.at = at;
    }
}

impl<G, D: Rank, E: Rank> Part<usize> for Parts<G, D, E> {
    type Part = ArrayRef<G, E>;

    #[inline(always)]
    fn part(&mut self, at: usize) -> &mut ArrayRef<G, E> {
        if self.at != at {
            self.select(at);
        }
        self.item.as_mut().expect("it has been selected")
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

fn block_axes<D: Rank>(shape: &D, _: Axis) -> D {
    axes_of(shape, |at| at)
}

fn section<D: Rank + RemoveAxis>(shape: &D, axis: Axis) -> D::Smaller {
    block_axes(shape, axis).remove_axis(axis)
}

fn lane<D>(_: &D, axis: Axis) -> Ix1 {
    Ix1(axis.0)
}

type Header<A, D, E> = Itself<Parts<TangentOf<A>, D, E>>;
type Items<'t, A, D, E> =
    Selected<'t, Vec<Seed<A, E>>, TangentOf<A>, D, Header<A, D, E>, Blocks<'t, D, E>>;
type ItemsMut<'t, A, D, E> = Borrowed<'t, TangentOf<A>, D, Header<A, D, E>, Blocks<'t, D, E>>;

fn last<D: Rank>(shape: &D) -> Axis {
    Axis(shape.ndim().saturating_sub(1))
}

/// Each entry ends with the grid of its items, and the axes that one keeps, by a function and its axis.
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
                    let axes = $finish($shape, $axis);
                    (items, $record(whole, call.tape, Blocks(call.tape.own(($grid, axes)))))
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
        |shape| Grid::chunks(shape, axis, size), block_axes, axis;
    differentiable_exact_chunks = exact_chunks(size: impl IntoDimension<Dim = D> => into_dimension)
        -> ExactChunks<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size.clone(), size), block_axes, Axis(0);
    differentiable_windows = windows(size: impl IntoDimension<Dim = D> => into_dimension)
        -> Windows<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size, axes_of(shape, |_| 1)), block_axes, Axis(0);
    differentiable_windows_with_stride = windows_with_stride(
        size: impl IntoDimension<Dim = D> => into_dimension,
        step: impl IntoDimension<Dim = D> => into_dimension
    ) -> Windows<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size, step), block_axes, Axis(0);
    differentiable_axis_windows = axis_windows(axis: Axis, size: usize) -> AxisWindows<'_, A, D>, of D, where []
        |shape| Grid::along(shape, axis, size, 1), block_axes, axis;
    differentiable_axis_windows_with_stride = axis_windows_with_stride(axis: Axis, size: usize, step: usize)
        -> AxisWindows<'_, A, D>, of D, where []
        |shape| Grid::along(shape, axis, size, step), block_axes, axis;
});

producers!(MutableProducers<&mut Self, Writes> -> ItemsMut by borrowed(Walk::of_memory) {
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
        |shape| Grid::chunks(shape, axis, size), block_axes, axis;
    differentiable_exact_chunks_mut = exact_chunks_mut(size: impl IntoDimension<Dim = D> => into_dimension)
        -> ExactChunksMut<'_, A, D>, of D, where []
        |shape| Grid::of(shape, size.clone(), size), block_axes, Axis(0);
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

//! The order in which a `Zip` visits elements, and the methods that ndarray builds on it.

use super::Rank;
use super::views::axes_of;
use super::walk::{Outline, Walk, outline, outline_of};
use crate::linear::twins::position::Position;
use core::iter::Chain;
use ndarray::{ArrayRef, Axis, Dimension, NdProducer, ShapeBuilder, Slice, Zip};

/// The layouts of a `Zip`'s producers so far, which vote for row-major or column-major order.
pub struct Votes<D> {
    first: Outline<D>,
    /// Whether all are contiguous in row-major order, and in column-major order.
    contiguous: [bool; 2],
    for_rows: i32,
}

impl<D: Dimension> Votes<D> {
    #[inline]
    fn of(first: Outline<D>) -> Self {
        Votes { first: first.clone(), contiguous: [true; 2], for_rows: 0 }.with(&first)
    }

    #[inline]
    fn with(mut self, part: &ArrayRef<(), D>) -> Self {
        let is_inner = |axis: usize| part.shape()[axis] > 1 && part.strides()[axis] == 1;
        let [rows, columns] = [part.view(), part.t()].map(|it| it.is_standard_layout());
        self.contiguous = [self.contiguous[0] && rows, self.contiguous[1] && columns];
        self.for_rows += match rows || columns {
            true => 2 * (i32::from(rows) - i32::from(columns)),
            false if is_inner(0) => -1,
            false => i32::from(is_inner(part.ndim() - 1)),
        };
        self
    }

    /// Indices lie nowhere in memory.
    #[inline]
    pub fn indexed(self) -> Self {
        Votes { contiguous: [false; 2], ..self }
    }

    #[inline]
    #[track_caller]
    pub fn and(self, part: Outline<D>) -> Self {
        if part.shape() != self.first.shape() {
            let _panics = Zip::from(&self.first).and(&part);
        }
        self.with(&part)
    }

    #[inline]
    #[track_caller]
    pub fn and_broadcast<E: Dimension>(self, part: Outline<E>) -> Self {
        let part = broadcast(&part, &self.first);
        self.with(&part)
    }

    #[inline]
    fn favour_columns(&self) -> bool {
        !self.contiguous[0] && (self.contiguous[1] || self.for_rows < 0)
    }
}

impl<D: Rank> Votes<D> {
    #[inline]
    pub fn walk(self) -> Walk<D> {
        self.walk_of(self.first.raw_dim())
    }

    #[inline]
    fn walk_of(&self, shape: D) -> Walk<D> {
        match self.favour_columns() && shape.ndim() > 1 {
            true => Walk::permuted(super::views::reversed_axes(&shape), shape),
            false => Walk::row_major(shape),
        }
    }
}

#[track_caller]
fn broadcast<D: Dimension, E: Dimension>(part: &Outline<E>, to: &Outline<D>) -> Outline<D> {
    let Some(part) = part.broadcast(to.raw_dim()) else {
        let _panics = Zip::from(to).and_broadcast(part);
        unreachable!("ndarray refuses these shapes");
    };
    outline(&part)
}

impl<D: Rank> Walk<D> {
    #[inline]
    pub fn of_zip(first: Outline<D>) -> Votes<D> {
        Votes::of(first)
    }

    /// That of `zip_mut_with`, which zips rows unless it can go through the memory of both.
    #[track_caller]
    pub(super) fn of_update<A, E: Dimension>(array: &ArrayRef<A, D>, other: Outline<E>) -> Self {
        if other.ndim() == 0 {
            return Walk::of_fold(array);
        }
        let (own, shape) = (outline(array), array.raw_dim());
        let is_whole = other.shape() == own.shape();
        let other = broadcast(&other, &own);
        let is_alike =
            |axis: usize| shape[axis] <= 1 || own.strides()[axis] == other.strides()[axis];
        if is_whole && (0..shape.ndim()).all(is_alike) && array.as_slice_memory_order().is_some() {
            return Walk::of_memory(array);
        }
        let [own, other] = [own, other].map(|it| outline_of_parts(&it.rows()));
        let last = shape.ndim() - 1;
        match last > 1 && Votes::of(own).with(&other).favour_columns() {
            true => {
                let axes = axes_of(&shape, |at| if at == last { last } else { last - 1 - at });
                Walk::permuted(axes, shape)
            }
            false => Walk::row_major(shape),
        }
    }

    /// That of `accumulate_axis_inplace`, which zips all but the last with all but the first.
    #[track_caller]
    pub(super) fn of_accumulation<A>(array: &ArrayRef<A, D>, axis: Axis) -> Self {
        let later = array.slice_axis(axis, Slice::from(array.len_of(axis).min(1)..));
        Votes::of(outline(&later)).walk_of(array.raw_dim())
    }

    /// For the parts of arrays, in a `Zip` with this order.
    #[inline]
    pub fn reordering(&self) -> Reordering {
        let mut lengths = [0; 32];
        let long = self.shape.slice().iter().filter(|&&length| length > 1 && self.is_turned());
        for (at, &length) in long.enumerate() {
            lengths[at] = u32::try_from(length).expect("so many parts fit in no memory");
        }
        Reordering(lengths)
    }
}

/// That of `map_axis`, which makes no `Zip` of empty lanes.
#[track_caller]
pub(super) fn walk_of_lanes<A, D: Rank>(array: &ArrayRef<A, D>, axis: Axis) -> Walk<D::Smaller> {
    let lanes = outline_of_parts(&array.lanes(axis));
    match array.len_of(axis) {
        0 => Walk::row_major(lanes.raw_dim()),
        _ => Votes::of(lanes).walk(),
    }
}

/// The distance between two items of a producer.
pub trait Stride {
    fn in_memory(self) -> usize;
}

impl Stride for isize {
    fn in_memory(self) -> usize {
        self.cast_unsigned()
    }
}

/// That of `indices`.
impl Stride for usize {
    fn in_memory(self) -> usize {
        0
    }
}

pub(super) fn outline_of_parts<P: NdProducer<Stride: Stride>>(parts: &P) -> Outline<P::Dim> {
    let shape = parts.raw_dim();
    let strides = axes_of(&shape, |axis| parts.stride_of(Axis(axis)).in_memory());
    outline_of(shape.strides(strides))
}

/// Leads from column-major order to row-major order, by the lengths of the axes that have more
/// than one item. With none it changes nothing. Unlike a shape, it is always `Copy`.
#[derive(Clone, Copy)]
pub struct Reordering([u32; 32]);

impl Reordering {
    /// Where the item of this turn is in row-major order.
    #[inline]
    pub fn position(&self, mut turn: usize) -> usize {
        let mut position = 0;
        for length in self.0.iter().map(|&it| it as usize).take_while(|&it| it > 0) {
            (position, turn) = (position * length + turn % length, turn / length);
        }
        position + turn
    }

    #[inline]
    pub(super) fn apply<I: Iterator>(self, mut items: I) -> Reordered<I> {
        let mut moved = Vec::new();
        if self.0[0] > 0 {
            let mut all = Vec::from_iter(items.by_ref().map(Some));
            moved.extend((0..all.len()).filter_map(|turn| all[self.position(turn)].take()));
        }
        moved.into_iter().chain(items)
    }
}

pub type Reordered<I> = Chain<std::vec::IntoIter<<I as Iterator>::Item>, I>;

impl Position for Reordering {
    type Key = Self;

    #[inline]
    fn key(&self) -> Self {
        *self
    }
}

//! The ways to spell axes and indices.

use core::ops::RangeFull;
use ndarray::{ArrayBase, ArrayRef, ArrayView, Axis, Data, Dimension, Ix1};

/// One axis: an [`Axis`], or an `i32`, `isize` or `usize`. A negative one counts from the end.
pub trait AxisIndex: Copy {
    #[doc(hidden)]
    fn number(self) -> i128;
}

/// A set of axes: `..` for all, one [`AxisIndex`], or an array, a slice or a `Vec` of them.
pub trait Axes {
    #[doc(hidden)]
    fn numbers(&self, rank: usize) -> impl Iterator<Item = i128>;
}

macro_rules! single {
    ($($Type:ty: |$axis:ident| $number:expr;)*) => {$(
        impl AxisIndex for $Type {
            fn number(self) -> i128 {
                let $axis = self;
                $number as i128
            }
        }

        impl Axes for $Type {
            fn numbers(&self, _: usize) -> impl Iterator<Item = i128> {
                [self.number()].into_iter()
            }
        }
    )*};
}

// A bare literal is an `i32`.
single! {
    i32: |axis| axis;
    isize: |axis| axis;
    usize: |axis| axis;
    Axis: |axis| axis.index();
}

impl Axes for RangeFull {
    fn numbers(&self, rank: usize) -> impl Iterator<Item = i128> {
        0..rank as i128
    }
}

impl<T: Axes + ?Sized> Axes for &T {
    fn numbers(&self, rank: usize) -> impl Iterator<Item = i128> {
        T::numbers(self, rank)
    }
}

/// Positions or classes: an array, a slice or a `Vec` of `usize`, or an ndarray of them.
pub trait Indices {
    /// The dimension type, which is `Ix1` for a list.
    type Dim: Dimension;

    #[doc(hidden)]
    fn as_indices(&self) -> ArrayView<'_, usize, Self::Dim>;
}

macro_rules! lists {
    ($([$($generics:tt)*] $Axes:ty, $Indices:ty;)*) => {$(
        impl<A: AxisIndex, $($generics)*> Axes for $Axes {
            fn numbers(&self, _: usize) -> impl Iterator<Item = i128> {
                self.iter().map(|axis| axis.number())
            }
        }

        impl<$($generics)*> Indices for $Indices {
            type Dim = Ix1;

            #[inline]
            fn as_indices(&self) -> ArrayView<'_, usize, Ix1> {
                ndarray::aview1(self)
            }
        }
    )*};
}

lists! {
    [] [A], [usize];
    [] Vec<A>, Vec<usize>;
    [const N: usize] [A; N], [usize; N];
}

impl<S: Data<Elem = usize>, D: Dimension> Indices for ArrayBase<S, D> {
    type Dim = D;

    fn as_indices(&self) -> ArrayView<'_, usize, D> {
        self.view()
    }
}

impl<D: Dimension> Indices for ArrayRef<usize, D> {
    type Dim = D;

    fn as_indices(&self) -> ArrayView<'_, usize, D> {
        self.view()
    }
}

impl<T: Indices + ?Sized> Indices for &T {
    type Dim = T::Dim;

    fn as_indices(&self) -> ArrayView<'_, usize, T::Dim> {
        T::as_indices(self)
    }
}

#[track_caller]
pub fn resolve(axis: i128, shape: &[usize]) -> usize {
    let rank = shape.len() as i128;
    assert!((-rank..rank).contains(&axis), "axis {axis} is out of range for shape {shape:?}");
    axis.rem_euclid(rank) as usize
}

/// Whether each axis of `shape` is among `axes`.
#[track_caller]
pub fn marks(axes: impl Axes, shape: &[usize]) -> Vec<bool> {
    let mut marks = vec![false; shape.len()];
    for axis in axes.numbers(shape.len()) {
        let at = resolve(axis, shape);
        assert!(!marks[at], "axis {axis} is repeated in the axes for shape {shape:?}");
        marks[at] = true;
    }
    marks
}

/// The indices in row-major order, each of which has to be below `limit`.
#[track_caller]
pub fn checked<'a, D: Dimension>(
    indices: &'a ArrayRef<usize, D>,
    limit: usize,
    of: &str,
) -> std::borrow::Cow<'a, [usize]> {
    let list: std::borrow::Cow<[usize]> =
        indices.as_slice().map_or_else(|| indices.iter().copied().collect(), Into::into);
    if let Some(index) = list.iter().find(|&&index| index >= limit) {
        panic!("index {index} is out of range for {limit} {of}");
    }
    list
}

//! Entries as places: by an index, by the turn of a loop, and by a name such as `x` or `m23`.

use super::data::Buffer;
use super::dense::Dense;
use super::strided::Strided;
use crate::adapters::standard::indexing::{DifferentiableIndex, Flat};
use crate::data::Real;
use crate::data::part::{Field, Part, Span, named};
use crate::data::slot::Opaque;
use crate::linear::adjoint::lens::Hook;
use core::ops::{Index, IndexMut};
use nalgebra::{
    ArrayStorage, Dim, Matrix, Point, RawStorage, RawStorageMut, SMatrix, SVector, Scalar,
    VecStorage, ViewStorage, ViewStorageMut,
};

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Part<usize> for Matrix<F, R, C, S> {
    type Part = F;

    #[inline(always)]
    fn part(&mut self, at: usize) -> &mut F {
        &mut self.entries(at + 1)[at]
    }
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Part<Span> for Matrix<F, R, C, S> {
    type Part = [F];

    #[inline(always)]
    fn part(&mut self, Span(start, end): Span) -> &mut [F] {
        &mut self.entries(end)[start..]
    }

    #[inline(always)]
    fn all(&self) -> Option<&[F]> {
        Some(self.as_slice())
    }
}

// rustc has already checked that the value has a field of the name.
macro_rules! coordinates {
    ($(($name:ident, $row:expr, $column:expr))*) => {$(
        impl<F, const R: usize, const C: usize, const V: u64> Part<Field<{ named(stringify!($name)) }, V>>
            for SMatrix<F, R, C>
        {
            type Part = F;

            #[inline(always)]
            #[allow(clippy::erasing_op, clippy::identity_op)]
            fn part(&mut self, _: Field<{ named(stringify!($name)) }, V>) -> &mut F {
                &mut self.data.as_mut_slice()[$row + $column * R]
            }
        }
    )*};
    ($($column:literal: $a:ident $b:ident $c:ident $d:ident $e:ident $f:ident;)*) => {$(
        coordinates!(($a, 0, $column) ($b, 1, $column) ($c, 2, $column) ($d, 3, $column) ($e, 4, $column) ($f, 5, $column));
    )*};
}

coordinates! {
    0: x y z w a b;
    0: m11 m21 m31 m41 m51 m61;
    1: m12 m22 m32 m42 m52 m62;
    2: m13 m23 m33 m43 m53 m63;
    3: m14 m24 m34 m44 m54 m64;
    4: m15 m25 m35 m45 m55 m65;
    5: m16 m26 m36 m46 m56 m66;
}

/// The `coords` of a point.
impl<F, const D: usize, const V: u64> Part<Field<{ named("coords") }, V>> for SVector<F, D> {
    type Part = Self;

    #[inline(always)]
    fn part(&mut self, _: Field<{ named("coords") }, V>) -> &mut Self {
        self
    }
}

macro_rules! indexed {
    ($([$($shared:tt)*] [$($mutable:tt)*] $Whole:ty: $Index:ty => $Hook:ty, |$this:pat_param, $index:pat_param| $hook:expr;)*) => {$(
        impl<T: Scalar, $($shared)*> Index<DifferentiableIndex<'_, '_, $Index, $Hook>> for $Whole {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, at: DifferentiableIndex<$Index, $Hook>) -> &T {
                let ($this, $index) = (self, at.index);
                *at.lens = $hook;
                &self[at.index]
            }
        }

        impl<T: Scalar, $($mutable)*> IndexMut<DifferentiableIndex<'_, '_, $Index, $Hook>> for $Whole {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, at: DifferentiableIndex<$Index, $Hook>) -> &mut T {
                let ($this, $index) = (&*self, at.index);
                *at.lens = $hook;
                &mut self[at.index]
            }
        }
    )*};
}

indexed! {
    [const D: usize] [const D: usize] Point<T, D>: usize => (), |_, _| ();
    [R: Dim, C: Dim, S: RawStorage<T, R, C> + Layout] [R: Dim, C: Dim, S: RawStorageMut<T, R, C> + Layout]
        Matrix<T, R, C, S>: usize => S::Hook, |matrix, at| S::hook(at, matrix.nrows(), matrix.strides());
    // An index that is out of bounds panics next, with nalgebra's own message.
    [R: Dim, C: Dim, S: RawStorage<T, R, C> + Layout] [R: Dim, C: Dim, S: RawStorageMut<T, R, C> + Layout]
        Matrix<T, R, C, S>: (usize, usize) => Flat, |matrix, at| S::position(at, matrix.nrows(), matrix.strides());
}

type Pair = (usize, usize);

/// Where the entries of a storage lie in its adjoint.
pub trait Layout {
    /// That of a single index.
    type Hook;

    fn hook(at: usize, rows: usize, strides: Pair) -> Self::Hook;

    #[inline(always)]
    fn position((i, j): Pair, rows: usize, _strides: Pair) -> Flat {
        Flat(j.wrapping_mul(rows).wrapping_add(i))
    }
}

macro_rules! without_gaps {
    ($([$($generics:tt)*] $S:ty;)*) => {$(
        impl<T, $($generics)*> Layout for $S {
            type Hook = ();

            #[inline(always)]
            fn hook(_: usize, _: usize, _: Pair) {}
        }
    )*};
}

without_gaps! {
    [const R: usize, const C: usize] ArrayStorage<T, R, C>;
    [R: Dim, C: Dim] VecStorage<T, R, C>;
    [R: Dim, C: Dim, RStride: Dim, CStride: Dim] ViewStorage<'_, T, R, C, RStride, CStride>;
}

impl<T, R: Dim, C: Dim, RStride: Dim, CStride: Dim> Layout
    for ViewStorageMut<'_, T, R, C, RStride, CStride>
{
    type Hook = Flat;

    #[inline(always)]
    fn hook(at: usize, rows: usize, strides: Pair) -> Flat {
        Self::position((at % rows.max(1), at / rows.max(1)), rows, strides)
    }

    #[inline(always)]
    fn position((i, j): Pair, _: usize, (down, across): Pair) -> Flat {
        Flat(i.wrapping_mul(down).wrapping_add(j.wrapping_mul(across)))
    }
}

// A key alone does not know the strides, so a mutable view has no `Part` for one.
macro_rules! by_position {
    ($($Key:ty => $Part:ty, |$entry:pat_param| $part:expr;)*) => {$(
        impl<F: Real> Hook<Strided<F>, $Key> for Flat {
            type Part = $Part;

            #[inline(always)]
            fn follow(self, whole: Option<&mut Strided<F>>, _: $Key) -> Option<&mut $Part> {
                let $entry = &mut whole?.entries(self.0 + 1)[self.0];
                $part
            }
        }
    )*};
}

by_position! {
    usize => F, |entry| Some(entry);
    Opaque => F, |entry| Some(entry);
    Span => [F], |_| unreachable!("a loop that records positions is not reversed over slices");
}

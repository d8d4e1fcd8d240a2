//! Matrices and points as differentiable data.

use super::dense::Entries;
use super::places::Layout;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Perturb, Real, Shape, Tangent, add_each, not_a_number};
use crate::linear::twins::gate::AnyFloat;
use crate::tape::{Scoped, Tape, pool};
use core::fmt::Debug;
use core::mem;
use nalgebra::{
    ArrayStorage, Const, Dim, Dyn, IsContiguous, Matrix, Point, SMatrix, SVector, Scalar,
    StorageMut, VecStorage, ViewStorage,
};

/// Where the entries of a matrix lie, unless that is a mutable view.
pub trait Storage<F: Real, R: Dim, C: Dim>: nalgebra::Storage<F, R, C> + Layout<Hook = ()> {
    type Owned: Buffer<F, R, C>;

    /// The entries, if they are on the heap and its own.
    #[inline(always)]
    fn run(&self) -> Option<&[F]> {
        None
    }
}

pub type Owned<F, R, C, S> = Matrix<F, R, C, <S as Storage<F, R, C>>::Owned>;

/// The storage of a tangent.
pub trait Buffer<F: Real, R: Dim, C: Dim>:
    Storage<F, R, C, Owned = Self>
    + StorageMut<F, R, C>
    + IsContiguous
    + Clone
    + Debug
    + Send
    + Sync
    + 'static
{
    type Kept<'t>: Entries<F>;

    fn filled(rows: R, columns: C, entry: F) -> Self;
    fn kept<'t>(matrix: &Matrix<F, R, C, impl Storage<F, R, C>>, tape: &'t Tape) -> Self::Kept<'t>;

    /// Pads an adjoint to at least so many entries. Its shape then means nothing.
    #[inline(always)]
    fn grow(&mut self, _count: usize) {}

    #[inline(always)]
    fn recycle(self) {}
}

impl<F: Real, const R: usize, const C: usize> Storage<F, Const<R>, Const<C>>
    for ArrayStorage<F, R, C>
{
    type Owned = Self;
}

impl<F: Real, const R: usize, const C: usize> Buffer<F, Const<R>, Const<C>>
    for ArrayStorage<F, R, C>
{
    type Kept<'t> = SMatrix<F, R, C>;

    #[inline(always)]
    fn filled(_: Const<R>, _: Const<C>, entry: F) -> Self {
        ArrayStorage([[entry; R]; C])
    }

    #[inline(always)]
    fn kept(
        matrix: &Matrix<F, Const<R>, Const<C>, impl Storage<F, Const<R>, Const<C>>>,
        _: &Tape,
    ) -> SMatrix<F, R, C> {
        matrix.clone_owned()
    }
}

impl<F: Real, R: Dim, C: Dim, RStride: Dim, CStride: Dim> Storage<F, R, C>
    for ViewStorage<'_, F, R, C, RStride, CStride>
where
    nalgebra::DefaultAllocator: nalgebra::allocator::Allocator<R, C, Buffer<F>: Buffer<F, R, C>>,
{
    type Owned = nalgebra::Owned<F, R, C>;
}

macro_rules! on_the_heap {
    ($([$($generics:tt)*] $R:ty, $C:ty;)*) => {$(
        impl<F: Real, $($generics)*> Storage<F, $R, $C> for VecStorage<F, $R, $C> {
            type Owned = Self;

            #[inline(always)]
            fn run(&self) -> Option<&[F]> {
                Some(self.as_slice())
            }
        }

        impl<F: Real, $($generics)*> Buffer<F, $R, $C> for VecStorage<F, $R, $C> {
            type Kept<'t> = &'t [F];

            #[inline]
            fn filled(rows: $R, columns: $C, entry: F) -> Self {
                let count = rows.value() * columns.value();
                let mut entries = pool::with_capacity(count);
                entries.resize(count, entry);
                VecStorage::new(rows, columns, entries)
            }

            fn kept<'t>(matrix: &Matrix<F, $R, $C, impl Storage<F, $R, $C>>, tape: &'t Tape) -> &'t [F] {
                match matrix.data.run() {
                    Some(entries) => tape.snapshot(entries),
                    None => tape.collect(matrix.iter().copied()),
                }
            }

            #[inline]
            fn grow(&mut self, count: usize) {
                if self.len() < count {
                    let (rows, columns) = shape_for::<$R, $C>(count);
                    let mut entries = Vec::from(mem::replace(self, lazy_zero()));
                    <[F]>::fit(&mut entries, rows.value() * columns.value());
                    *self = VecStorage::new(rows, columns, entries);
                }
            }

            #[inline]
            fn recycle(self) {
                pool::recycle_list(Vec::from(self));
            }
        }
    )*};
}

on_the_heap! {
    [C: Dim] Dyn, C;
    [const R: usize] Const<R>, Dyn;
}

/// The least shape of these kinds that has room for `count` entries, if one can.
#[inline(always)]
fn shape_for<R: Dim, C: Dim>(count: usize) -> (R, C) {
    let (rows, columns) = match (R::try_to_usize(), C::try_to_usize()) {
        (Some(rows), Some(columns)) => (rows, columns),
        (Some(rows), None) => (rows, count.div_ceil(rows.max(1))),
        (None, Some(columns)) => (count.div_ceil(columns.max(1)), columns),
        (None, None) => (count, 1),
    };
    (R::from_usize(rows), C::from_usize(columns))
}

#[inline(always)]
fn lazy_zero<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>>() -> S {
    let (rows, columns) = shape_for(0);
    S::filled(rows, columns, F::lazy_zero())
}

impl<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> Differentiable for Matrix<F, R, C, S> {
    type Tangent = Owned<F, R, C, S>;
    not_a_number!();
    const HAS_STANDARD_CLONE: bool = true;

    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        let (rows, columns) = self.shape_generic();
        Matrix::from_data(Buffer::filled(rows, columns, F::from_widened(entry)))
    }

    #[inline]
    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        self.shape() == tangent.shape()
    }

    fn shape_of_floats(&self) -> Shape {
        Shape::Matrix(self.nrows(), self.ncols())
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|entry| entry.visit_floats(visitor));
    }

    #[inline]
    fn freeze_arrays<'p>(&'p self, tape: &mut Scoped<'p>) {
        self.data.run().into_iter().for_each(|entries| tape.freeze(entries));
    }
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Perturb for Matrix<F, R, C, S> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.as_mut_slice().perturb_floats(change);
    }

    #[inline]
    fn step_floats(&mut self, scale: f64, along: &Self) {
        self.as_mut_slice().step_floats(scale, along.as_slice());
    }
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Tangent for Matrix<F, R, C, S> {
    const MAY_HIDE_FLOATS: bool = false;

    #[inline(always)]
    fn lazy_zero() -> Self {
        Matrix::from_data(lazy_zero())
    }

    #[inline(always)]
    fn add_adjoint(&mut self, mut term: Self) {
        if self.len() < term.len() {
            mem::swap(self, &mut term);
        }
        add_each(self.as_mut_slice(), term.as_mut_slice());
        term.discard_adjoint();
    }

    #[inline]
    fn coarsest_epsilon(depth: u8) -> f64 {
        F::coarsest_epsilon(depth)
    }

    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        self.len() <= floats
    }

    #[inline(always)]
    fn discard_adjoint(self) {
        self.data.recycle();
    }
}

/// The tangent of a point is a vector.
impl<F: Real, const D: usize> Differentiable for Point<F, D> {
    type Tangent = SVector<F, D>;
    not_a_number!();
    const HAS_STANDARD_CLONE: bool = true;

    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.coords.filled_tangent(entry)
    }

    #[inline]
    fn fits_tangent(&self, _: &Self::Tangent) -> bool {
        true
    }

    fn shape_of_floats(&self) -> Shape {
        self.coords.shape_of_floats()
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        self.coords.visit_floats(visitor);
    }
}

impl<F: Real, const D: usize> Perturb for Point<F, D> {
    fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.coords.perturb_floats(change);
    }

    #[inline]
    fn step_floats(&mut self, scale: f64, along: &SVector<F, D>) {
        self.coords.step_floats(scale, along);
    }
}

impl<F: AnyFloat + Real, R: Dim, C: Dim, S: Storage<F, R, C>> AnyFloat for Matrix<F, R, C, S> {}
impl<F: AnyFloat + Scalar, const D: usize> AnyFloat for Point<F, D> {}

//! The methods that overwrite a part of a matrix, or of a mutable view. They cost that part alone.

use super::data::{Buffer, Storage};
use super::dense::{AdjointOf, Dense, Fixed, Operand, Size, open};
use super::linear::for_cells;
use super::strided::Strided;
use crate::data::Real;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::delegate;
use crate::linear::twins::call::{Call, Writes};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    ArrayStorage, Const, Dim, DimMin, DimMinimum, Matrix, StorageMut, U1, VecStorage,
    ViewStorageMut,
};

/// Storage that can be written. Its adjoint has the same strides.
pub trait Writable<F: Real, R: Dim, C: Dim>: StorageMut<F, R, C> {
    type Adjoint: Dense<F> + ?Sized;
    fn dims(&self) -> <Self::Adjoint as Dense<F>>::Dims;
}

/// What generated code asks of the storage for sizes that are type parameters.
pub trait MatrixBuffer<F: Real, R: Dim, C: Dim = U1>:
    Buffer<F, R, C> + Writable<F, R, C, Adjoint = Matrix<F, R, C, Self>>
{
}

impl<F: Real, R: Dim, C: Dim, S> MatrixBuffer<F, R, C> for S where
    S: Buffer<F, R, C> + Writable<F, R, C, Adjoint = Matrix<F, R, C, S>>
{
}

macro_rules! writable {
    ($([$($generics:tt)*] $S:ty: $R:ty, $C:ty $(where [$($bounds:tt)*])? => $Adjoint:ty, |$this:pat_param| $dims:expr;)*) => {$(
        impl<F: Real, $($generics)*> Writable<F, $R, $C> for $S $(where $($bounds)*)? {
            type Adjoint = $Adjoint;

            #[inline(always)]
            #[allow(clippy::unused_unit)]
            fn dims(&self) -> <Self::Adjoint as Dense<F>>::Dims {
                let $this = self;
                $dims
            }
        }
    )*};
}

writable! {
    [const R: usize, const C: usize] ArrayStorage<F, R, C>: Const<R>, Const<C>
        => Matrix<F, Const<R>, Const<C>, Self>, |_| (Const, Const);
    [R: Dim, C: Dim] VecStorage<F, R, C>: R, C where [Self: Buffer<F, R, C>]
        => Matrix<F, R, C, Self>, |all| nalgebra::RawStorage::shape(all);
    [R: Dim, C: Dim, RStride: Dim, CStride: Dim] ViewStorageMut<'_, F, R, C, RStride, CStride>: R, C
        => Strided<F>, |_| ();
}

/// Some entries of an adjoint.
#[derive(Clone, Copy)]
pub struct Region {
    start: usize,
    size: Size,
    strides: [usize; 2],
}

impl Region {
    #[inline(always)]
    pub(super) fn start_of((down, across): (usize, usize), [i, j]: [usize; 2]) -> usize {
        i * down + j * across
    }

    #[inline(always)]
    pub(super) fn block(strides: (usize, usize), start: [usize; 2], size: Size) -> Self {
        Region { start: Self::start_of(strides, start), size, strides: strides.into() }
    }

    #[inline(always)]
    fn diagonal((down, across): (usize, usize), (rows, columns): (usize, usize)) -> Self {
        Region { start: 0, size: [rows.min(columns), 1], strides: [down + across, 0] }
    }

    #[inline(always)]
    pub(super) fn count(self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Passes the number of each entry within the region, and its position in the adjoint.
    #[inline(always)]
    pub(super) fn visit(self, mut visit: impl FnMut(usize, usize)) {
        let Region { start, size, strides } = self;
        for_cells(size, |i, j| {
            visit(i + j * size[0], start + Self::start_of(strides.into(), [i, j]))
        });
    }
}

type DimsOf<F, A> = <A as Dense<F>>::Dims;

pullback! {
    /// A source of one entry is repeated.
    Overwritten<F, A: ?Sized, B: ?Sized, Dims, SourceDims>(region: Region, dims: Dims, source_dims: SourceDims)
    where [F: Real, A: Dense<F, Dims = Dims>, B: Dense<F, Dims = SourceDims>, Dims: Copy, SourceDims: Copy]
    |(): (), target: A, source: B| {
        let (Some(target), mut source) = (open(target, dims), open(source, source_dims)) else { return };
        region.visit(|number, at| {
            let seed = target[at].take();
            source.iter_mut().for_each(|source| source[number.min(source.len() - 1)] += seed);
        });
    } forwards {
        let (Some(target), source) = (open(target, dims), open(source, source_dims)) else { return };
        let tangent = |number: usize| source.as_ref().map(|source| source[number.min(source.len() - 1)]);
        region.visit(|number, at| target[at] = tangent(number).unwrap_or_else(F::lazy_zero));
    }
}

type Written<F, A, T> =
    Overwritten<F, A, AdjointOf<F, T>, DimsOf<F, A>, DimsOf<F, AdjointOf<F, T>>>;

// For a method that takes an index before its source.
delegate!(['a, F, A: Slot + ?Sized, B: Slot + ?Sized, Dims, SourceDims] Overwritten<F, A, B, Dims, SourceDims>:
    (), (Sink<'a, A>, Sink<'a, Fixed>, Sink<'a, B>) => Self: (), (Sink<'a, A>, Sink<'a, B>);
    |this, (), (target, _, source)| this, (), (target, source); |()| ());

pullback! {
    /// It is its own transpose.
    Swapped<F, A: ?Sized, Dims>(regions: [Region; 2], dims: Dims)
    where [F: Real, A: Dense<F, Dims = Dims>, Dims: Copy]
    |(): (), target: A, _: Fixed, _: Fixed| {
        let ([first, second], Some(target)) = (regions, open(target, dims)) else { return };
        first.visit(|_, at| target.swap(at, at - first.start + second.start));
    } forwards {
        Swapped::<F, A, Dims>::new(regions, dims).pull((), (target, Sink::None, Sink::None));
    }
}

macro_rules! overwrites {
    (|$m:ident| {$(
        $twin:ident = $method:ident $([$($generics:tt)*])? ($($index:ident,)? _: $Source:ty) $(where [$($bounds:tt)*])?
        => $region:expr;
    )*} {$($swap_twin:ident = $swap:ident($at:ident: $Index:ty) => $line:expr;)*}) => {
        extension! {
            Overwrites<F: Real, R: Dim, C: Dim, S: Writable<F, R, C>> for Matrix<F, R, C, S> {
                $(fn $twin[$($($generics)*)?](&mut self, $($index: usize,)? source: $Source, _: Call<Writes>)
                    -> ((), Written<F, S::Adjoint, $Source>) where [$($($bounds)*)?]
                {
                    let $m = self;
                    $m.$method($($index,)? source);
                    ((), Overwritten::new($region, $m.data.dims(), source.dims()))
                })*

                $(fn $swap_twin(&mut self, first: $Index, second: $Index, _: Call<Writes>)
                    -> ((), Swapped<F, S::Adjoint, DimsOf<F, S::Adjoint>>)
                {
                    let $m = self;
                    $m.$swap(first, second);
                    ((), Swapped::new([first, second].map(|$at| $line), $m.data.dims()))
                })*
            }
        }
    };
}

macro_rules! regions {
    ($m:ident) => {
        Region::block($m.strides(), [0, 0], $m.shape().into())
    };
    ($m:ident row $i:ident) => {
        Region::block($m.strides(), [$i, 0], [1, $m.ncols()])
    };
    ($m:ident column $j:ident) => {
        Region::block($m.strides(), [0, $j], [$m.nrows(), 1])
    };
}

overwrites! {
    |m| {
        differentiable_fill = fill(_: F) => regions!(m);
        differentiable_copy_from_slice = copy_from_slice(_: &[F]) => regions!(m);
        differentiable_copy_from = copy_from[R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](_: &Matrix<F, R2, C2, S2>)
            where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => regions!(m);
        differentiable_fill_diagonal = fill_diagonal(_: F) => Region::diagonal(m.strides(), m.shape());
        differentiable_set_diagonal = set_diagonal[R2: Dim, S2: Storage<F, R2, U1>](_: &Matrix<F, R2, U1, S2>)
            where [R: DimMin<C>, ShapeConstraint: DimEq<DimMinimum<R, C>, R2>] => Region::diagonal(m.strides(), m.shape());
        differentiable_fill_row = fill_row(i, _: F) => regions!(m row i);
        differentiable_fill_column = fill_column(j, _: F) => regions!(m column j);
        differentiable_set_row = set_row[C2: Dim, S2: Storage<F, U1, C2>](i, _: &Matrix<F, U1, C2, S2>)
            where [ShapeConstraint: SameNumberOfColumns<C, C2>] => regions!(m row i);
        differentiable_set_column = set_column[R2: Dim, S2: Storage<F, R2, U1>](j, _: &Matrix<F, R2, U1, S2>)
            where [ShapeConstraint: SameNumberOfRows<R, R2>] => regions!(m column j);
    } {
        differentiable_swap = swap(at: (usize, usize)) => Region::block(m.strides(), at.into(), [1, 1]);
        differentiable_swap_rows = swap_rows(i: usize) => regions!(m row i);
        differentiable_swap_columns = swap_columns(j: usize) => regions!(m column j);
    }
}

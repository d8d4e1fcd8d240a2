//! Matrices made of a number, a list, a closure or a diagonal.

use super::applied::{Applied, Of, applied};
use super::closures::{Entry, Tabulated, tabulated};
use super::data::{Buffer, Storage};
use super::dense::Operand;
use super::linear::{ByColumns, ByRows, OnDiagonal, Repeated};
use super::wrappers::AfterSizes;
use crate::data::{Real, Tangent};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::Recorder;
use crate::linear::twins::gate::Made;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, DimName, Dyn, Matrix, OMatrix, Point, U1};

/// nalgebra has these once for each kind of size. They take the lengths that are not static, and
/// those that are given a list take fewer.
macro_rules! constructors {
    ($($Rules:ident, $ByValue:ident<$($T:ident: $Bound:path),*> $R:ty, $C:ty: ($($length:ident),*), ($($listed:ident),*);)*) => {$(
        pub trait $Rules<F: Real, $($T: $Bound),*>: Operand<F> + Tangent + From<OMatrix<F, $R, $C>>
        where
            DefaultAllocator: Allocator<$R, $C>,
        {
            constructors!(@one $R, $C, differentiable_from_element = from_element($($length,)* _: F) => Repeated);
            constructors!(@one $R, $C, differentiable_repeat = repeat($($length,)* _: F) => Repeated);
            constructors!(@one $R, $C, differentiable_from_diagonal_element = from_diagonal_element($($length,)* _: F) => OnDiagonal);
            constructors!(@one $R, $C, differentiable_from_column_slice = from_column_slice($($listed,)* _: &'s [F]) => ByColumns);
            constructors!(@one $R, $C, differentiable_from_row_slice = from_row_slice($($listed,)* _: &'s [F]) => ByRows);

            #[inline]
            #[track_caller]
            fn differentiable_from_vec($($listed: usize,)* list: Vec<F>, _: Call)
                -> (Self, AfterSizes<Of<F, ByColumns, Self, Vec<F>>>)
            {
                let count = list.len();
                let value = Self::from(OMatrix::<F, $R, $C>::from_vec($($listed,)* list));
                let back = Applied { rule: ByColumns, dims: (value.dims(), count, ()) };
                (value, AfterSizes(back))
            }

            #[inline]
            #[track_caller]
            fn differentiable_from_iterator($($length: usize,)* items: impl IntoIterator<Item = F>, _: Call)
                -> (Self, AfterSizes<Of<F, ByColumns, Self, Vec<F>>>)
            {
                let value = OMatrix::<F, $R, $C>::from_iterator($($length,)* items);
                let (count, value) = (value.len(), Self::from(value));
                let back = Applied { rule: ByColumns, dims: (value.dims(), count, ()) };
                (value, AfterSizes(back))
            }

            #[inline]
            fn differentiable_from_fn<'t, E>($($length: usize,)* entry: E, call: Call<'t>) -> (Self, AfterSizes<Tabulated<'t, Self>>)
            where
                E: FnMut((usize, usize), Recorder<'_, 't, Entry<'t, F>>) -> F,
                Self: super::dense::Dense<F>,
            {
                let build = |entry: &mut dyn FnMut(usize, usize) -> F| OMatrix::<F, $R, $C>::from_fn($($length,)* entry).into();
                let (value, back) = tabulated(build, entry, call);
                (value, AfterSizes(back))
            }
        }

        impl<F: Real, $($T: $Bound,)* S: Buffer<F, $R, $C>> $Rules<F, $($T),*> for Matrix<F, $R, $C, S>
        where
            DefaultAllocator: Allocator<$R, $C>,
            Self: From<OMatrix<F, $R, $C>>,
        {
        }

        pub trait $ByValue<F: Real, $($T: $Bound,)* M: $Rules<F, $($T),*>>: Sized
        where
            DefaultAllocator: Allocator<$R, $C>,
        {
            constructors!(@by_value differentiable_from_element($($length,)* _: F) => Repeated);
            constructors!(@by_value differentiable_repeat($($length,)* _: F) => Repeated);
            constructors!(@by_value differentiable_from_vec($($listed,)* _: Vec<F>) => ByColumns);
            constructors!(@by_value differentiable_from_diagonal_element($($length,)* _: F) => OnDiagonal);
            constructors!(@by_value differentiable_from_column_slice($($listed,)* _: &'s [F]) => ByColumns);
            constructors!(@by_value differentiable_from_row_slice($($listed,)* _: &'s [F]) => ByRows);
        }

        impl<F: Real, $($T: $Bound,)* M: $Rules<F, $($T),*>> $ByValue<F, $($T,)* M> for Made<M>
        where
            DefaultAllocator: Allocator<$R, $C>,
        {
        }
    )*};
    (@by_value $twin:ident($($length:ident,)* _: $Source:ty) => $Rule:ident) => {
        #[inline]
        #[track_caller]
        #[allow(clippy::extra_unused_lifetimes)] // Only some sources are borrowed.
        fn $twin<'s>(self, $($length: usize,)* source: $Source, call: Call) -> (M, AfterSizes<Of<F, $Rule, M, $Source>>) {
            M::$twin($($length,)* source, call)
        }
    };
    (@one $R:ty, $C:ty, $twin:ident = $function:ident($($length:ident,)* _: $Source:ty) => $Rule:ident) => {
        #[inline]
        #[track_caller]
        #[allow(clippy::extra_unused_lifetimes)] // Only some sources are borrowed.
        fn $twin<'s>($($length: usize,)* source: $Source, _: Call) -> (Self, AfterSizes<Of<F, $Rule, Self, $Source>>) {
            let value = Self::from(OMatrix::<F, $R, $C>::$function($($length,)* source));
            let back = applied($Rule, &value, &source, &());
            (value, AfterSizes(back))
        }
    };
}

constructors! {
    StaticSize, StaticSizeByValue<R: DimName, C: DimName> R, C: (), ();
    DynamicRows, DynamicRowsByValue<C: DimName> Dyn, C: (rows), ();
    DynamicColumns, DynamicColumnsByValue<R: DimName> R, Dyn: (columns), ();
    DynamicSize, DynamicSizeByValue<> Dyn, Dyn: (rows, columns), (rows, columns);
}

extension! {
    SquareConstructor<F: Real, D: Dim, S: Buffer<F, D, D>> for Matrix<F, D, D, S> {
        fn differentiable_from_diagonal[S2: Storage<F, D, U1>](diagonal: &Matrix<F, D, U1, S2>, _: Call)
            -> (Matrix<F, D, D, S>, Of<F, OnDiagonal, Matrix<F, D, D, S>, Matrix<F, D, U1, S2>>)
            where [DefaultAllocator: Allocator<D, D, Buffer<F> = S>]
        {
            let value = OMatrix::from_diagonal(diagonal);
            let back = applied(OnDiagonal, &value, diagonal, &());
            (value, back)
        }
    }
}

impl<F: Real, D: Dim, S: Buffer<F, D, D>> Made<Matrix<F, D, D, S>> {
    #[inline]
    #[allow(clippy::type_complexity)]
    pub fn differentiable_from_diagonal<S2: Storage<F, D, U1>>(
        self,
        diagonal: &Matrix<F, D, U1, S2>,
        call: Call,
    ) -> (Matrix<F, D, D, S>, Of<F, OnDiagonal, Matrix<F, D, D, S>, Matrix<F, D, U1, S2>>)
    where
        DefaultAllocator: Allocator<D, D, Buffer<F> = S>,
    {
        Matrix::<F, D, D, S>::differentiable_from_diagonal(diagonal, call)
    }
}

type FromSlice<F, const D: usize> = (Point<F, D>, Of<F, ByColumns, Point<F, D>, Vec<F>>);

pub trait PointConstructor<F: Real, const D: usize> {
    #[inline]
    #[track_caller]
    fn differentiable_from_slice(entries: &[F], _: Call) -> FromSlice<F, D> {
        let point = Point::from_slice(entries);
        (point, applied(ByColumns, &point, &entries, &()))
    }
}

impl<F: Real, const D: usize> PointConstructor<F, D> for Point<F, D> {}

impl<F: Real, R, C, S> Made<Matrix<F, R, C, S>> {
    pub fn ruled(self) -> Self {
        self
    }
}

impl<F: Real, const D: usize> Made<Point<F, D>> {
    #[inline]
    #[track_caller]
    pub fn differentiable_from_slice(self, entries: &[F], call: Call) -> FromSlice<F, D> {
        Point::differentiable_from_slice(entries, call)
    }

    pub fn ruled(self) -> Self {
        self
    }
}

//! Views. A shared one has an adjoint of its own, and a mutable one a lens into that of its matrix.

use super::applied::{Of, applied};
use super::conversions::Measured;
use super::data::Storage;
use super::dense::{Fixed, Operand, open};
use super::linear::Block;
use super::strided::Strided;
use super::writes::{Region, Writable};
use crate::data::Real;
use crate::data::slot::Slot;
use crate::linear::adjoint::lens::{Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::delegate;
use crate::linear::twins::call::{Call, Writes};
use nalgebra::{Const, Dim, Dyn, Matrix, MatrixView, MatrixViewMut, U1};

// The methods that lend take one index or two.
delegate!(['a, A: Slot + ?Sized] Measured<(), A>: (), (Sink<'a, A>, Sink<'a, Fixed>) => Self: (), (Sink<'a, A>,);
    |this, (), (all, _)| this, (), (all,); |()| ());
delegate!(['a, A: Slot + ?Sized] Measured<(), A>: (), (Sink<'a, A>, Sink<'a, Fixed>, Sink<'a, Fixed>) => Self: (), (Sink<'a, A>,);
    |this, (), (all, _, _)| this, (), (all,); |()| ());

/// Each entry gives the shared and the mutable form of a view, its size, and its first entry.
macro_rules! views {
    ($(
        $twin:ident = $shared:ident, $twin_mut:ident = $mutable:ident
        [$($generics:tt)*] ($($index:ident: $Index:ty),+) -> $Rows:ty, $Columns:ty => $start:expr;
    )*) => {
        twins! {
            Views<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {$(
                $twin = $shared[$($generics)*]($($index: $Index),+)
                    -> MatrixView<'m, F, $Rows, $Columns, S::RStride, S::CStride> => Block = Block($start);
            )*}
        }

        extension! {
            MutableViews<F: Real, R: Dim, C: Dim, S: Writable<F, R, C>> for Matrix<F, R, C, S> {$(
                fn $twin_mut['t, $($generics)*](&mut self, $($index: $Index,)+ call: Call<'t, Writes>) -> (
                    MatrixViewMut<'_, F, $Rows, $Columns, S::RStride, S::CStride>,
                    Lent<Measured<(), S::Adjoint>, Lens<'t, S::Adjoint, Strided<F>, false>>,
                ) {
                    let (dims, strides) = (self.data.dims(), self.strides());
                    let (view, start) = (self.$mutable($($index),+), Region::start_of(strides, $start));
                    let lens = Lens::new(call.tape, move |all| {
                        Some(Strided::of(open::<F, S::Adjoint>(all, dims)?.get_mut(start..)?))
                    });
                    (view, Lent(Measured::new(), lens))
                }
            )*}
        }
    };
}

views! {
    differentiable_row = row, differentiable_row_mut = row_mut[](i: usize) -> U1, C => [i, 0];
    differentiable_column = column, differentiable_column_mut = column_mut[](j: usize) -> R, U1 => [0, j];
    differentiable_rows = rows, differentiable_rows_mut = rows_mut[](i: usize, count: usize) -> Dyn, C => [i, 0];
    differentiable_columns = columns, differentiable_columns_mut = columns_mut
        [](j: usize, count: usize) -> R, Dyn => [0, j];
    differentiable_view = view, differentiable_view_mut = view_mut
        [](start: (usize, usize), shape: (usize, usize)) -> Dyn, Dyn => start.into();
    differentiable_fixed_rows = fixed_rows, differentiable_fixed_rows_mut = fixed_rows_mut
        [const M: usize](i: usize) -> Const<M>, C => [i, 0];
    differentiable_fixed_columns = fixed_columns, differentiable_fixed_columns_mut = fixed_columns_mut
        [const N: usize](j: usize) -> R, Const<N> => [0, j];
    differentiable_fixed_view = fixed_view, differentiable_fixed_view_mut = fixed_view_mut
        [const M: usize, const N: usize](i: usize, j: usize) -> Const<M>, Const<N> => [i, j];
}

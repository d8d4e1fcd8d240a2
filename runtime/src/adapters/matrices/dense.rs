//! What a rule sees of its operands and their adjoints: a size, and a list of floats.

use super::data::{Buffer, Owned, Storage};
use crate::data::Real;
use crate::data::slot::{NoDerivative, Slot};
use crate::dense::packed::Packed;
use crate::kernels::matrix::Order;
pub use crate::kernels::matrix::{Size, count};
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;
use nalgebra::{Const, Dim, Matrix, Point, SMatrix, SVector, U1};

/// The slot of an index or a size, and of the second operand of a rule that has only one.
pub type Fixed = NoDerivative;

/// A copy of an operand's entries, which a pullback can hold.
pub trait Entries<F>: AsRef<[F]> + Copy {
    const IS_DYNAMIC: bool = false;
}

impl<F: Copy, const N: usize> Entries<F> for [F; N] {}
impl<F: Real, const R: usize, const C: usize> Entries<F> for SMatrix<F, R, C> {}

impl<F> Entries<F> for &[F] {
    const IS_DYNAMIC: bool = true;
}

/// An adjoint that is a list of floats.
pub trait Dense<F>: Slot {
    /// Its size, which takes no room if that is static.
    type Dims: Copy + 'static;
    type Kept<'t>: Entries<F>;

    fn size(dims: Self::Dims) -> Size;
    /// Pads it to this many entries.
    fn entries(&mut self, count: usize) -> &mut [F];
}

/// The entries of an argument's adjoint. `None` for a constant.
#[inline(always)]
pub fn open<F, A: Dense<F> + ?Sized>(sink: Sink<'_, A>, dims: A::Dims) -> Option<&mut [F]> {
    let count = count(A::size(dims));
    Some(sink.open(count)?.entries(count))
}

macro_rules! dense {
    ($([$($generics:tt)*] $Adjoint:ty: $Kept:ty, |$dims:tt: $Dims:ty| $size:expr, |$this:tt, $count:tt| $entries:expr;)*) => {$(
        impl<F: Real, $($generics)*> Dense<F> for $Adjoint {
            type Dims = $Dims;
            type Kept<'t> = $Kept;

            #[inline(always)]
            fn size($dims: $Dims) -> Size {
                $size
            }

            #[inline(always)]
            fn entries(&mut self, $count: usize) -> &mut [F] {
                let $this = self;
                $entries
            }
        }
    )*};
}

dense! {
    [] Fixed: [F; 0], |_: ()| [0, 0], |_, _| &mut [];
    [] F: [F; 1], |_: ()| [1, 1], |float, _| core::slice::from_mut(float);
    [] [F]: &'t [F], |length: usize| [length, 1], |all, count| &mut all[..count];
    [R: Dim, C: Dim, S: Buffer<F, R, C>] Matrix<F, R, C, S>: S::Kept<'t>,
        |dims: (R, C)| [dims.0.value(), dims.1.value()],
        |matrix, count| {
            matrix.data.grow(count);
            &mut matrix.as_mut_slice()[..count]
        };
}

impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Packed<F> for Matrix<F, R, C, S> {
    const ORDER: Order = Order::ColumnMajor;
    const IS_STATIC: bool = !S::Kept::IS_DYNAMIC;

    #[inline(always)]
    fn size(&self) -> Size {
        self.shape().into()
    }

    #[inline(always)]
    fn list(&self) -> &[F] {
        self.as_slice()
    }

    #[inline(always)]
    fn list_mut(&mut self) -> &mut [F] {
        self.as_mut_slice()
    }

    #[inline(always)]
    fn zeros_like(&self) -> Self {
        let (rows, columns) = self.shape_generic();
        Matrix::from_data(S::filled(rows, columns, F::lazy_zero()))
    }
}

/// An argument or the result of a rule.
pub trait Operand<F> {
    type Adjoint: Dense<F> + ?Sized;
    fn dims(&self) -> <Self::Adjoint as Dense<F>>::Dims;
    fn kept<'t>(&self, tape: &'t Tape) -> Kept<'t, F, Self>;
}

pub type AdjointOf<F, T> = <T as Operand<F>>::Adjoint;
pub type Kept<'t, F, T> = <AdjointOf<F, T> as Dense<F>>::Kept<'t>;

macro_rules! operands {
    ($($generics:tt $($Operand:ty),+ => $Adjoint:ty, |$this:tt, $tape:tt| $dims:expr, $kept:expr;)*) => {$($(
        operands!(@one $generics $Operand, $Adjoint, $this $tape $dims, $kept);
    )+)*};
    (@one [$($generics:tt)*] $Operand:ty, $Adjoint:ty, $this:tt $tape:tt $dims:expr, $kept:expr) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<F: Real, $($generics)*> Operand<F> for $Operand {
            type Adjoint = $Adjoint;

            #[inline(always)]
            fn dims(&self) -> <Self::Adjoint as Dense<F>>::Dims {
                let $this = self;
                $dims
            }

            #[inline(always)]
            fn kept<'t>(&self, $tape: &'t Tape) -> Kept<'t, F, Self> {
                let $this = self;
                $kept
            }
        }
    };
}

operands! {
    [] () => Fixed, |_, _| (), [];
    [] F => F, |float, _| (), [*float];
    [] &[F], Vec<F> => [F], |all, tape| all.len(), tape.snapshot(all);
    [R: Dim, C: Dim, S: Storage<F, R, C>] Matrix<F, R, C, S>, &Matrix<F, R, C, S> => Owned<F, R, C, S>,
        |matrix, tape| matrix.shape_generic(), S::Owned::kept(matrix, tape);
    [const D: usize] Point<F, D>, &Point<F, D> => SVector<F, D>, |point, _| (Const, U1), point.coords;
}

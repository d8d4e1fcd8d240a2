//! The operands of an operator on arrays. A number is an array with no axes.

use super::kept::Kept;
use super::{ArraySink, Rank, Scalar, Storage};
use crate::data::slot::Slot;
use crate::data::{Differentiable, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;
use core::slice;
use ndarray::{Array, ArrayBase, ArrayRef, ArrayViewMut, Ix0, aview0};
use num_complex::Complex;

/// The slot of an operand whose elements are taken as `A`.
pub trait SideSlot<A: Tangent>: Slot {
    type Dim: Rank;

    fn as_array<R>(sink: Sink<'_, Self>, run: impl FnOnce(ArraySink<'_, A, Self::Dim>) -> R) -> R;
}

impl<G: Tangent, D: Rank> SideSlot<G> for Array<G, D> {
    type Dim = D;

    #[inline]
    fn as_array<R>(sink: Sink<'_, Self>, run: impl FnOnce(ArraySink<'_, G, D>) -> R) -> R {
        run(sink.open(()).map_or(Sink::None, Sink::Lazy))
    }
}

impl<G: Tangent, D: Rank> SideSlot<G> for ArrayRef<G, D> {
    type Dim = D;

    #[inline]
    fn as_array<R>(sink: Sink<'_, Self>, run: impl FnOnce(ArraySink<'_, G, D>) -> R) -> R {
        run(sink)
    }
}

impl<A: Scalar> SideSlot<A> for A {
    type Dim = Ix0;

    #[inline]
    fn as_array<R>(sink: Sink<'_, A>, run: impl FnOnce(ArraySink<'_, A, Ix0>) -> R) -> R {
        let Some(number) = sink.open(()) else { return run(Sink::None) };
        let array = ArrayViewMut::from_shape((), slice::from_mut(number));
        run(Sink::Exact(&mut array.expect("it has one element")))
    }
}

impl<F: Real> SideSlot<Complex<F>> for F {
    type Dim = Ix0;

    #[inline]
    fn as_array<R>(sink: Sink<'_, F>, run: impl FnOnce(ArraySink<'_, Complex<F>, Ix0>) -> R) -> R {
        let Some(number) = sink.open(()) else { return run(Sink::None) };
        let mut point = Complex::from(*number);
        let result = <Complex<F> as SideSlot<Complex<F>>>::as_array(Sink::Exact(&mut point), run);
        *number = point.re;
        result
    }
}

type DimOf<T, A> = <<T as Differentiable>::Slot as SideSlot<A>>::Dim;

pub trait Side<A: Scalar>: Differentiable<Slot: SideSlot<A>> + Sized {
    fn with_array<R>(&self, run: impl FnOnce(&ArrayRef<A, DimOf<Self, A>>) -> R) -> R;

    #[inline]
    fn is_owned() -> bool {
        false
    }

    #[inline]
    fn into_kept(self, tape: &Tape) -> Kept<'_, A, DimOf<Self, A>> {
        self.with_array(|array| Kept::of(array, tape))
    }
}

impl<A: Scalar> Side<A> for A {
    #[inline]
    fn with_array<R>(&self, run: impl FnOnce(&ArrayRef<A, Ix0>) -> R) -> R {
        run(&aview0(self))
    }
}

impl<F: Real> Side<Complex<F>> for F {
    #[inline]
    fn with_array<R>(&self, run: impl FnOnce(&ArrayRef<Complex<F>, Ix0>) -> R) -> R {
        run(&aview0(&Complex::from(*self)))
    }
}

impl<A: Scalar, S: Storage<Elem = A>, D: Rank> Side<A> for ArrayBase<S, D> {
    #[inline]
    fn with_array<R>(&self, run: impl FnOnce(&ArrayRef<A, D>) -> R) -> R {
        run(self)
    }

    #[inline]
    fn is_owned() -> bool {
        S::OWNS
    }

    #[inline]
    fn into_kept(self, tape: &Tape) -> Kept<'_, A, D> {
        Kept::of(self, tape)
    }
}

macro_rules! borrowed {
    ($([$($generics:tt)*] $Array:ty),*) => {$(
        impl<A: Scalar, $($generics)* D: Rank> Side<A> for &$Array {
            #[inline]
            fn with_array<R>(&self, run: impl FnOnce(&ArrayRef<A, D>) -> R) -> R {
                run(self)
            }
        }
    )*};
}

borrowed!([S: Storage<Elem = A>,] ArrayBase<S, D>, [] ArrayRef<A, D>);

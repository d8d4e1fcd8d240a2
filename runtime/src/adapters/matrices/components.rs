//! `new`, which takes the entries row by row.

use crate::data::Real;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Pullback, SecondOrder, supports};
use crate::linear::twins::call::Call;
use crate::linear::twins::gate::Made;
use nalgebra::{Point, SMatrix};

#[derive(Clone, Copy)]
pub struct Components<const R: usize, const C: usize>;

supports!([const R: usize, const C: usize] Components<R, C>);

/// Each entry gives the names of so many entries, and the sizes of the matrices that have as many.
macro_rules! arities {
    ($($New:ident $names:tt: $($R:literal x $C:literal),+ $(and points $D:literal)?;)*) => {$(
        arities!(@trait $New $names);
        $(impl<F: Real> $New<F, $R, $C> for SMatrix<F, $R, $C> {})+
        $(arities!(@by_value $names SMatrix<F, $R, $C>, $R, $C);)+
        $(arities!(@by_value $names Point<F, $D>, $D, 1);)?
        $(impl<F: Real> $New<F, $D, 1> for Point<F, $D> {})?
    )*};
    (@by_value ($($name:ident)+) $Matrix:ty, $R:literal, $C:literal) => {
        impl<F: Real> Made<$Matrix> {
            #[inline(always)]
            #[allow(clippy::too_many_arguments)]
            pub fn differentiable_new(self, $($name: F,)+ call: Call) -> ($Matrix, Components<$R, $C>) {
                <$Matrix>::differentiable_new($($name,)+ call)
            }
        }
    };
    (@trait $New:ident ($($name:ident)+)) => {
        pub trait $New<F: Real, const R: usize, const C: usize>: From<SMatrix<F, R, C>> {
            #[inline(always)]
            #[allow(clippy::too_many_arguments)]
            fn differentiable_new($($name: F,)+ _: Call) -> (Self, Components<R, C>) {
                let entries = [$($name),+];
                (SMatrix::<F, R, C>::from_fn(|i, j| entries[i * C + j]).into(), Components)
            }
        }

        impl<'a, F: Real, const R: usize, const C: usize> Pullback<SMatrix<F, R, C>, ($(arities!(@sink $name),)+)>
            for Components<R, C>
        {
            #[inline(always)]
            fn pull(self, seed: SMatrix<F, R, C>, ($($name,)+): ($(arities!(@sink $name),)+)) {
                for (at, sink) in [$($name),+].into_iter().enumerate() {
                    carry(sink.open(()), seed[(at / C, at % C)]);
                }
            }

            #[inline(always)]
            fn push(self, _: SMatrix<F, R, C>, ($($name,)+): ($(arities!(@sink $name),)+), _: SecondOrder) -> SMatrix<F, R, C> {
                let entries = [$($name.copied()),+];
                SMatrix::from_fn(|i, j| entries[i * C + j])
            }
        }
    };
    (@sink $name:ident) => { Sink<'a, F> };
}

arities! {
    New1 (a): 1 x 1 and points 1;
    New2 (a b): 2 x 1, 1 x 2 and points 2;
    New3 (a b c): 3 x 1, 1 x 3 and points 3;
    New4 (a b c d): 4 x 1, 1 x 4, 2 x 2 and points 4;
    New5 (a b c d e): 5 x 1, 1 x 5 and points 5;
    New6 (a b c d e f): 6 x 1, 1 x 6, 2 x 3, 3 x 2 and points 6;
    New8 (a b c d e f g h): 2 x 4, 4 x 2;
    New9 (a b c d e f g h i): 3 x 3;
    New10 (a b c d e f g h i j): 2 x 5, 5 x 2;
    New12 (a b c d e f g h i j k l): 2 x 6, 6 x 2, 3 x 4, 4 x 3;
    New15 (a b c d e f g h i j k l m n o): 3 x 5, 5 x 3;
    New16 (a b c d e f g h i j k l m n o p): 4 x 4;
}

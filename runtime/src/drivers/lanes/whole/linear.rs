//! What a kernel's tangents and adjoints can be. They are `f64` whatever its floats are.

use crate::drivers::lanes::Vectors;
use crate::kernels::lanes::Lanes;

pub trait Linear: Copy + 'static {
    const IS_NOTHING: bool = false;
    const IS_FLOAT: bool = false;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// `self * slope + sum`.
    fn scaled_plus(self, slope: impl Into<f64>, sum: Self) -> Self;
    /// `float` in each lane.
    fn filled(self, float: impl Into<f64>) -> Self;

    /// They are none, unless it [`Self::IS_FLOAT`].
    #[inline(always)]
    fn as_floats(_all: &[Self]) -> &[f64] {
        &[]
    }
}

/// A tangent that can be multiplied by the adjoint `A`.
pub trait Times<A>: Linear {
    type Product: Linear;

    fn curved_plus(self, adjoint: A, sum: Self::Product) -> Self::Product;
}

/// Stands in a sweep that does not run.
#[derive(Clone, Copy)]
pub struct Nothing;

macro_rules! linear {
    ($(
        [$($generics:tt)*] $Type:ty: |$a:pat_param, $b:pat_param, $float:pat_param|
        $plus:expr, $minus:expr, $scaled:expr, $filled:expr, { $($more:tt)* }
    )*) => {$(
        #[allow(unused_variables)]
        impl<$($generics)*> Linear for $Type {
            #[inline(always)]
            fn plus(self, $b: Self) -> Self { let $a = self; $plus }
            #[inline(always)]
            fn minus(self, $b: Self) -> Self { let $a = self; $minus }
            #[inline(always)]
            fn scaled_plus(self, slope: impl Into<f64>, $b: Self) -> Self {
                let ($a, $float): (_, f64) = (self, slope.into());
                $scaled
            }
            #[inline(always)]
            fn filled(self, float: impl Into<f64>) -> Self {
                let ($a, $float): (_, f64) = (self, float.into());
                $filled
            }
            $($more)*
        }
    )*};
}

linear! {
    [] Nothing: |a, b, x| a, a, a, a, { const IS_NOTHING: bool = true; }
    [] f64: |a, b, x| a + b, a - b, a * x + b, x, {
        const IS_FLOAT: bool = true;
        #[inline(always)]
        fn as_floats(all: &[f64]) -> &[f64] { all }
    }
    [S: Vectors<f64>, const R: usize] Lanes<f64, S, R>: |a, b, x|
        a + b, a - b, a.times_plus(a.like(x), b), a.like(x), {}
}

impl<A: Linear> Times<A> for Nothing {
    type Product = Nothing;

    #[inline(always)]
    fn curved_plus(self, _: A, sum: Nothing) -> Nothing {
        sum
    }
}

impl<A: Linear> Times<A> for f64 {
    type Product = A;

    #[inline(always)]
    fn curved_plus(self, adjoint: A, sum: A) -> A {
        adjoint.scaled_plus(self, sum)
    }
}

impl<S: Vectors<f64>, const R: usize> Times<Nothing> for Lanes<f64, S, R> {
    type Product = Nothing;

    #[inline(always)]
    fn curved_plus(self, _: Nothing, sum: Nothing) -> Nothing {
        sum
    }
}

impl<S: Vectors<f64>, const R: usize> Times<f64> for Lanes<f64, S, R> {
    type Product = Self;

    #[inline(always)]
    fn curved_plus(self, adjoint: f64, sum: Self) -> Self {
        self.scaled_plus(adjoint, sum)
    }
}

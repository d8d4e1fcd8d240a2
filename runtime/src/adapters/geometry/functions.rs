//! The rules of nalgebra's free functions of two points.

#![allow(non_camel_case_types)] // A rule has the name of its function.

use crate::adapters::definitions::vectors;
use crate::adapters::equivalents::{Equivalent, Packed, Recorded};
use crate::data::{Differentiable, Real};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed};
use crate::linear::twins::call::Call;
use crate::linear::twins::identity::{Rule, Settles};
use nalgebra::{Point, Point3, SVector};

pub mod library {
    pub use nalgebra::{center, distance, distance_squared};

    /// One generic function serves both precisions.
    #[allow(non_upper_case_globals)]
    pub const none: () = ();
}

type Pair<F, const D: usize> = (SVector<F, D>, SVector<F, D>);
type Sinks<'a, F, const D: usize> = (Sink<'a, SVector<F, D>>, Sink<'a, SVector<F, D>>);

macro_rules! functions {
    ($($name:ident = $definition:ty;)*) => {$(
        pub struct $name;

        impl<Function: FnOnce(&Point3<f64>, &Point3<f64>) -> R, R> Settles<Function> for $name {}

        impl<'p, 'q, F: Real, const D: usize, R> Rule<(&'p Point<F, D>, &'q Point<F, D>), R> for $name
        where
            R: Differentiable<Tangent: Packed>,
            Equivalent<$definition, R::Tangent, Pair<F, D>>:
                Recorded<Arguments = Pair<F, D>> + for<'a> Pullback<R::Tangent, Sinks<'a, F, D>>,
        {
            type Back = Equivalent<$definition, R::Tangent, Pair<F, D>>;
            type Sinks<'a> = Sinks<'a, F, D>;
            type Pushed = Pushed<R::Tangent>;

            #[inline(always)]
            fn twin(
                function: impl FnOnce((&'p Point<F, D>, &'q Point<F, D>)) -> R,
                (a, b): (&'p Point<F, D>, &'q Point<F, D>),
                call: Call,
            ) -> (R, Self::Back) {
                (function((a, b)), Recorded::record((a.coords, b.coords), call))
            }

            #[inline(always)]
            fn push(back: Self::Back, sinks: Self::Sinks<'_>) -> Self::Pushed {
                Pushed(back.push(crate::data::Tangent::lazy_zero(), sinks, None))
            }
        }
    )*};
}

functions! {
    center = vectors::midpoint;
    distance = vectors::distance;
    distance_squared = vectors::distance_squared;
}

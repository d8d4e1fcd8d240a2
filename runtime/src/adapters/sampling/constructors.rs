//! The twins of the functions that make a distribution.

use super::pullbacks::{MadeOfOne, MadeOfTwo};
use crate::data::Real;
use crate::linear::twins::call::Call;
use crate::linear::twins::gate::Made;
use rand_distr::uniform::{self, SampleBorrow, SampleUniform};
use rand_distr::{
    Distribution, Exp, Exp1, ExpError, LogNormal, Normal, NormalError, StandardNormal, Uniform,
};

macro_rules! constructors {
    ($(
        $Rules:ident for $Name:ident, $Error:ty, where [$Bounded:ty: $Bound:path] {
            $($twin:ident = $function:ident($($x:ident: $X:ty),+) => $Back:ident;)+
        }
    )*) => {
        $(
            pub trait $Rules<F: Real> where $Bounded: $Bound {$(
                #[inline]
                fn $twin($($x: $X,)+ _: Call) -> (Result<$Name<F>, $Error>, $Back<F>) {
                    let made = $Name::$function($($x),+);
                    let back = $Back::new(made.is_ok());
                    (made, back)
                }
            )+}

            impl<F: Real> $Rules<F> for $Name<F> where $Bounded: $Bound {}

            impl<F: Real> Made<Result<$Name<F>, $Error>> where $Bounded: $Bound {
                pub fn ruled(self) -> Made<$Name<F>> {
                    Made::default()
                }
            }

            /// The same, for a call behind a gate.
            impl<F: Real> Made<$Name<F>> where $Bounded: $Bound {$(
                #[inline]
                pub fn $twin(self, $($x: $X,)+ call: Call) -> (Result<$Name<F>, $Error>, $Back<F>) {
                    <$Name<F> as $Rules<F>>::$twin($($x,)+ call)
                }
            )+}
        )*

        /// Without their names, which would hide the user's.
        pub mod all {
            $(pub use super::$Rules as _;)*
        }
    };
}

constructors! {
    NormalConstructors for Normal, NormalError, where [StandardNormal: Distribution<F>] {
        differentiable_new = new(mean: F, std_dev: F) => MadeOfTwo;
    }
    LogNormalConstructors for LogNormal, NormalError, where [StandardNormal: Distribution<F>] {
        differentiable_new = new(mu: F, sigma: F) => MadeOfTwo;
    }
    ExpConstructors for Exp, ExpError, where [Exp1: Distribution<F>] {
        differentiable_new = new(lambda: F) => MadeOfOne;
    }
    UniformConstructors for Uniform, uniform::Error, where [F: SampleUniform] {
        differentiable_new = new(low: impl SampleBorrow<F>, high: impl SampleBorrow<F>) => MadeOfTwo;
        differentiable_new_inclusive =
            new_inclusive(low: impl SampleBorrow<F>, high: impl SampleBorrow<F>) => MadeOfTwo;
    }
}

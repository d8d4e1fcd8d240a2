//! The elementary functions of lanes.
//!
//! Each lane gets the bits of the standard library's function, or with `RELAXED` is within 1 ulp.

use super::Lanes;
use crate::data::Real;
use crate::kernels::simd::Arithmetic;

macro_rules! functions {
    ($($name:ident),*) => {$(
        #[inline(always)]
        pub fn $name<const RELAXED: bool>(self) -> Self {
            self.map(F::$name)
        }
    )*};
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Lanes<F, S, R> {
    functions!(exp, exp_m1, ln, ln_1p, tanh, sin, cos);

    #[inline(always)]
    pub fn powf<const RELAXED: bool>(self, exponent: Self) -> Self {
        self.by_lane(|lane, base| base.powf(exponent.lane(lane)))
    }
}

//! The table's partials alone, for a result that has been computed in lanes.

use super::*;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::Arithmetic;

macro_rules! slopes_at {
    ($(
        $twin:ident = $method:ident($($x:ident),+) -> $result:pat => [$($partial:expr),+]
        $(, |$($d:pat_param),+| [$($second:expr),+])?;
    )*) => {
        #[allow(unused_variables)]
        pub trait SlopesAt: Real {
            $(
                #[inline(always)]
                fn $method($($x: Self,)+ $result: Self) -> [Self; [$(stringify!($x)),+].len()] {
                    [$($partial),+]
                }
            )*

            #[inline(always)]
            fn powi(x: Self, exponent: i32, result: Self) -> [Self; 1] {
                [whole_power_by_base(x, exponent, result)]
            }
        }

        /// The same in each lane, by the operand `AT`.
        pub trait SlopesInLanes<const AT: usize> {$(
            #[inline(always)]
            fn $method<F: Real, S: Arithmetic<F>, const R: usize>(
                $($x: Lanes<F, S, R>,)+ result: Lanes<F, S, R>,
            ) -> Lanes<F, S, R> {
                Lanes::of_each([$($x,)+ result], #[inline(always)] |[$($x,)+ result]| <F as SlopesAt>::$method($($x,)+ result)[AT])
            }
        )*}
    };
}

entries!(slopes_at);

impl<F: Real> SlopesAt for F {}

pub struct SlopesBy<const AT: usize>;

// The table's formulas for these call a function of one float. A slope need not have libm's bits.
impl<const AT: usize> SlopesInLanes<AT> for SlopesBy<AT> {
    #[inline(always)]
    fn sin<F: Real, S: Arithmetic<F>, const R: usize>(
        x: Lanes<F, S, R>,
        _: Lanes<F, S, R>,
    ) -> Lanes<F, S, R> {
        x.cos::<true>()
    }

    #[inline(always)]
    fn cos<F: Real, S: Arithmetic<F>, const R: usize>(
        x: Lanes<F, S, R>,
        _: Lanes<F, S, R>,
    ) -> Lanes<F, S, R> {
        -x.sin::<true>()
    }

    #[inline(always)]
    fn tanh<F: Real, S: Arithmetic<F>, const R: usize>(
        x: Lanes<F, S, R>,
        _: Lanes<F, S, R>,
    ) -> Lanes<F, S, R> {
        let decay = (-x.abs()).exp::<true>();
        let sech = (decay + decay) / decay.times_plus(decay, x.like(F::one()));
        sech * sech
    }
}

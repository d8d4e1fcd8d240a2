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
        pub struct SlopesBy<const AT: usize>;

        impl<const AT: usize> SlopesBy<AT> {$(
            #[inline(always)]
            pub fn $method<F: Real, S: Arithmetic<F>, const R: usize>(
                $($x: Lanes<F, S, R>,)+ result: Lanes<F, S, R>,
            ) -> Lanes<F, S, R> {
                Lanes::of_each([$($x,)+ result], #[inline(always)] |[$($x,)+ result]| <F as SlopesAt>::$method($($x,)+ result)[AT])
            }
        )*}
    };
}

entries!(slopes_at);

impl<F: Real> SlopesAt for F {}

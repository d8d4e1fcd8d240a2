//! The table's first and second partials alone, for a result that has been computed in lanes.

use super::narrow::Narrow;
use super::*;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::Arithmetic;
use crate::scalar::partials::position;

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

        /// Each method gives the partials of the `slope` by the operand `at`.
        #[allow(unused_imports, unused_variables)]
        pub trait CurvesAt: Real {
            $(
                #[inline(always)]
                fn $method($($x: Self,)+ result: Self, at: usize, slope: Self) -> [Self; [$(stringify!($x)),+].len()] {
                    use narrow::narrow as wide;
                    let ($result, mut slopes) = (result, <Self as SlopesAt>::$method($($x,)+ result));
                    slopes[at] = slope;
                    $(let [$($d),+] = slopes.map(wide);)?
                    let is_at_kink = Option::<Kink>::is_some(&kink_of!($method($($x),+)));
                    curves(slopes, &[$($(wide($second)),+)?], at, is_at_kink)
                }
            )*

            #[inline(always)]
            fn powi(x: Self, exponent: i32, result: Self, at: usize, slope: Self) -> [Self; 1] {
                curves([slope], &[whole_power_by_base_twice(x, exponent).into()], at, false)
            }
        }

        /// The slope in each lane, by the operand `AT`.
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
impl<F: Real> CurvesAt for F {}

/// The row `at` of a Hessian. It is NaN at a kink, and where a power of a slope may have left the range.
#[inline(always)]
fn curves<F: Real, const N: usize>(
    slopes: [F; N],
    second_partials: &[Narrow],
    at: usize,
    is_at_kink: bool,
) -> [F; N] {
    let (least, mut row) = (F::min_positive_value().widened().powf(0.2), [F::nan(); N]);
    let is_tiny = |slope: &F| (slope.widened().abs() < least) & !slope.is_zero();
    for (by, entry) in row.iter_mut().enumerate() {
        let second = second_partials.get(position::<N>(at, by)).map_or(0.0, |it| it.0);
        let is_in_range = !slopes.iter().any(is_tiny) | (second == slopes[at].widened());
        *entry = if is_in_range & !is_at_kink { n(second) } else { F::nan() };
    }
    row
}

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

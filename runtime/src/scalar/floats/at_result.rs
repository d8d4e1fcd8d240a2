//! The table's partials alone, for a result that has been computed in lanes.

use super::*;

macro_rules! slopes_at {
    ($(
        $twin:ident = $method:ident($($x:ident),+) -> $result:pat => [$($partial:expr),+]
        $(, |$($d:pat_param),+| [$($second:expr),+])?;
    )*) => {$(
        #[inline(always)]
        fn $method($($x: Self,)+ $result: Self) -> [Self; [$(stringify!($x)),+].len()] {
            [$($partial),+]
        }
    )*};
}

#[allow(unused_variables)]
pub trait SlopesAt: Real {
    entries!(slopes_at);

    #[inline(always)]
    fn powi(x: Self, exponent: i32, result: Self) -> [Self; 1] {
        [whole_power_by_base(x, exponent, result)]
    }
}

impl<F: Real> SlopesAt for F {}

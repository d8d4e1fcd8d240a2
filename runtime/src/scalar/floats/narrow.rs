//! A plain float that stands for a [`Wide`] in the table's second partials.

use crate::data::Real;
use crate::data::wide::{Wide, wide};
use core::ops::{Add, Div, Mul, Neg, Sub};

/// Its arithmetic can be vectorised. Its range is tested afterwards.
#[derive(Clone, Copy)]
pub struct Narrow(pub f64);

#[inline(always)]
pub fn narrow(x: impl Into<Narrow>) -> Narrow {
    x.into()
}

impl<F: Real> From<F> for Narrow {
    #[inline(always)]
    fn from(x: F) -> Narrow {
        Narrow(x.widened())
    }
}

impl From<Wide> for Narrow {
    #[inline]
    fn from(x: Wide) -> Narrow {
        Narrow(if x.exponent == 0 { x.mantissa } else { f64::NAN })
    }
}

impl From<Narrow> for Wide {
    #[inline]
    fn from(x: Narrow) -> Wide {
        wide(x.0)
    }
}

macro_rules! operators {
        ($($Trait:ident $method:ident),*) => {$(
            impl<T: Into<Narrow>> $Trait<T> for Narrow {
                type Output = Narrow;

                #[inline(always)]
                fn $method(self, other: T) -> Narrow {
                    Narrow(self.0.$method(other.into().0))
                }
            }
        )*};
    }
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Narrow {
    type Output = Narrow;

    #[inline(always)]
    fn neg(self) -> Narrow {
        Narrow(-self.0)
    }
}

//! `f16` and `bf16`. They are `Real`, so every rule for floats serves them.

use super::{Number, Real};
use half::{bf16, f16};

/// They lack these methods, so only generic code can call them.
macro_rules! through_f32 {
    ($($name:ident($($other:ident)?)),*) => {$(
        #[inline]
        fn $name(self $(, $other: Self)?) -> Self {
            Self::from_f32(self.to_f32().$name($($other.to_f32())?))
        }
    )*};
}

macro_rules! halves {
    ($($half:ty),*) => {$(
        impl Real for $half {
            #[inline]
            fn from_widened(value: f64) -> Self {
                Self::from_f64(value)
            }
            #[inline]
            fn widened(self) -> f64 {
                self.to_f64()
            }
            through_f32!(div_euclid(divisor), rem_euclid(divisor), midpoint(other));
            through_f32!(round_ties_even());
            fn next_up(self) -> Self {
                match self {
                    _ if self.is_nan() || self == Self::INFINITY => self,
                    _ if self < Self::ZERO => Self::from_bits(self.to_bits() - 1),
                    _ => Self::from_bits(self.copysign(Self::ONE).to_bits() + 1),
                }
            }
            fn next_down(self) -> Self {
                -(-self).next_up()
            }
        }

        impl Number for $half {}
    )*};
}
halves!(f16, bf16);

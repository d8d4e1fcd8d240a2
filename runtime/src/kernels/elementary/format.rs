//! What the formulas need to know about `f32` and `f64`.

use crate::data::Real;

pub trait Format: Real {
    const FRACTION_BITS: u32;
    /// The terms of each series after which the rest is well below an ulp.
    const EXP_TERMS: usize;
    const LN_TERMS: usize;
    /// ln 2, with enough trailing zeros that any exponent times it is exact.
    const LN_2_HIGH: Self;
    const LN_2_LOW: Self;
    /// Outside these, `exp` rounds to zero or overflows.
    const EXP_LIMITS: [Self; 2];

    /// The nearest integer as a float, and two powers of two whose product is 2 to that integer.
    /// Each is normal even where their product is not.
    fn round_to_powers(self) -> (Self, [Self; 2]);

    /// For a positive normal float, `(m, e)` such that it is `m 2^e` and `1/√2 <= m < √2`.
    fn split_exponent(self) -> (Self, Self);
}

macro_rules! format {
    ($float:ident, $bits:ty, $($constants:item)*) => {
        impl Format for $float {
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            $($constants)*

            #[inline(always)]
            fn round_to_powers(self) -> (Self, [Self; 2]) {
                // Adding this leaves an integer in the low bits, along with both factors' biases.
                const SHIFT: $float =
                    ((3 << (<$float>::FRACTION_BITS - 1)) + 2 * ($float::MAX_EXP as i64 - 1)) as _;
                let shifted = self + SHIFT;
                let both = shifted.to_bits();
                let first = both >> 1;
                let power = |biased: $bits| Self::from_bits(biased << Self::FRACTION_BITS);
                (shifted - SHIFT, [power(first), power(both - first)])
            }

            #[inline(always)]
            fn split_exponent(self) -> (Self, Self) {
                const LEAST: $bits = core::$float::consts::FRAC_1_SQRT_2.to_bits();
                const UNIT: $bits = 1 << <$float>::FRACTION_BITS;
                let moved = self.to_bits().wrapping_add($float::to_bits(1.0) - LEAST);
                // AVX2 cannot convert 64-bit integers, so the exponent becomes a float's low bits.
                let exponent = Self::from_bits((UNIT as Self).to_bits() | (moved / UNIT));
                let bias = (UNIT + $float::MAX_EXP as $bits - 1) as Self;
                (Self::from_bits(moved % UNIT + LEAST), exponent - bias)
            }
        }
    };
}

format! {
    f32, u32,
    const EXP_TERMS: usize = 6;
    const LN_TERMS: usize = 4;
    const LN_2_HIGH: f32 = f32::from_bits(core::f32::consts::LN_2.to_bits() & !0xfff);
    const LN_2_LOW: f32 = (core::f64::consts::LN_2 - Self::LN_2_HIGH as f64) as f32;
    const EXP_LIMITS: [f32; 2] = [-104.0, 89.0];
}

format! {
    f64, u64,
    const EXP_TERMS: usize = 12;
    const LN_TERMS: usize = 10;
    const LN_2_HIGH: f64 = f64::from_bits(core::f64::consts::LN_2.to_bits() & !0x1f_ffff);
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const EXP_LIMITS: [f64; 2] = [-746.0, 710.0];
}

//! Operations on the representation of floats, from which the elementary functions are made.

use super::Simd;

/// `N` constants in both precisions, where `N` is 8 or 16.
#[repr(C, align(64))]
pub struct Table<const N: usize> {
    pub double: [f64; N],
    pub single: [f32; N],
}

/// Where an operation needs integers, it takes each lane's bits as an unsigned one, and wraps.
pub trait Bits<F: Copy + Default>: Simd<F> {
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add_bits(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub_bits(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `if a < b { a } else { b }`.
    fn lesser(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `if a > b { a } else { b }`.
    fn greater(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `if a < b { c } else { d }`, with no trip through an integer mask.
    fn if_less(
        self,
        a: Self::Vector,
        b: Self::Vector,
        c: Self::Vector,
        d: Self::Vector,
    ) -> Self::Vector;
    fn shift_left(self, a: Self::Vector, count: u32) -> Self::Vector;
    fn shift_right(self, a: Self::Vector, count: u32) -> Self::Vector;
    /// The entries at `indices`, modulo `N`.
    fn look_up<const N: usize>(self, table: &Table<N>, indices: Self::Vector) -> Self::Vector;

    /// `a * 2^floor(exponent)`, if there is an instruction for that.
    #[inline(always)]
    fn scale(self, _a: Self::Vector, _exponent: Self::Vector) -> Option<Self::Vector> {
        None
    }
}

/// Implements [`Bits`] from a table of intrinsics.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
macro_rules! bits {
    (
        $instructions:ty, $float:ty, $vector:ty,
        floats: { $($name:ident($($operand:ident),+) $body:block)* }
        integers($to:ident, $from:ident): { $($integral:ident: $intrinsic:ident,)* }
        shifts: { $($shift:ident($shifted:ident, $count:ident) $shifting:block)* }
        look_up($table:ident: $N:ident, $indices:ident) $look_up:block
        $(scale: $scale:ident)?
    ) => {
        impl $crate::kernels::simd::Bits<$float> for $instructions {
            $(
                #[inline(always)]
                fn $name(self, $($operand: $vector),+) -> $vector {
                    // SAFETY: `self` proves that the processor has the instructions.
                    unsafe { $body }
                }
            )*
            $(
                #[inline(always)]
                fn $integral(self, a: $vector, b: $vector) -> $vector {
                    // SAFETY: `self` proves that the processor has the instruction.
                    unsafe { $from($intrinsic($to(a), $to(b))) }
                }
            )*
            $(
                #[inline(always)]
                fn $shift(self, a: $vector, count: u32) -> $vector {
                    // SAFETY: `self` proves that the processor has the instructions.
                    unsafe {
                        let ($shifted, $count) = ($to(a), count as i32);
                        $from($shifting)
                    }
                }
            )*
            #[inline(always)]
            fn look_up<const $N: usize>(
                self,
                $table: &$crate::kernels::simd::Table<$N>,
                indices: $vector,
            ) -> $vector {
                const { assert!($N == 8 || $N == 16) };
                // SAFETY: `self` proves that the processor has the instructions, and each load is
                // of entries that a table of this length has.
                unsafe {
                    let $indices = $to(indices);
                    $look_up
                }
            }
            $(
                #[inline(always)]
                fn scale(self, a: $vector, exponent: $vector) -> Option<$vector> {
                    // SAFETY: `self` proves that the processor has the instruction.
                    Some(unsafe { $scale(a, exponent) })
                }
            )?
        }
    };
}
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
pub(super) use bits;

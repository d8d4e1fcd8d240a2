//! Arrays as vectors, for the optimiser to map to whatever the target has.

use super::{Arithmetic, Bits, Instructions, Simd, Table};
use core::array::from_fn;

macro_rules! arrays {
    ($name:ident, bytes: $bytes:literal, registers: $registers:literal) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Instructions for $name {
            const FUSED: bool = false;

            #[inline]
            fn run<R>(self, body: impl FnOnce() -> R) -> R {
                body()
            }
        }

        arrays!($name, f32, single, $bytes / 4, $registers);
        arrays!($name, f64, double, $bytes / 8, $registers);
    };
    ($name:ident, $float:ty, $precision:ident, $lanes:expr, $registers:literal) => {
        impl Simd<$float> for $name {
            type Vector = [$float; $lanes];
            const LANES: usize = $lanes;
            const REGISTERS: usize = $registers;

            #[inline]
            fn splat(self, value: $float) -> Self::Vector {
                [value; $lanes]
            }
            #[inline]
            fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
                from_fn(|i| a[i] + b[i])
            }
            #[inline]
            fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector {
                from_fn(|i| a[i] * b[i] + c[i])
            }
            #[inline]
            fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2] {
                let half = |start: usize| from_fn(|i| [a, b][i % 2][start + i / 2]);
                [half(0), half($lanes / 2)]
            }
        }

        impl Bits<$float> for $name {
            arrays!(@vectors
                and(a, b) <$float>::from_bits(a.to_bits() & b.to_bits());
                xor(a, b) <$float>::from_bits(a.to_bits() ^ b.to_bits());
                add_bits(a, b) <$float>::from_bits(a.to_bits().wrapping_add(b.to_bits()));
                sub_bits(a, b) <$float>::from_bits(a.to_bits().wrapping_sub(b.to_bits()));
                lesser(a, b) if a < b { a } else { b };
                greater(a, b) if a > b { a } else { b };
                if_less(a, b, c, d) if a < b { c } else { d };
            );

            #[inline]
            fn shift_left(self, a: Self::Vector, count: u32) -> Self::Vector {
                from_fn(|i| <$float>::from_bits(a[i].to_bits() << count))
            }
            #[inline]
            fn shift_right(self, a: Self::Vector, count: u32) -> Self::Vector {
                from_fn(|i| <$float>::from_bits(a[i].to_bits() >> count))
            }
            #[inline]
            fn look_up<const N: usize>(self, table: &Table<N>, at: Self::Vector) -> Self::Vector {
                from_fn(|i| table.$precision[at[i].to_bits() as usize % N])
            }
        }

        impl Arithmetic<$float> for $name {
            type Each<T: Copy> = [T; $lanes];

            #[inline]
            fn each<T: Copy>(value: T) -> Self::Each<T> {
                [value; $lanes]
            }
            arrays!(@vectors sub(a, b) a - b; mul(a, b) a * b; div(a, b) a / b;);
            arrays!(@vectors sqrt(a) a.sqrt(); neg(a) -a; abs(a) a.abs(););
            arrays!(@masks less <, at_most <=, equal ==);

            #[inline]
            fn select(self, mask: u32, a: Self::Vector, b: Self::Vector) -> Self::Vector {
                from_fn(|i| if mask >> i & 1 == 1 { a[i] } else { b[i] })
            }
        }
    };
    (@vectors $($name:ident($($operand:ident),+) $value:expr;)*) => {$(
        #[inline]
        fn $name(self, $($operand: Self::Vector),+) -> Self::Vector {
            from_fn(|i| {
                $(let $operand = $operand[i];)+
                $value
            })
        }
    )*};
    (@masks $($name:ident $operator:tt),*) => {$(
        #[inline]
        fn $name(self, a: Self::Vector, b: Self::Vector) -> u32 {
            (0..a.len()).fold(0, |mask, i| mask | u32::from(a[i] $operator b[i]) << i)
        }
    )*};
}

arrays!(Portable, bytes: 16, registers: 16);
#[cfg(test)]
arrays!(Wide, bytes: 64, registers: 32);

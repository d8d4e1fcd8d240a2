//! Arrays as vectors, for the optimiser to map to whatever the target has.

use super::{Instructions, Simd};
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

        arrays!($name, f32, $bytes / 4, $registers);
        arrays!($name, f64, $bytes / 8, $registers);
    };
    ($name:ident, $float:ty, $lanes:expr, $registers:literal) => {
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
    };
}

arrays!(Portable, bytes: 16, registers: 16);
#[cfg(test)]
arrays!(Wide, bytes: 64, registers: 32);

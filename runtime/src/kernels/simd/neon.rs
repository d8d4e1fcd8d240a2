//! NEON, which is part of the target, so that there is nothing to detect.

use super::{Instructions, intrinsics};
use core::arch::aarch64::*;

#[derive(Clone, Copy, Debug)]
pub struct Neon;

impl Instructions for Neon {
    const FUSED: bool = true;

    #[inline]
    fn run<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

intrinsics! {
    Neon, f32, float32x4_t, registers: 32,
    splat: vdupq_n_f32,
    add: vaddq_f32,
    mul_add: |a, b, c| vfmaq_f32(c, a, b),
    interleave: |a, b| [vzip1q_f32(a, b), vzip2q_f32(a, b)],
}

intrinsics! {
    Neon, f64, float64x2_t, registers: 32,
    splat: vdupq_n_f64,
    add: vaddq_f64,
    mul_add: |a, b, c| vfmaq_f64(c, a, b),
    interleave: |a, b| [vzip1q_f64(a, b), vzip2q_f64(a, b)],
}

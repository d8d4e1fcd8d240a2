//! NEON, which is part of the target, so that there is nothing to detect.

use super::bits::bits;
use super::{Instructions, arithmetic, intrinsics};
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

arithmetic! {
    Neon, f32, float32x4_t,
    sub(a, b) -> vector { vsubq_f32(a, b) }
    mul(a, b) -> vector { vmulq_f32(a, b) }
    div(a, b) -> vector { vdivq_f32(a, b) }
    sqrt(a) -> vector { vsqrtq_f32(a) }
    neg(a) -> vector { vnegq_f32(a) }
    abs(a) -> vector { vabsq_f32(a) }
    less(a, b) -> mask { vaddvq_u32(vandq_u32(vcltq_f32(a, b), vld1q_u32([1, 2, 4, 8].as_ptr()))) }
    at_most(a, b) -> mask { vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32([1, 2, 4, 8].as_ptr()))) }
    equal(a, b) -> mask { vaddvq_u32(vandq_u32(vceqq_f32(a, b), vld1q_u32([1, 2, 4, 8].as_ptr()))) };
    select(mask, a, b) { vbslq_f32(vtstq_u32(vdupq_n_u32(mask), vld1q_u32([1, 2, 4, 8].as_ptr())), a, b) }
}

arithmetic! {
    Neon, f64, float64x2_t,
    sub(a, b) -> vector { vsubq_f64(a, b) }
    mul(a, b) -> vector { vmulq_f64(a, b) }
    div(a, b) -> vector { vdivq_f64(a, b) }
    sqrt(a) -> vector { vsqrtq_f64(a) }
    neg(a) -> vector { vnegq_f64(a) }
    abs(a) -> vector { vabsq_f64(a) }
    less(a, b) -> mask { vaddvq_u64(vandq_u64(vcltq_f64(a, b), vld1q_u64([1, 2].as_ptr()))) as u32 }
    at_most(a, b) -> mask { vaddvq_u64(vandq_u64(vcleq_f64(a, b), vld1q_u64([1, 2].as_ptr()))) as u32 }
    equal(a, b) -> mask { vaddvq_u64(vandq_u64(vceqq_f64(a, b), vld1q_u64([1, 2].as_ptr()))) as u32 };
    select(mask, a, b) { vbslq_f64(vtstq_u64(vdupq_n_u64(mask.into()), vld1q_u64([1, 2].as_ptr())), a, b) }
}

bits! {
    Neon, f32, float32x4_t,
    floats: {
        lesser(a, b) { vbslq_f32(vcltq_f32(a, b), a, b) }
        greater(a, b) { vbslq_f32(vcgtq_f32(a, b), a, b) }
        if_less(a, b, c, d) { vbslq_f32(vcltq_f32(a, b), c, d) }
    }
    integers(vreinterpretq_u32_f32, vreinterpretq_f32_u32): {
        and: vandq_u32,
        xor: veorq_u32,
        add_bits: vaddq_u32,
        sub_bits: vsubq_u32,
    }
    shifts: {
        shift_left(a, count) { vshlq_u32(a, vdupq_n_s32(count)) }
        shift_right(a, count) { vshlq_u32(a, vdupq_n_s32(-count)) }
    }
    look_up(table: N, indices) {
        // Each lane asks for the four bytes of its entry.
        let rows = vandq_u32(indices, vdupq_n_u32(N as u32 - 1));
        let bytes = vmlaq_n_u32(vdupq_n_u32(0x0302_0100), rows, 0x0404_0404);
        let (entries, bytes) = (table.single.as_ptr().cast(), vreinterpretq_u8_u32(bytes));
        vreinterpretq_f32_u8(if N == 8 {
            vqtbl2q_u8(vld1q_u8_x2(entries), bytes)
        } else {
            vqtbl4q_u8(vld1q_u8_x4(entries), bytes)
        })
    }
}

bits! {
    Neon, f64, float64x2_t,
    floats: {
        lesser(a, b) { vbslq_f64(vcltq_f64(a, b), a, b) }
        greater(a, b) { vbslq_f64(vcgtq_f64(a, b), a, b) }
        if_less(a, b, c, d) { vbslq_f64(vcltq_f64(a, b), c, d) }
    }
    integers(vreinterpretq_u64_f64, vreinterpretq_f64_u64): {
        and: vandq_u64,
        xor: veorq_u64,
        add_bits: vaddq_u64,
        sub_bits: vsubq_u64,
    }
    shifts: {
        shift_left(a, count) { vshlq_u64(a, vdupq_n_s64(count.into())) }
        shift_right(a, count) { vshlq_u64(a, vdupq_n_s64((-count).into())) }
    }
    look_up(table: N, indices) {
        let (a, b) = (vgetq_lane_u64::<0>(indices), vgetq_lane_u64::<1>(indices));
        vld1q_f64([table.double[a as usize % N], table.double[b as usize % N]].as_ptr())
    }
}

//! AVX2 with FMA, and AVX-512.

mod bits;

use super::{Instructions, arithmetic, intrinsics};
use core::arch::x86_64::*;

macro_rules! instructions {
    ($name:ident: $($feature:tt),*) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name(());

        impl $name {
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }
        }

        impl Instructions for $name {
            const FUSED: bool = true;

            #[inline(always)]
            fn run<R>(self, body: impl FnOnce() -> R) -> R {
                #[inline]
                $(#[target_feature(enable = $feature)])*
                fn enabled<R>(body: impl FnOnce() -> R) -> R {
                    body()
                }
                // SAFETY: only `detect` makes a `Self`, and it found these features.
                unsafe { enabled(body) }
            }
        }
    };
}
instructions!(Avx2: "avx2", "fma");
instructions!(Avx512: "avx512f", "avx512vl", "avx512dq", "avx512bw");

/// All ones in the first `words` 32-bit lanes.
#[inline]
#[target_feature(enable = "avx2")]
fn first_words(words: usize) -> __m256i {
    _mm256_cmpgt_epi32(_mm256_set1_epi32(words as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
}

/// Stores in pieces, since AMD's processors are slow at a masked store.
///
/// # Safety
/// `words` 32-bit lanes, fewer than 8, must be writable at `to`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn store_words(to: *mut f32, words: usize, vector: __m256) {
    let mut rest = _mm256_castps256_ps128(vector);
    // SAFETY: each piece is a binary digit of `words`, and follows the larger ones.
    unsafe {
        if words & 4 != 0 {
            _mm_storeu_ps(to, rest);
            rest = _mm256_extractf128_ps::<1>(vector);
        }
        if words & 2 != 0 {
            _mm_storeu_si64(to.add(words & 4).cast(), _mm_castps_si128(rest));
            rest = _mm_movehl_ps(rest, rest);
        }
        if words & 1 != 0 {
            _mm_store_ss(to.add(words & 6), rest);
        }
    }
}

intrinsics! {
    Avx2, f32, __m256, registers: 16,
    splat: _mm256_set1_ps,
    add: _mm256_add_ps,
    mul_add: |a, b, c| _mm256_fmadd_ps(a, b, c),
    interleave: |a, b| {
        let (low, high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
    },
    load_first: |from, count| _mm256_maskload_ps(from, first_words(count)),
    store_first: |to, count, vector| store_words(to, count, vector),
}

intrinsics! {
    Avx2, f64, __m256d, registers: 16,
    splat: _mm256_set1_pd,
    add: _mm256_add_pd,
    mul_add: |a, b, c| _mm256_fmadd_pd(a, b, c),
    interleave: |a, b| {
        let (low, high) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
        [_mm256_permute2f128_pd::<0x20>(low, high), _mm256_permute2f128_pd::<0x31>(low, high)]
    },
    load_first: |from, count| _mm256_maskload_pd(from, first_words(2 * count)),
    store_first: |to, count, vector| store_words(to.cast(), 2 * count, _mm256_castpd_ps(vector)),
}

#[inline(always)]
fn first_bits(count: usize) -> u32 {
    (1 << count) - 1
}

intrinsics! {
    Avx512, f32, __m512, registers: 32,
    splat: _mm512_set1_ps,
    add: _mm512_add_ps,
    mul_add: |a, b, c| _mm512_fmadd_ps(a, b, c),
    interleave: |a, b| {
        let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
        [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
    },
    load_first: |from, count| _mm512_maskz_loadu_ps(first_bits(count) as u16, from),
    store_first: |to, count, vector| _mm512_mask_storeu_ps(to, first_bits(count) as u16, vector),
}

intrinsics! {
    Avx512, f64, __m512d, registers: 32,
    splat: _mm512_set1_pd,
    add: _mm512_add_pd,
    mul_add: |a, b, c| _mm512_fmadd_pd(a, b, c),
    interleave: |a, b| {
        let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
        let high = _mm512_add_epi64(low, _mm512_set1_epi64(4));
        [_mm512_permutex2var_pd(a, low, b), _mm512_permutex2var_pd(a, high, b)]
    },
    load_first: |from, count| _mm512_maskz_loadu_pd(first_bits(count) as u8, from),
    store_first: |to, count, vector| _mm512_mask_storeu_pd(to, first_bits(count) as u8, vector),
}

arithmetic! {
    Avx2, f32, __m256,
    sub(a, b) -> vector { _mm256_sub_ps(a, b) }
    mul(a, b) -> vector { _mm256_mul_ps(a, b) }
    div(a, b) -> vector { _mm256_div_ps(a, b) }
    sqrt(a) -> vector { _mm256_sqrt_ps(a) }
    neg(a) -> vector { _mm256_xor_ps(_mm256_set1_ps(-0.0), a) }
    abs(a) -> vector { _mm256_andnot_ps(_mm256_set1_ps(-0.0), a) }
    less(a, b) -> mask { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(a, b)) as u32 }
    at_most(a, b) -> mask { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(a, b)) as u32 }
    equal(a, b) -> mask { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(a, b)) as u32 };
    select(mask, a, b) {
        let shifts = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
        let signs = _mm256_sllv_epi32(_mm256_set1_epi32(mask as i32), shifts);
        _mm256_blendv_ps(b, a, _mm256_castsi256_ps(signs))
    }
}

arithmetic! {
    Avx2, f64, __m256d,
    sub(a, b) -> vector { _mm256_sub_pd(a, b) }
    mul(a, b) -> vector { _mm256_mul_pd(a, b) }
    div(a, b) -> vector { _mm256_div_pd(a, b) }
    sqrt(a) -> vector { _mm256_sqrt_pd(a) }
    neg(a) -> vector { _mm256_xor_pd(_mm256_set1_pd(-0.0), a) }
    abs(a) -> vector { _mm256_andnot_pd(_mm256_set1_pd(-0.0), a) }
    less(a, b) -> mask { _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LT_OQ>(a, b)) as u32 }
    at_most(a, b) -> mask { _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LE_OQ>(a, b)) as u32 }
    equal(a, b) -> mask { _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(a, b)) as u32 };
    select(mask, a, b) {
        let shifts = _mm256_setr_epi64x(63, 62, 61, 60);
        let signs = _mm256_sllv_epi64(_mm256_set1_epi64x(mask.into()), shifts);
        _mm256_blendv_pd(b, a, _mm256_castsi256_pd(signs))
    }
}

arithmetic! {
    Avx512, f32, __m512,
    sub(a, b) -> vector { _mm512_sub_ps(a, b) }
    mul(a, b) -> vector { _mm512_mul_ps(a, b) }
    div(a, b) -> vector { _mm512_div_ps(a, b) }
    sqrt(a) -> vector { _mm512_sqrt_ps(a) }
    neg(a) -> vector { _mm512_xor_ps(_mm512_set1_ps(-0.0), a) }
    abs(a) -> vector { _mm512_andnot_ps(_mm512_set1_ps(-0.0), a) }
    less(a, b) -> mask { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b).into() }
    at_most(a, b) -> mask { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b).into() }
    equal(a, b) -> mask { _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b).into() };
    select(mask, a, b) { _mm512_mask_blend_ps(mask as u16, b, a) }
}

arithmetic! {
    Avx512, f64, __m512d,
    sub(a, b) -> vector { _mm512_sub_pd(a, b) }
    mul(a, b) -> vector { _mm512_mul_pd(a, b) }
    div(a, b) -> vector { _mm512_div_pd(a, b) }
    sqrt(a) -> vector { _mm512_sqrt_pd(a) }
    neg(a) -> vector { _mm512_xor_pd(_mm512_set1_pd(-0.0), a) }
    abs(a) -> vector { _mm512_andnot_pd(_mm512_set1_pd(-0.0), a) }
    less(a, b) -> mask { _mm512_cmp_pd_mask::<_CMP_LT_OQ>(a, b).into() }
    at_most(a, b) -> mask { _mm512_cmp_pd_mask::<_CMP_LE_OQ>(a, b).into() }
    equal(a, b) -> mask { _mm512_cmp_pd_mask::<_CMP_EQ_OQ>(a, b).into() };
    select(mask, a, b) { _mm512_mask_blend_pd(mask as u8, b, a) }
}

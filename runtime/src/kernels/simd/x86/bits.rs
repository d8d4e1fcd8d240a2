//! Bit operations and tables. Gathers are slow on many processors, so none is used.

use super::{Avx2, Avx512};
use crate::kernels::simd::bits::bits;
use core::arch::x86_64::*;

bits! {
    Avx2, f32, __m256,
    floats: {
        lesser(a, b) { _mm256_min_ps(a, b) }
        greater(a, b) { _mm256_max_ps(a, b) }
        if_less(a, b, c, d) { _mm256_blendv_ps(d, c, _mm256_cmp_ps::<_CMP_LT_OQ>(a, b)) }
    }
    integers(_mm256_castps_si256, _mm256_castsi256_ps): {
        and: _mm256_and_si256,
        xor: _mm256_xor_si256,
        add_bits: _mm256_add_epi32,
        sub_bits: _mm256_sub_epi32,
    }
    shifts: {
        shift_left(a, count) { _mm256_sll_epi32(a, _mm_cvtsi32_si128(count)) }
        shift_right(a, count) { _mm256_srl_epi32(a, _mm_cvtsi32_si128(count)) }
    }
    look_up(table: N, indices) {
        let entries = table.single.as_ptr();
        let first = _mm256_permutevar8x32_ps(_mm256_loadu_ps(entries), indices);
        if N == 8 {
            return first;
        }
        let second = _mm256_permutevar8x32_ps(_mm256_loadu_ps(entries.add(8)), indices);
        _mm256_blendv_ps(first, second, _mm256_castsi256_ps(_mm256_slli_epi32::<28>(indices)))
    }
}

bits! {
    Avx2, f64, __m256d,
    floats: {
        lesser(a, b) { _mm256_min_pd(a, b) }
        greater(a, b) { _mm256_max_pd(a, b) }
        if_less(a, b, c, d) { _mm256_blendv_pd(d, c, _mm256_cmp_pd::<_CMP_LT_OQ>(a, b)) }
    }
    integers(_mm256_castpd_si256, _mm256_castsi256_pd): {
        and: _mm256_and_si256,
        xor: _mm256_xor_si256,
        add_bits: _mm256_add_epi64,
        sub_bits: _mm256_sub_epi64,
    }
    shifts: {
        shift_left(a, count) { _mm256_sll_epi64(a, _mm_cvtsi32_si128(count)) }
        shift_right(a, count) { _mm256_srl_epi64(a, _mm_cvtsi32_si128(count)) }
    }
    look_up(table: N, indices) {
        let entries = &table.double;
        if N == 16 {
            let [a, b, c, d] = core::mem::transmute::<__m256i, [u64; 4]>(indices);
            let [a, b, c, d] = [a as usize % N, b as usize % N, c as usize % N, d as usize % N];
            return _mm256_setr_pd(entries[a], entries[b], entries[c], entries[d]);
        }
        // Only 32-bit words can be permuted. The shuffles of a constant table fold away.
        let first = _mm256_loadu_ps(entries.as_ptr().cast());
        let second = _mm256_loadu_ps(entries.as_ptr().add(4).cast());
        let front = _mm256_permute2f128_ps::<0x20>(first, second);
        let back = _mm256_permute2f128_ps::<0x31>(first, second);
        let indices = _mm256_shuffle_epi32::<0b10_10_00_00>(indices);
        let lows = _mm256_shuffle_ps::<0b10_00_10_00>(front, back);
        let highs = _mm256_shuffle_ps::<0b11_01_11_01>(front, back);
        _mm256_castps_pd(_mm256_blend_ps::<0b1010_1010>(
            _mm256_permutevar8x32_ps(lows, indices),
            _mm256_permutevar8x32_ps(highs, indices),
        ))
    }
}

bits! {
    Avx512, f32, __m512,
    floats: {
        lesser(a, b) { _mm512_min_ps(a, b) }
        greater(a, b) { _mm512_max_ps(a, b) }
        if_less(a, b, c, d) { _mm512_mask_blend_ps(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b), d, c) }
    }
    integers(_mm512_castps_si512, _mm512_castsi512_ps): {
        and: _mm512_and_si512,
        xor: _mm512_xor_si512,
        add_bits: _mm512_add_epi32,
        sub_bits: _mm512_sub_epi32,
    }
    shifts: {
        shift_left(a, count) { _mm512_sll_epi32(a, _mm_cvtsi32_si128(count)) }
        shift_right(a, count) { _mm512_srl_epi32(a, _mm_cvtsi32_si128(count)) }
    }
    look_up(table: N, indices) {
        let entries = table.single.as_ptr();
        if N == 8 {
            return _mm512_permutexvar_ps(indices, _mm512_broadcast_f32x8(_mm256_loadu_ps(entries)));
        }
        _mm512_permutexvar_ps(indices, _mm512_loadu_ps(entries))
    }
    scale: _mm512_scalef_ps
}

bits! {
    Avx512, f64, __m512d,
    floats: {
        lesser(a, b) { _mm512_min_pd(a, b) }
        greater(a, b) { _mm512_max_pd(a, b) }
        if_less(a, b, c, d) { _mm512_mask_blend_pd(_mm512_cmp_pd_mask::<_CMP_LT_OQ>(a, b), d, c) }
    }
    integers(_mm512_castpd_si512, _mm512_castsi512_pd): {
        and: _mm512_and_si512,
        xor: _mm512_xor_si512,
        add_bits: _mm512_add_epi64,
        sub_bits: _mm512_sub_epi64,
    }
    shifts: {
        shift_left(a, count) { _mm512_sll_epi64(a, _mm_cvtsi32_si128(count)) }
        shift_right(a, count) { _mm512_srl_epi64(a, _mm_cvtsi32_si128(count)) }
    }
    look_up(table: N, indices) {
        let entries = table.double.as_ptr();
        if N == 8 {
            return _mm512_permutexvar_pd(indices, _mm512_loadu_pd(entries));
        }
        _mm512_permutex2var_pd(_mm512_loadu_pd(entries), indices, _mm512_loadu_pd(entries.add(8)))
    }
    scale: _mm512_scalef_pd
}

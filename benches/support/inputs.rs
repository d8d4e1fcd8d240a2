//! Pseudo-random inputs that are the same in every run.

/// `len` values in `-scale..scale`, from a linear congruential generator (Knuth's MMIX constants).
pub fn uniform(seed: u64, len: usize, scale: f64) -> Vec<f64> {
    let mut state = seed;
    let mut next = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    (0..len).map(|_| scale * (2.0 * next() - 1.0)).collect()
}

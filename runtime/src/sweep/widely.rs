//! A second copy of a sweep, for processors with AVX2. Rust fuses and reorders no arithmetic, so
//! both copies give the same bits.

/// Only what is inlined into `sweep` gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn widely<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
    // An unoptimised build would compile each sweep twice for nothing.
    #[cfg(all(
        feature = "std",
        target_arch = "x86_64",
        not(target_feature = "avx2"),
        not(debug_assertions)
    ))]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
            sweep(first, second)
        }
        #[inline(never)]
        fn without<A, B, R>(sweep: &impl Fn(A, B) -> R, first: A, second: B) -> R {
            sweep(first, second)
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been found to have AVX2.
            unsafe { with_avx2(sweep, first, second) }
        } else {
            without(sweep, first, second)
        }
    }
    #[cfg(not(all(
        feature = "std",
        target_arch = "x86_64",
        not(target_feature = "avx2"),
        not(debug_assertions)
    )))]
    sweep(first, second)
}

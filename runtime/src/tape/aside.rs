//! Rare work in the middle of a hot loop.

/// Runs `work` out of line. In the usual convention of x86-64 a call may overwrite every vector
/// register, so the optimiser keeps a loop's floats in memory for the sake of one that hardly ever
/// runs. This convention preserves ten of them.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
#[allow(improper_ctypes_definitions)] // Only Rust calls it.
pub extern "win64-unwind" fn aside<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(never)]
pub fn aside<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// As `aside`, for a branch that is seldom taken.
#[inline(always)]
pub fn rarely<R>(work: impl FnOnce() -> R) -> R {
    core::hint::cold_path();
    aside(work)
}

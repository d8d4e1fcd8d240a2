//! Splits a large product over the threads of rayon's current pool.

use crate::data::Real;
use crate::kernels::simd::InstructionSet;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};

/// The multiplications that repay waking a thread.
const SHARE: usize = 1 << 21;
/// Parts start at multiples of this, so that few tiles are cut and few cache lines shared.
const ALIGNMENT: usize = 16;

fn shares<F>(a: ArrayView2<F>, b: ArrayView2<F>) -> usize {
    a.len().saturating_mul(b.ncols()) / SHARE
}

#[inline]
pub fn are_worthwhile<F>(a: ArrayView2<F>, b: ArrayView2<F>) -> bool {
    shares(a, b) > 1
}

pub fn multiply<F: Real>(
    a: ArrayView2<F>,
    b: ArrayView2<F>,
    out: ArrayViewMut2<F>,
    accumulate: bool,
) {
    split(shares(a, b).min(rayon_core::current_num_threads()), a, b, out, accumulate);
}

/// Cuts the longer side of the output, so that the operand that both sides read is the smaller.
pub fn split<F: Real>(
    parts: usize,
    a: ArrayView2<F>,
    b: ArrayView2<F>,
    out: ArrayViewMut2<F>,
    accumulate: bool,
) {
    let axis = Axis(usize::from(out.ncols() > out.nrows()));
    let (length, half) = (out.len_of(axis), parts / 2);
    let cut = (length / parts * half).next_multiple_of(ALIGNMENT);
    if cut == 0 || cut >= length {
        return super::multiply_with(InstructionSet::best(), a, b, out, accumulate);
    }
    let (a, b) = match axis {
        Axis(0) => (a.split_at(axis, cut), (b, b)),
        _ => ((a, a), b.split_at(axis, cut)),
    };
    let out = out.split_at(axis, cut);
    rayon_core::join(
        || split(half, a.0, b.0, out.0, accumulate),
        || split(parts - half, a.1, b.1, out.1, accumulate),
    );
}

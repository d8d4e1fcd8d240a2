//! Splits a large product over the threads of rayon's current pool.

use super::Product;
use crate::data::Real;
use crate::kernels::matrix::{Cells, Matrix, count, spans};
use crate::kernels::simd::InstructionSet;
use crate::tape::threads::with_helpers;
use std::sync::Mutex;

/// The multiplications that repay waking a thread.
const SHARE: usize = 1 << 21;
/// Parts start at multiples of this, so that few tiles are cut and few cache lines shared.
const ALIGNMENT: usize = 16;

fn shares<F>(a: Matrix<F>, b: Matrix<F>) -> usize {
    count(a.size()).saturating_mul(b.columns()) / SHARE
}

#[inline]
pub fn are_worthwhile<F>(a: Matrix<F>, b: Matrix<F>) -> bool {
    shares(a, b) > 1
}

pub fn multiply<F: Real>(a: Matrix<F>, b: Matrix<F>, out: Cells<F>, accumulate: bool) {
    split(shares(a, b).min(rayon_core::current_num_threads()), a, b, out, accumulate);
}

/// Cuts the longer side of the output, so that the operand that both sides read is the smaller.
pub fn split<F: Real>(parts: usize, a: Matrix<F>, b: Matrix<F>, out: Cells<F>, accumulate: bool) {
    let (is_wide, side) = (out.columns() > out.rows(), out.rows().max(out.columns()));
    let length = side.div_ceil(parts).next_multiple_of(ALIGNMENT).max(ALIGNMENT);
    let (whole, parts) =
        (&Shared(Product { a, b, out, accumulate }), Mutex::new(spans(side, length)));
    let next = || parts.lock().ok()?.next();
    let work = || {
        let whole: &Shared<F> = whole;
        while let Some(span) = next() {
            let part = if is_wide { whole.0.columns(span) } else { whole.0.rows(span) };
            super::multiply_with(InstructionSet::best(), part.a, part.b, part.out, accumulate);
        }
    };
    with_helpers(side.div_ceil(length).saturating_sub(1), &work, work);
}

struct Shared<'a, F>(Product<'a, F>);

// SAFETY: each part of the output is handed to one thread, and the caller does not return, or touch
// it, until all have finished. No two positions of an output share an address.
unsafe impl<F: Sync> Sync for Shared<'_, F> {}

//! Splits a large product over the threads of rayon's current pool.
//!
//! A thread that waits in `join` runs other tasks, which may want a lock or a cell that its caller
//! holds. So this one works through the parts itself, and waits only for those that others began.

use super::Product;
use crate::data::Real;
use crate::kernels::matrix::{Cells, Matrix, count, spans};
use crate::kernels::simd::InstructionSet;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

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
    with_helpers(side.div_ceil(length).saturating_sub(1), &|| {
        let whole: &Shared<F> = whole;
        while let Some(span) = next() {
            let part = if is_wide { whole.0.columns(span) } else { whole.0.rows(span) };
            super::multiply_with(InstructionSet::best(), part.a, part.b, part.out, accumulate);
        }
    });
}

struct Shared<'a, F>(Product<'a, F>);

// SAFETY: each part of the output is handed to one thread, and the caller does not return, or touch
// it, until all have finished. No two positions of an output share an address.
unsafe impl<F: Sync> Sync for Shared<'_, F> {}

type Work<'w> = &'w (dyn Fn() + Sync);

/// Work that other threads may join until this is dropped, which waits for those that have.
struct Offer(Arc<RwLock<Option<Work<'static>>>>);

impl Drop for Offer {
    fn drop(&mut self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// Runs `work` here, and on up to `helpers` threads that fall idle meanwhile.
fn with_helpers(helpers: usize, work: Work) {
    // SAFETY: a helper has the reference only under the lock. `offer` takes it back under that
    // lock before this function returns or unwinds.
    let lent = unsafe { core::mem::transmute::<Work, Work<'static>>(work) };
    let offer = Offer(Arc::new(RwLock::new(Some(lent))));
    for _ in 0..helpers {
        let offered = Arc::clone(&offer.0);
        rayon_core::spawn(move || {
            if let Ok(Some(work)) = offered.try_read().as_deref() {
                work();
            }
        });
    }
    work();
}

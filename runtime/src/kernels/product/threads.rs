//! Splits a large product over the threads of rayon's current pool.
//!
//! A thread that waits in `join` runs other tasks, which may want a lock or a cell that its caller
//! holds. So this one works through the parts itself, and waits only for those that others began.

use crate::data::Real;
use crate::kernels::simd::InstructionSet;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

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
    mut out: ArrayViewMut2<F>,
    accumulate: bool,
) {
    let axis = Axis(usize::from(out.ncols() > out.nrows()));
    let length = out.len_of(axis).div_ceil(parts).next_multiple_of(ALIGNMENT).max(ALIGNMENT);
    let parts = out.axis_chunks_iter_mut(axis, length).enumerate();
    let (helpers, parts) = (parts.len().saturating_sub(1), Mutex::new(parts));
    let next = || parts.lock().ok()?.next();
    with_helpers(helpers, &|| {
        while let Some((at, out)) = next() {
            let (mut a, mut b) = (a.view(), b.view());
            let cut = if axis == Axis(0) { &mut a } else { &mut b };
            cut.slice_axis_inplace(axis, (at * length..at * length + out.len_of(axis)).into());
            super::multiply_with(InstructionSet::best(), a, b, out, accumulate);
        }
    });
}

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

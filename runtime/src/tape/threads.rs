//! Lends work to the threads of rayon's current pool.
//!
//! A thread that waits in `join` runs other tasks, which may want a lock or a cell that its caller
//! holds. So this one works through the parts itself, and waits only for those that others began.

use core::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

type Work<'w> = &'w (dyn Fn() + Sync);

/// Work that other threads may join until this is dropped, which waits for those that have.
struct Offer(Arc<RwLock<Option<Work<'static>>>>);

impl Drop for Offer {
    fn drop(&mut self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// Runs `own` here, and `work` on up to `helpers` threads that fall idle meanwhile. A panic of
/// theirs goes on here.
pub(crate) fn with_helpers(helpers: usize, work: Work, own: impl FnOnce()) {
    if helpers == 0 {
        return own();
    }
    let panic: Mutex<Option<Box<dyn Any + Send>>> = Mutex::new(None);
    let caught = || {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            locked(&panic).get_or_insert(payload);
        }
    };
    // SAFETY: a helper has the reference only under the lock. `offer` takes it back under that
    // lock before this function returns or unwinds.
    let lent = unsafe { core::mem::transmute::<Work, Work<'static>>(&caught) };
    let offer = Offer(Arc::new(RwLock::new(Some(lent))));
    for _ in 0..helpers {
        let offered = Arc::clone(&offer.0);
        rayon_core::spawn(move || {
            if let Ok(Some(work)) = offered.try_read().as_deref() {
                work();
            }
        });
    }
    own();
    drop(offer);
    if let Some(payload) = locked(&panic).take() {
        resume_unwind(payload);
    }
}

/// For a list of parts or of results, which no panic leaves half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! A stack of floats that is changed through a shared reference.
//!
//! A sweep of second order touches one for each product, where the flag of a `RefCell` doubled its
//! time.

use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::mem;

#[derive(Default)]
pub struct Stack(UnsafeCell<Vec<f64>>);

impl Stack {
    #[inline(always)]
    fn with<R>(&self, run: impl FnOnce(&mut Vec<f64>) -> R) -> R {
        // SAFETY: it is not `Sync`, and no closure in this file can reach the stack a second time.
        run(unsafe { &mut *self.0.get() })
    }

    #[inline(always)]
    pub fn push<const N: usize>(&self, floats: [f64; N]) {
        self.with(|all| all.extend_from_slice(&floats));
    }

    #[inline]
    pub fn extend(&self, floats: &[f64]) {
        self.with(|all| all.extend_from_slice(floats));
    }

    #[inline(always)]
    pub fn pop<const N: usize>(&self) -> [f64; N] {
        self.with(|all| {
            let last = *all.last_chunk().expect("the sweep before has pushed them");
            all.truncate(all.len() - N);
            last
        })
    }

    /// The last ones below `end`.
    #[inline(always)]
    pub fn before<const N: usize>(&self, end: usize) -> [f64; N] {
        self.with(|all| *all[..end].last_chunk().expect("the sweep before has pushed them"))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.with(|all| all.len())
    }

    #[inline]
    pub fn replace(&self, floats: Vec<f64>) -> Vec<f64> {
        self.with(|all| mem::replace(all, floats))
    }

    #[inline]
    pub fn clear(&self) {
        self.with(Vec::clear);
    }
}

//! A clone is differentiated as a copy, so one that was written by hand fails to build. Its work is
//! checked too, since the derive may not see the source, and trusts a type that is `Copy`.

use crate::data::{Data, Differentiable, Tangent};
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::put;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::twins::call::{Call, Writes};
use alloc::vec::Vec;

/// Fails to build if a clone of `T` runs a `Clone` that was written by hand.
#[inline(always)]
pub fn only_if_copied<T: Differentiable + ?Sized>() {
    // rustc builds what is only mentioned, and for a recursive type it would never return.
    if false {
        T::refuse_written_clone::<()>();
    }
}

/// A hash of the floats in a value that is about to be cloned.
#[derive(Clone, Copy)]
pub struct Original(u64);

impl Original {
    #[inline]
    pub fn of<T: Differentiable + ?Sized>(value: &T) -> Self {
        only_if_copied::<T>();
        let mut hash = 0_u64;
        value.visit_cloned(&mut |float, _| {
            hash = (hash.rotate_left(5) ^ float.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        });
        Original(hash)
    }

    #[inline]
    #[track_caller]
    pub fn expect<T: Differentiable + ?Sized>(self, copy: &T) {
        assert!(
            Self::of(copy).0 == self.0,
            "cannot differentiate a `clone` of `{}` that changes its numbers; the \
             `impl Clone` that does so needs `#[differentiable]`, and has to be called on its own \
             type, not through one that holds it",
            core::any::type_name::<T>()
        );
    }

    #[inline]
    #[track_caller]
    pub fn expect_each<T: Differentiable>(self, copies: &[T]) {
        copies.iter().for_each(|copy| self.expect(copy));
    }
}

impl<T: Differentiable> Probe<Vec<T>> {
    /// For `vec![value; n]`, whose last element is the value itself.
    #[inline]
    #[track_caller]
    pub fn expect_repeated(self, all: &[T]) {
        if let [copies @ .., value] = all {
            Original::of(value).expect_each(copies);
        }
    }
}

pub trait CloneFromRule: Data + Clone {
    #[inline]
    #[track_caller]
    fn differentiable_clone_from(
        &mut self,
        source: &Self,
        _: Call<Writes>,
    ) -> ((), CloneFrom<Self::Tangent>) {
        self.clone_from(source);
        (Original::of(source).expect(self), CloneFrom::new())
    }
}

impl<T: Data + Clone> CloneFromRule for T {}

pullback! {
    CloneFrom<A>() where [A: Tangent] |(): (), target: A, source: A| {
        carry(source.open(()), take(target.open(())));
    } forwards {
        put(target.open(()), source.copied());
    }
}

//! Finds the operation that first makes an adjoint infinite or NaN.

use crate::data::Tangent;
use crate::data::slot::Opaque;
use core::cell::Cell;

pub trait Traced {
    #[track_caller]
    fn expect_finite(&self, _operation: &str) {}
}

impl Traced for Opaque {}

impl<A: Tangent> Traced for A {
    #[track_caller]
    fn expect_finite(&self, operation: &str) {
        let mut first = None;
        self.visit_floats(&mut |float, _| first = first.or((!float.is_finite()).then_some(float)));
        if let Some(float) = first.filter(|_| !is_auditing()) {
            let place = core::panic::Location::caller();
            panic!("the derivative of `{operation}` at {place} gives an adjoint of {float}");
        }
    }
}

thread_local! {
    static IS_AUDITING: Cell<bool> = const { Cell::new(false) };
}

/// Whether the adjoints that are being swept are an audit's, which the user is not to see.
pub(crate) fn is_auditing() -> bool {
    IS_AUDITING.try_with(Cell::get).unwrap_or(false)
}

pub fn auditing<R>(sweep: impl FnOnce() -> R) -> R {
    auditing_if(true, sweep)
}

pub fn auditing_if<R>(is_audit: bool, sweep: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = IS_AUDITING.try_with(|flag| flag.set(self.0));
        }
    }
    let _restore = Restore(IS_AUDITING.try_with(|flag| flag.replace(is_audit)).unwrap_or(false));
    sweep()
}

//! Finds the operation that first makes an adjoint infinite or NaN.

use crate::adjoint::slot::Opaque;
use crate::checkpoint::audit::is_auditing;
use crate::data::Tangent;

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

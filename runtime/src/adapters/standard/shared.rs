//! `Rc::new` and `Arc::new`. A handle is differentiated as a copy of its target.

use super::conversions::{Copied, CopyOf};
use crate::data::Differentiable;
use crate::linear::adjoint::transfer::Carry;
use crate::linear::twins::call::Call;
use alloc::rc::Rc;
use alloc::sync::Arc;

macro_rules! constructors {
    ($($name:ident for $pointer:ident),*) => {$(
        extension! {
            $name<T: Differentiable> for $pointer<T> {
                fn differentiable_new(value: T, _: Call) -> ($pointer<T>, CopyOf<T>)
                where [T::Slot: Carry<T::Tangent>] {
                    let pullback = Copied::new(value.slot_extent());
                    ($pointer::new(value), pullback)
                }
            }
        }
    )*};
}
constructors!(RcRules for Rc, ArcRules for Arc);

//! The conversions of `f16` and `bf16`, which have no `as`.

use crate::linear::guards::Unborrowed;
use crate::linear::twins::call::Call;
use crate::linear::twins::casts::Converted;
use crate::linear::twins::gate::AnyFloat;
use half::{bf16, f16};

type Back<From, To> = Converted<From, To, ()>;

macro_rules! conversions {
    ($($name:ident for $half:ty),*) => {$(
        extension! {
            $name<> for $half {
                fn differentiable_from_f32(value: f32, _: Call) -> ($half, Back<f32, $half>) {
                    (<$half>::from_f32(value), Converted::new(()))
                }
                fn differentiable_from_f64(value: f64, _: Call) -> ($half, Back<f64, $half>) {
                    (<$half>::from_f64(value), Converted::new(()))
                }
                // By value, so that they come before the twins of `ToPrimitive`, as the methods do.
                fn differentiable_to_f32(self, _: Call) -> (f32, Back<$half, f32>) {
                    (self.to_f32(), Converted::new(()))
                }
                fn differentiable_to_f64(self, _: Call) -> (f64, Back<$half, f64>) {
                    (self.to_f64(), Converted::new(()))
                }
            }
        }
    )*};
}
conversions!(HalfRules for f16, BrainHalfRules for bf16);

impl AnyFloat for half::f16 {}
#[diagnostic::do_not_recommend]
impl Unborrowed for half::f16 {}
impl AnyFloat for half::bf16 {}
#[diagnostic::do_not_recommend]
impl Unborrowed for half::bf16 {}

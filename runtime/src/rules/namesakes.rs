//! Exposes a method that hides another of its name, whose twin would be called in its place.

use super::gate::NoTwin;
use crate::adjoint::probe::Probe;
use crate::data::Real;

macro_rules! rivals {
    ($($($method:ident)* => $arguments:tt;)*) => {
        /// Its methods exist for name lookup alone. If rustc reports one as ambiguous, the other
        /// candidate is what the function calls, and has no derivative.
        pub trait BuiltInDerivative<F>: Sized {
            $($(rivals!(@one $method $arguments);)*)*
        }
    };
    (@one $method:ident ($($Argument:ty),*)) => {
        #[allow(clippy::wrong_self_convention)]
        fn $method(self $(, _: $Argument)*) {}
    };
}

rivals! {
    recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan sin_cos asin acos atan
    to_degrees to_radians sinh cosh tanh asinh acosh atanh fract next_up next_down abs floor ceil
    round round_ties_even trunc signum => ();
    powf midpoint log atan2 abs_sub copysign hypot rem_euclid div_euclid max min => (F);
    mul_add clamp => (F, F);
    powi => (i32);
}

impl<F: Real> BuiltInDerivative<F> for &F {}
impl<F: Real> BuiltInDerivative<F> for &mut F {}

impl<F: Real> Probe<F> {
    /// In place of a receiver whose bounds give it two methods of one name. Only a reference can
    /// have a rival.
    pub fn concrete(self, _: F) -> f64 {
        any_value()
    }
}

pub trait NoFloat<T>: Sized {
    fn concrete(self, receiver: T) -> T {
        receiver
    }
}

impl<T> NoFloat<T> for Probe<T> {}

/// An argument for a call that is type-checked and never run.
pub fn any_value<T>() -> T {
    unreachable!("generated code calls this only under `if false`")
}

/// A name that a type's own `impl` has, as opposed to one that only a trait supplies.
pub struct Found;

impl Probe<NoTwin> {
    pub fn namesake(self) -> NoTwin {
        NoTwin
    }
}

pub trait Inherent: Sized {
    fn namesake(self) -> Found {
        Found
    }
}

impl<T> Inherent for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: the type has one of the same name without a derivative",
    label = "calls mean that other method",
    note = "put `#[differentiable]` on the `impl` block that has it, or rename one of the two"
)]
pub trait Accompanied {}

#[diagnostic::do_not_recommend]
impl<Twin> Accompanied for (NoTwin, Twin) {}

#[diagnostic::do_not_recommend]
impl Accompanied for (Found, Found) {}

pub fn twin_if_inherent(_: impl Accompanied) {}

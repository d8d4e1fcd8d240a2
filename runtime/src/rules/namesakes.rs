//! Rivals of the float methods, which expose a user's trait method of the same name.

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

/// An argument for a call that is type-checked and never run.
pub fn any_value<T>() -> T {
    unreachable!("generated code calls this only under `if false`")
}

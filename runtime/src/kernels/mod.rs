//! The loops in which array code spends its time.

use crate::data::Real;
use ndarray::{ArrayView2, ArrayViewMut2};

/// `out = a b`, whatever `out` held, or else `out += a b`.
pub fn multiply<F: Real>(
    a: ArrayView2<F>,
    b: ArrayView2<F>,
    mut out: ArrayViewMut2<F>,
    accumulate: bool,
) {
    let kept = F::from_widened(if accumulate { 1.0 } else { 0.0 });
    ndarray::linalg::general_mat_mul(F::one(), &a, &b, kept, &mut out);
}

/// Runs an inlined closure with the best instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(run: impl FnOnce() -> R) -> R {
    run()
}

macro_rules! in_place {
    ($($name:ident: |$x:ident| $value:expr;)*) => {$(
        pub fn $name<F: Real>(values: &mut [F]) {
            values.iter_mut().for_each(|value| *value = { let $x = *value; $value });
        }
    )*};
}

in_place! {
    exp: |x| x.exp();
    exp_m1: |x| x.exp_m1();
    ln: |x| x.ln();
    ln_1p: |x| x.ln_1p();
    tanh: |x| x.tanh();
    sigmoid: |x| x.min(F::from_widened(0.0)).exp() / ((-x.abs()).exp() + F::one());
}

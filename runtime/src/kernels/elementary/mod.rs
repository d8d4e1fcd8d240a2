//! Elementary functions of every float in a slice, in place.

mod format;
mod formulas;
#[cfg(test)]
mod tests;

use super::simd::{InstructionSet, Instructions, with_instructions};
use crate::data::Real;
use core::any::Any;
use format::Format;

/// A function's loops for `f32` and for `f64`. Statics are compiled here, and not by each caller.
struct Loops(Loop<f32>, Loop<f64>);
type Loop<F> = fn(InstructionSet, &mut [F]);

impl Loops {
    #[inline]
    fn of<F: Real>(&self) -> Option<Loop<F>> {
        let (single, double): (&dyn Any, &dyn Any) = (&self.0, &self.1);
        single.downcast_ref().or(double.downcast_ref()).copied()
    }

    /// Half precision goes through `f32`.
    #[inline]
    fn run<F: Real>(&self, set: InstructionSet, values: &mut [F]) {
        if let Some(own) = self.of() {
            return own(set, values);
        }
        let mut singles = Vec::from_iter(values.iter().map(|value| value.widened() as f32));
        self.0(set, &mut singles);
        values.iter_mut().zip(singles).for_each(|(value, it)| *value = F::from_widened(it.into()));
    }
}

macro_rules! in_place {
    ($($(#[$doc:meta])* $name:ident, $loops:ident;)*) => {$(
        static $loops: Loops = {
            fn each<F: Format, I: Instructions>(simd: I, values: &mut [F]) {
                simd.run(
                    #[inline(always)]
                    move || {
                        for value in values {
                            *value = formulas::$name::<F, I>(*value);
                        }
                    },
                )
            }
            fn dispatch<F: Format>(set: InstructionSet, values: &mut [F]) {
                with_instructions!(set, |simd| each(simd, values))
            }
            Loops(dispatch, dispatch)
        };

        $(#[$doc])*
        #[inline]
        pub fn $name<F: Real>(values: &mut [F]) {
            $loops.run(InstructionSet::best(), values)
        }
    )*};
}

in_place! {
    exp, EXP;
    exp_m1, EXP_M1;
    ln, LN;
    ln_1p, LN_1P;
    tanh, TANH;
    /// `1 / (1 + e^-x)`.
    sigmoid, SIGMOID;
}

//! Elementary functions of every float in a slice, in place.

#[cfg(test)]
mod tests;

use super::lanes::Lanes;
use super::simd::{InstructionSet, with_instructions};
use crate::data::Real;
use core::any::Any;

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
    ($($(#[$doc:meta])* $name:ident, $loops:ident, $each:ident;)*) => {$(
        static $loops: Loops = Loops(
            |set, values| with_instructions!(set, |simd| Lanes::<_, _, 4>::$each(simd, values)),
            |set, values| with_instructions!(set, |simd| Lanes::<_, _, 4>::$each(simd, values)),
        );

        $(#[$doc])*
        #[inline]
        pub fn $name<F: Real>(values: &mut [F]) {
            $loops.run(InstructionSet::best(), values)
        }
    )*};
}

in_place! {
    exp, EXP, exp_in_place;
    exp_m1, EXP_M1, exp_m1_in_place;
    ln, LN, ln_in_place;
    ln_1p, LN_1P, ln_1p_in_place;
    tanh, TANH, tanh_in_place;
    /// `1 / (1 + e^-x)`.
    sigmoid, SIGMOID, sigmoid_in_place;
}

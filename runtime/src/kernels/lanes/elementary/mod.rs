//! The elementary functions of lanes.
//!
//! Each lane gets the bits of the standard library's function, or with `RELAXED` is within 1 ulp.
//! For the same bits, `exp`, `ln` and `powf` are computed to well beyond the last one, and only the
//! lanes that libm might round the other way take a scalar call.
//!
//! Each function's body is behind a `run` of its own, so it is compiled once for each type of
//! lanes, and the optimiser inlines it only where it is small or has one caller.

mod circular;
mod exponential;
mod libm;
mod logarithm;
mod pair;
mod power;
mod series;
#[cfg(feature = "ndarray")]
mod slices;
mod tables;
#[cfg(test)]
mod tests;
mod vector;

use super::Lanes;
use crate::data::Real;
use crate::kernels::simd::Arithmetic;
use pair::Attempt;
use vector::Vector;

macro_rules! functions {
    ($(
        $name:ident($x:ident $(, $y:ident)?) { relaxed: $relaxed:expr $(, checked: $checked:expr)? }
    )*) => {$(
        #[inline(always)]
        pub fn $name<const RELAXED: bool>(self $(, $y: Self)?) -> Self {
            let $x = self;
            self.simd.run(#[inline(always)] || {
                let attempt = 'attempt: {
                    if RELAXED {
                        break 'attempt $relaxed;
                    }
                    $(if Self::CHECKS && libm::is_known() {
                        break 'attempt $checked;
                    })?
                    return every_lane(&$x, |_lane, it| it.$name($($y.lane(_lane))?));
                };
                completed(attempt, #[inline(always)] |lane| $x.lane(lane).$name($($y.lane(lane))?))
            })
        }
    )*};
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Lanes<F, S, R> {
    /// Without FMA, or with two lanes, the extra precision costs more than the scalar calls.
    const CHECKS: bool = S::FUSED && S::LANES >= 4;

    functions! {
        exp(x) { relaxed: (exponential::exp(x), Self::ALL), checked: exponential::checked_exp(x) }
        exp_m1(x) { relaxed: (exponential::exp_m1(x), Self::ALL) }
        tanh(x) { relaxed: (exponential::tanh(x), Self::ALL) }
        ln(x) { relaxed: (logarithm::ln(x), Self::ALL), checked: logarithm::checked_ln(x) }
        ln_1p(x) { relaxed: (logarithm::ln_1p(x), Self::ALL) }
        sin(x) { relaxed: circular::sin(x) }
        cos(x) { relaxed: circular::cos(x) }
        powf(x, y) { relaxed: power::powf::<_, true>(x, y), checked: power::powf::<_, false>(x, y) }
    }
}

/// Compiled without the wide registers, which each call would otherwise have to save.
#[inline(never)]
fn every_lane<F: Real, S: Arithmetic<F>, const R: usize>(
    x: &Lanes<F, S, R>,
    scalar: impl Fn(usize, F) -> F,
) -> Lanes<F, S, R> {
    x.by_lane(scalar)
}

/// Fills in the lanes that `attempt` leaves open.
#[inline(always)]
fn completed<F: Real, S: Arithmetic<F>, const R: usize>(
    (mut values, sure): Attempt<Lanes<F, S, R>>,
    scalar: impl Fn(usize) -> F,
) -> Lanes<F, S, R> {
    let (simd, mut open) = (values.simd, !sure & <Lanes<F, S, R> as Vector>::ALL);
    while open != 0 {
        let lane = open.trailing_zeros() as usize;
        let (value, vector) = (simd.splat(scalar(lane)), &mut values.vectors[lane / S::LANES % R]);
        // Storing one float would stall the next load of its register.
        *vector = simd.select(1 << (lane % S::LANES), value, *vector);
        open &= open - 1;
    }
    values
}

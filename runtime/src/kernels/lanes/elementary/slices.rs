//! The formulas that arrays use, on every float of a slice.

use super::exponential::quick;
use super::logarithm;
use crate::data::Real;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::Arithmetic;

macro_rules! in_place {
    ($($name:ident: $formula:path;)*) => {$(
        pub(in crate::kernels) fn $name(simd: S, values: &mut [F]) {
            simd.run(#[inline(always)] move || {
                let rest = Self::blocks(simd, values, #[inline(always)] |x| $formula(x));
                let rest = Lanes::<F, S, 1>::blocks(simd, rest, #[inline(always)] |x| $formula(x));
                if !rest.is_empty() {
                    // Spare lanes hold 1, for which no formula takes a slow path.
                    let (mask, ones) = ((1 << rest.len()) - 1, simd.splat(F::one()));
                    let vectors = [simd.select(mask, simd.pack_some(rest), ones)];
                    simd.unpack_some($formula(Lanes { simd, vectors }).vectors[0], rest);
                }
            })
        }
    )*};
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Lanes<F, S, R> {
    in_place! {
        exp_in_place: quick::exp;
        exp_m1_in_place: quick::exp_m1;
        ln_in_place: logarithm::ln;
        ln_1p_in_place: logarithm::ln_1p;
        tanh_in_place: quick::tanh;
        sigmoid_in_place: quick::sigmoid;
    }

    /// Applies `formula` to each whole block, and returns what is left over.
    #[inline(always)]
    fn blocks(simd: S, values: &mut [F], formula: impl Fn(Self) -> Self) -> &mut [F] {
        let mut blocks = values.chunks_exact_mut(Self::COUNT);
        for block in &mut blocks {
            let mut lanes = Self::splat(simd, F::zero());
            for at in 0..R {
                lanes.vectors[at] = simd.pack(&block[at * S::LANES..]);
            }
            let lanes = formula(lanes);
            for at in 0..R {
                simd.unpack_some(lanes.vectors[at], &mut block[at * S::LANES..]);
            }
        }
        blocks.into_remainder()
    }
}

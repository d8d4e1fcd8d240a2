//! Long sweeps, for after a change to a formula.

use super::cases::{FUNCTIONS, Function, same, samples, ulps};
use crate::data::Real;
use crate::kernels::simd::{Arithmetic, InstructionSet, with_instructions};
use crate::kernels::testing::Random;

const BATCH: usize = 3 << 14;

/// Every `f32` from 2^-27 to 2^17, and one run in `sparsity` of the others. Pairs are sampled.
fn singles(function: Function, sparsity: u32) -> impl Iterator<Item = Vec<[f32; 2]>> {
    let mut random = Random(3);
    let is_kept =
        move |high: &u32| (100..144).contains(&(high >> 7 & 255)) || high.is_multiple_of(sparsity);
    (0..1 << 16).filter(is_kept).map(move |high| match function {
        Function::Powf => samples(function, &mut random, BATCH / 4),
        _ => (0..1 << 16).map(|low| [f32::from_bits(high << 16 | low); 2]).collect(),
    })
}

fn doubles(function: Function, count: usize) -> impl Iterator<Item = Vec<[f64; 2]>> {
    let mut random = Random(4);
    (0..count.div_ceil(BATCH)).map(move |_| samples(function, &mut random, BATCH))
}

#[test]
#[ignore = "takes five minutes with --release"]
fn survey_of_bits() {
    fn check<F: Real, S: Arithmetic<F>>(function: Function, simd: S, batch: &[[F; 2]]) {
        for (&input, found) in batch.iter().zip(function.on_lanes::<F, S, 4, false>(simd, batch)) {
            assert!(same(found, function.scalar(input)), "{function:?}{input:?}");
        }
    }
    for function in [Function::Exp, Function::Ln, Function::Powf] {
        with_instructions!(InstructionSet::best(), |simd| {
            singles(function, 1).for_each(|batch| check(function, simd, &batch));
            doubles(function, 1_000_000_000).for_each(|batch| check(function, simd, &batch));
        });
        println!("{function:?} has the same bits");
    }
}

#[test]
#[ignore = "takes a quarter of an hour with --release"]
fn survey_of_errors() {
    fn worst<F: Real, S: Arithmetic<F>>(function: Function, simd: S, batch: &[[F; 2]]) -> f64 {
        let found = batch.iter().zip(function.on_lanes::<F, S, 4, true>(simd, batch));
        found.map(|(&input, found)| ulps(found, function.expected(input))).fold(0.0, f64::max)
    }
    for set in InstructionSet::available() {
        for function in FUNCTIONS {
            let (single, double) = with_instructions!(set, |simd| (
                singles(function, 61).map(|it| worst(function, simd, &it)).fold(0.0, f64::max),
                doubles(function, 5_000_000)
                    .map(|it| worst(function, simd, &it))
                    .fold(0.0, f64::max),
            ));
            println!("{function:?}, {set:?}: {single:.3} in f32, {double:.3} in f64");
            assert!(single <= 1.0 && double <= 1.0);
        }
    }
}

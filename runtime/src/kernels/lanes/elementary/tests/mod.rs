mod cases;
mod reference;
mod survey;

use super::pair::{Attempt, Pair};
use super::{exponential, libm, logarithm, power};
use crate::data::Real;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::{Arithmetic, InstructionSet, Portable, with_instructions};
use crate::kernels::testing::Random;
use cases::{FUNCTIONS, Function, edges, same, samples, ulps};
use core::f64::consts::{LN_2, LOG2_E};
use reference::{Long, long};

/// Runs `$check` on edges and samples, for each function, precision and instruction set.
macro_rules! for_all {
    ($check:ident, $count:literal) => {
        for_all!($check, $count, f32);
        for_all!($check, $count, f64);
    };
    ($check:ident, $count:literal, $float:ty) => {
        for function in FUNCTIONS {
            let mut arguments = samples::<$float>(function, &mut Random(1), $count);
            arguments.extend(edges(function));
            let expected = Vec::from_iter(arguments.iter().map(|&it| function.expected(it)));
            for set in InstructionSet::available() {
                with_instructions!(set, |simd| $check(function, simd, &arguments, &expected));
            }
        }
    };
}

#[test]
fn relaxed_functions_are_within_an_ulp() {
    fn check<F: Real, S: Arithmetic<F>>(f: Function, simd: S, inputs: &[[F; 2]], true_: &[Long]) {
        let found = f.on_lanes::<F, S, 2, true>(simd, inputs);
        for ((input, found), &expected) in inputs.iter().zip(found).zip(true_) {
            let (error, set) = (ulps(found, expected), core::any::type_name::<S>());
            assert!(error <= 1.0, "{set}: {f:?}{input:?} is {found:?}, off by {error} ulps");
        }
    }
    for_all!(check, 2304);
}

#[test]
fn default_functions_have_the_bits_of_std() {
    fn check<F: Real, S: Arithmetic<F>>(f: Function, simd: S, inputs: &[[F; 2]], _: &[Long]) {
        let one = f.on_lanes::<F, S, 1, false>(simd, inputs);
        let four = f.on_lanes::<F, S, 4, false>(simd, inputs);
        for (at, &input) in inputs.iter().enumerate() {
            let (expected, set) = (f.scalar(input), core::any::type_name::<S>());
            assert!(same(one[at], expected) && same(four[at], expected), "{set}: {f:?}{input:?}");
        }
    }
    for_all!(check, 6144);
}

/// The margins rest on these bounds, and a sample would seldom meet a tie that a breach spoils.
#[test]
fn precise_forms_keep_their_bounds() {
    fn check<F: Real, S: Arithmetic<F>>(simd: S) {
        let total = |pair: Pair<Lanes<F, S, 1>>| {
            long(pair.high.lane(0).widened()) + long(pair.low.lane(0).widened())
        };
        let (mut random, epsilon) = (Random(2), F::epsilon().widened());
        for turn in 0..3000 {
            let x = F::from_widened(random.signed() * [0.05, 0.7, 60.0][turn % 3]);
            let found = total(exponential::Reduced::new(Lanes::splat(simd, x)).precise());
            let expected = reference::exp(long(x.widened()));
            let power = long((found.0 / expected.0).log2().round().exp2());
            let error = (found - expected * power).0.abs() / epsilon;
            assert!(error <= exponential::PRECISE_ERROR, "exp({x:?}) is off by {error}");

            let (x, found) = (x.exp(), logarithm::precise(Lanes::splat(simd, x.exp())));
            let expected = reference::ln(long(x.widened()));
            let error = ((total(found) - expected).0 / expected.0).abs() / (epsilon / 2.0);
            assert!(error <= logarithm::PRECISE_ERROR, "ln({x:?}) is off by {error}");
        }
    }
    for set in InstructionSet::available().take(1) {
        with_instructions!(set, |simd| (check::<f32, _>(simd), check::<f64, _>(simd)));
    }
}

#[test]
fn few_lanes_need_the_scalar_call() {
    type One<F> = Lanes<F, Portable, 1>;
    fn check<F: Real>()
    where
        Portable: Arithmetic<F>,
    {
        let open = |attempt: fn(One<F>) -> Attempt<One<F>>| {
            let at = |step| Lanes::splat(Portable, F::from_widened(2.0 + f64::from(step) * 0.003));
            (0..1000).filter(|&step| attempt(at(step)).1 & 1 == 0).count()
        };
        assert!(open(exponential::checked_exp) < 50);
        assert!(open(logarithm::checked_ln) < 70);
        assert!(open(|x| power::powf::<_, false>(x, x)) < 100);
        assert_eq!(open(|x| exponential::checked_exp(-(x / (x - x)))), 0);
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_less_accurate_library_is_noticed() {
    assert!(!libm::agrees_with(|x| (x * LOG2_E).exp2(), f64::ln, f64::powf));
    assert!(!libm::agrees_with(f64::exp, |x| x.log2() * LN_2, f64::powf));
    assert!(!libm::agrees_with(f64::exp, f64::ln, |x, y| (y * x.ln()).exp()));
    assert_eq!(libm::is_known(), libm::has_known_version());
}

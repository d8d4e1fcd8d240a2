//! Errors in ulps, against the standard library in `f64`.

use super::{EXP, EXP_M1, LN, LN_1P, Loops, SIGMOID, TANH};
use crate::data::Real;
use crate::kernels::simd::{InstructionSet, Portable};
use crate::kernels::testing::Random;

struct Case {
    name: &'static str,
    loops: &'static Loops,
    reference: fn(f64) -> f64,
    /// The most ulps allowed in `f32`, and in `f64`, where the reference has an error too.
    bounds: [f64; 2],
}

static CASES: [Case; 6] = [
    Case { name: "exp", loops: &EXP, reference: f64::exp, bounds: [1.1, 1.0] },
    Case { name: "exp_m1", loops: &EXP_M1, reference: f64::exp_m1, bounds: [2.1, 2.0] },
    Case { name: "ln", loops: &LN, reference: f64::ln, bounds: [1.0, 1.0] },
    Case { name: "ln_1p", loops: &LN_1P, reference: f64::ln_1p, bounds: [1.0, 1.0] },
    Case { name: "tanh", loops: &TANH, reference: f64::tanh, bounds: [2.6, 4.0] },
    Case { name: "sigmoid", loops: &SIGMOID, reference: sigmoid, bounds: [2.6, 4.0] },
];

fn sigmoid(x: f64) -> f64 {
    if x < -700.0 { x.exp() } else { 1.0 / (1.0 + (-x).exp()) }
}

/// Infinite unless NaNs, infinities and signs agree.
fn ulps<F: Real>(found: F, expected: f64) -> f64 {
    let rounded = F::from_widened(expected);
    if !found.is_finite() || !rounded.is_finite() {
        let agree = found == rounded || found.is_nan() && rounded.is_nan();
        return if agree { 0.0 } else { f64::INFINITY };
    }
    if found.is_sign_negative() != rounded.is_sign_negative() {
        return f64::INFINITY;
    }
    let binade = f64::from_bits(expected.to_bits() & f64::INFINITY.to_bits());
    let ulp = binade.max(F::min_positive_value().widened()) * F::epsilon().widened();
    (found.widened() - expected).abs() / ulp
}

/// The greatest error in ulps, and where it is.
fn worst<F: Real>(case: &Case, set: InstructionSet, inputs: &[F]) -> (f64, F) {
    let mut found = inputs.to_vec();
    case.loops.run(set, &mut found);
    let errors =
        inputs.iter().zip(found).map(|(&x, y)| (ulps(y, (case.reference)(x.widened())), x));
    errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn check<F: Real>(case: &Case, inputs: &[F]) {
    let bound = case.bounds[usize::from(size_of::<F>() == 8)];
    for set in InstructionSet::available() {
        let (error, x) = worst(case, set, inputs);
        assert!(error <= bound, "{set:?}: {}({x:?}) is off by {error} ulps", case.name);
    }
}

/// Both signs and the neighbours of each value at which something changes.
fn edges<F: Real>() -> Vec<F> {
    let (least, most) = (F::zero().next_up(), F::max_value());
    let limits = [least, F::min_positive_value(), F::epsilon(), most];
    let plain = [0.0, 0.5, 1.0, 2.0, 20.0, 40.0, 89.0, 104.0, 710.0, 746.0, f64::INFINITY];
    let others = [F::SQRT_2(), F::FRAC_1_SQRT_2(), least.ln() - F::LN_2(), F::nan()];
    (limits.into_iter().chain(limits.map(F::ln)).chain(plain.map(F::from_widened)).chain(others))
        .flat_map(|x| [x, x.next_up(), x.next_down()])
        .flat_map(|x| [x, -x])
        .collect()
}

/// Uniform on several scales, and uniform over bit patterns.
fn samples(random: &mut Random, count: usize) -> (Vec<f32>, Vec<f64>) {
    let scales = [0.01, 0.5, 1.0, 3.0, 20.0, 110.0, 750.0].into_iter().cycle().take(count);
    let mut double: Vec<_> = scales.map(|scale| scale * random.signed()).collect();
    let mut single: Vec<_> = double.iter().map(|&x| x as f32).collect();
    single.extend((0..count / 4).map(|_| f32::from_bits(random.bits() as u32)));
    double.extend((0..count / 4).map(|_| f64::from_bits(random.bits())));
    (single, double)
}

#[test]
fn special_values_and_thresholds() {
    for case in &CASES {
        check(case, &edges::<f32>());
        check(case, &edges::<f64>());
    }
}

#[test]
fn random_arguments() {
    let (single, double) = samples(&mut Random(1), 10_000);
    for case in &CASES {
        check(case, &single);
        check(case, &double);
    }
}

#[test]
fn landmarks_are_exact() {
    fn of(function: fn(&mut [f32]), mut values: [f32; 3]) -> [f32; 3] {
        function(&mut values);
        values
    }
    let ends = [f32::NEG_INFINITY, 0.0, f32::INFINITY];
    assert_eq!(of(super::exp, ends), [0.0, 1.0, f32::INFINITY]);
    assert_eq!(of(super::exp_m1, ends), [-1.0, 0.0, f32::INFINITY]);
    assert_eq!(of(super::tanh, ends), [-1.0, 0.0, 1.0]);
    assert_eq!(of(super::sigmoid, ends), [0.0, 0.5, 1.0]);
    assert_eq!(of(super::ln, [0.0, 1.0, f32::INFINITY]), ends);
    assert_eq!(of(super::ln_1p, [-1.0, 0.0, f32::INFINITY]), ends);
}

#[test]
#[ignore = "takes a quarter of an hour with --release"]
fn survey_of_errors() {
    for case in &CASES {
        for set in [InstructionSet::best(), InstructionSet::Portable(Portable)] {
            let (mut single, mut double, mut random) = (0.0, 0.0, Random(2));
            for high in 0..1 << 16 {
                let all: Vec<_> =
                    (0..1 << 16).map(|low| f32::from_bits(high << 16 | low)).collect();
                single = worst(case, set, &all).0.max(single);
                double = worst(case, set, &samples(&mut random, 1000).1).0.max(double);
            }
            println!(
                "{}, {set:?}: {single:.3} on every f32, {double:.3} on a sample of f64",
                case.name
            );
        }
    }
}

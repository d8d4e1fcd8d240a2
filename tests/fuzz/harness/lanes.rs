//! Runs a program of `--lanes` with each instruction set and with no kernel, on long inputs.

use crate::compare::{Case, Family, Program, observe, wide};
use crate::dual::{Dual, IS_SINGLE, OPERATIONS_LEFT};
use fastrand::Rng;
use num_traits::Float;
use pullback::__private::lanes::on_trial;

/// How many instruction sets each passes over. The ordinary loop comes first, as a reference.
pub(crate) const TRIALS: [(usize, &str); 3] =
    [(9, "no kernel"), (0, "the best set"), (1, "the next set")];
/// A block has 4 to 64 turns, and the counts lie around these.
const COUNTS: [usize; 10] = [2, 8, 16, 32, 48, 64, 64, 80, 101, 128];

#[derive(Default)]
pub(crate) struct Tally {
    /// The inputs on which the oracle had a derivative.
    pub inputs: usize,
    pub has_run_kernel: bool,
}

/// `None` if it is unfit, panics or is not finite.
fn oracle<F: Float>(program: &Program<F>, case: &Case<F>) -> Option<Dual> {
    OPERATIONS_LEFT.set(1_000_000);
    let [x, y, z, a] = &case.duals();
    let dual = observe(|| (program.oracle)(x, y, z, a[0], case.n, case.m))?.0.ok()?;
    (dual.value + dual.first[0].sum + dual.second.sum).is_finite().then_some(dual)
}

pub(crate) fn is_near(found: f64, expected: f64, margin: f64) -> bool {
    (found - expected).abs() <= margin || !found.is_finite() && !expected.is_finite()
}

/// Rust does not fix the bits of a NaN.
pub(crate) fn is_same(found: f64, expected: f64) -> bool {
    found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan()
}

/// An error is the kind of fault, a colon, and details.
fn compare<F: Float>(
    program: &Program<F>,
    case: &Case<F>,
    tally: &mut Tally,
) -> Result<(), String> {
    let [x, y, z, a] = &case.floats;
    let plain = observe(|| wide((program.function)(x, y, z, a[0], case.n, case.m)));
    let (plain, oracle) = (plain.expect("only duals are unfit").0, oracle(program, case));
    if oracle.is_some_and(|dual| !plain.as_ref().is_ok_and(|&it| is_same(it, dual.value))) {
        return Err("the oracle is another program: its value differs".into());
    }
    let is_relaxed = program.family == Family::RelaxedLanes;
    let tolerance: f64 = if IS_SINGLE.get() { 1e-5 } else { 1e-11 };
    for entry in program.entries {
        let (name, expected) = entry.expects(oracle.unwrap_or_default());
        let mut ordinary: Option<f64> = None;
        for (skipped, set) in TRIALS {
            let (result, outcome) = on_trial(skipped, || observe(|| entry.run(case)));
            let result = result.expect("only duals are unfit").0;
            let fault = |kind: &str, details: String| {
                Err(format!("{kind} {name} with {set}: {details}; last kernel {outcome:?}"))
            };
            if result.as_ref().err() != plain.as_ref().err() {
                return fault("panic in", format!("{:?}, not {:?}", result.err(), plain.err()));
            }
            let (Ok((value, found)), &Ok(plain)) = (result, &plain) else { continue };
            tally.has_run_kernel |= outcome == Some(Ok(()));
            // Without the oracle nothing bounds the rounding, so only a gross difference counts.
            let loosely = |size: f64| 10.0 * tolerance.sqrt() * (1.0 + size.abs());
            if let Some(value) = value.map(wide)
                && !is_same(value, plain)
                && !(is_relaxed && is_near(value, plain, tolerance * 100.0 * (1.0 + plain.abs())))
            {
                return fault("value of", format!("{value:?}, not {plain:?}"));
            }
            let ordinary = *ordinary.get_or_insert(found);
            let (expected, margin) = match oracle {
                Some(_) => (expected.sum, tolerance * (1.0 + expected.magnitude)),
                None => (ordinary, loosely(ordinary)),
            };
            if !is_near(found, expected, margin) {
                return fault("derivative of", format!("{found:?}, not {expected:?}"));
            }
        }
    }
    tally.inputs += usize::from(oracle.is_some_and(|dual| dual.first[0].magnitude > 0.0));
    Ok(())
}

pub fn report<F: Float>(program: &Program<F>, random: &mut Rng) {
    let mut tally = Tally::default();
    for count in COUNTS {
        let (n, m) = (count + random.usize(..5) - 2, random.usize(..8));
        if let Err(fault) = compare(program, &Case::new(n, m, m + 2, random), &mut tally) {
            return println!("{fault} (n = {n}, m = {m})");
        }
    }
    println!("{} {}", tally.inputs, tally.has_run_kernel);
}
